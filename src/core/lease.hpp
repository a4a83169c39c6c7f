#pragma once

#include <cstdint>
#include <memory>

namespace radialis {

// A handle's claim on results that their owner may replace. The default one never expires.
class Lease {
 public:
  Lease() = default;
  explicit Lease(std::shared_ptr<const uint64_t> edition)
      : current_(std::move(edition)), edition_(*current_) {}

  bool borrowed() const { return current_ != nullptr; }
  bool expired() const { return borrowed() && *current_ != edition_; }

 private:
  std::shared_ptr<const uint64_t> current_;
  uint64_t edition_ = 0;
};

}  // namespace radialis
