// The ways a caller may lay an array out in memory.
#pragma once

#include <cstdint>
#include <vector>

using Shape = std::vector<int64_t>;

enum class Layout : uint8_t {
  kPacked,
  kOffByOne,     // packed, one element past an aligned address
  kMisaligned,   // off by one, with one element between rows
  kOddRows,      // padded to an odd row stride
  kAlignedRows,  // padded to a multiple of four
  kColumnMajor,
  kPaddedColumnMajor,
  kTransposed,  // the last two axes swapped
  kEveryOther,
  kReversed,  // every stride negative
  kFirstAxisReversed,
  kFirstAxisRepeated,  // a zero stride, so for inputs only
  kLastAxisRepeated,
};

const std::vector<Layout>& input_layouts();
const std::vector<Layout>& output_layouts();
const char* name_of(Layout layout);

// Where an array's elements lie within a larger allocation that has a margin at each end.
struct Placement {
  Shape strides;
  int64_t origin = 0;
  int64_t allocation = 0;
  std::vector<int64_t> offsets;  // of each element, in C order
};

Placement place(const Shape& shape, Layout layout);
