#include "support/call.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "support/status.hpp"

void Call::run_and_verify() const {
  INFO(description());
  REQUIRE_OK(run());
  verify();
}

Values Call::verified_results() const {
  run_and_verify();
  return results();
}

Values Call::results() const {
  std::vector<Values> parts;
  parts.reserve(outputs_.size());
  for (const Array& array : outputs_) parts.push_back(array.read());
  return joined(parts);
}

bool Call::outputs_untouched() const {
  return std::all_of(outputs_.begin(), outputs_.end(), std::mem_fn(&Array::untouched));
}

void Call::reset_outputs() const {
  for (const Array& array : outputs_) array.reset();
}

void Call::add_output(const Target& target, const Tensor& tensor) {
  outputs_.push_back(Array::output(target, tensor));
}

Tensor Call::read_output(size_t index) const {
  const Array& array = output(index);
  return {array.shape(), array.read(), array.initial().layout};
}

const char* name_of_update(rdl_update update) {
  if (update == RDL_SET) return "set";
  return update == RDL_ADD ? "add" : "multiply";
}
