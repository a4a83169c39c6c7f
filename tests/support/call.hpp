// One call of an operator, with its arguments in place and the means to judge its results.
#pragma once

#include "support/array.hpp"
#include "support/compare.hpp"

class Call {
 public:
  Call() = default;
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  virtual ~Call() = default;

  // Calls the operator and does nothing else, so it may be captured or run on another thread.
  virtual rdl_status run() const = 0;
  // Compares the outputs with plain long-double loops.
  virtual void verify() const = 0;
  virtual std::string description() const = 0;

  void run_and_verify() const;
  Values verified_results() const;

  // All the outputs, one after another.
  Values results() const;
  bool outputs_untouched() const;
  void reset_outputs() const;

 protected:
  void add_output(const Target& target, const Tensor& tensor);
  const Array& output(size_t index = 0) const { return outputs_.at(index); }
  Tensor read_output(size_t index = 0) const;

 private:
  std::vector<Array> outputs_;
};

const char* name_of_update(rdl_update update);
