// Checks that the operators' buffers share.
#pragma once

#include <array>

#include "api/barrier.hpp"

namespace radialis::api {

// Hands out one call's arrays once they are known to fit together. Take the inputs first.
class Operands {
 public:
  explicit Operands(Backend& backend) : backend_(backend) {}

  const Array& real_input(const rdl_buffer* buffer, const char* name);
  const Array& real_output(const rdl_buffer* buffer, const char* name);
  const Array& index_input(const rdl_buffer* buffer, const char* name);
  const Array& index_output(const rdl_buffer* buffer, const char* name);

 private:
  struct Operand {
    const Array* array;
    const char* name;
  };

  const Array& take(const rdl_buffer* buffer, const char* name);
  // Of the operand taken last, which is `buffer`.
  const Array& checked_as_output(const rdl_buffer* buffer) const;

  Backend& backend_;
  std::array<Operand, 8> taken_{};
  int count_ = 0;
};

// `meaning` gives the axes in words, such as "(rows, F)".
void require_shape(const Array& array, const char* name, const Shape& expected,
                   const char* meaning);
void require_rank(const Array& array, const char* name, int lowest, int highest,
                  const char* meaning);
void require_cutoff(double cutoff);
void require_field(rdl_field field);
void require_set_or_add(rdl_update update);

// What is behind a handle, unless that is an earlier update of a neighbour list.
const Array& current_array(const rdl_buffer* buffer, const char* name);
const Graph& current_graph(const rdl_graph* graph);
// The same, for writing to.
const Array& writable_array(const rdl_buffer* buffer, const char* name);

}  // namespace radialis::api
