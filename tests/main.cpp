#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>
#include <map>
#include <string>

#include "support/harness.hpp"

namespace {

constexpr int kExitAllSkipped = 77;  // Meson's convention

struct Tally {
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  std::map<std::string, int> skips_by_reason;
};

Tally& tally() {
  static Tally instance;
  return instance;
}

// doctest cannot skip a case once it runs, so its own summary would count ours as passed.
class TallyListener : public doctest::IReporter {
 public:
  explicit TallyListener(const doctest::ContextOptions& /*options*/) {}

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    const std::string skip_reason = take_skip_reason();
    if (stats.failure_flags != 0) {
      ++tally().failed;
    } else if (skip_reason.empty()) {
      ++tally().passed;
    } else {
      ++tally().skipped;
      ++tally().skips_by_reason[skip_reason];
    }
  }

  void test_run_end(const doctest::TestRunStats& /*stats*/) override {
    for (const auto& [reason, count] : tally().skips_by_reason) {
      std::cout << "skipped " << count << ": " << reason << '\n';
    }
    std::cout << tally().passed << " passed, " << tally().failed << " failed, " << tally().skipped
              << " skipped\n";
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_start(const doctest::TestCaseData& /*test*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
};

REGISTER_LISTENER("tally", 1, TallyListener);

}  // namespace

int main(int argc, char** argv) {
  std::cout << std::unitbuf;  // so that a crash loses no report
  doctest::Context runner;
  runner.setOption("minimal", true);
  runner.applyCommandLine(argc, argv);
  const int status = runner.run();
  return status == 0 && tally().passed == 0 && tally().skipped > 0 ? kExitAllSkipped : status;
}
