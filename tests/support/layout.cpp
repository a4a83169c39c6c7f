#include "support/layout.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace {

constexpr int64_t kMargin = 64;  // keeps a packed array aligned to 256 bytes

constexpr std::array kNames = {"packed",
                               "off by one",
                               "misaligned",
                               "odd rows",
                               "aligned rows",
                               "column-major",
                               "padded column-major",
                               "transposed",
                               "every other",
                               "reversed",
                               "first axis reversed",
                               "first axis repeated",
                               "last axis repeated"};

std::vector<Layout> layouts_up_to(Layout last) {
  std::vector<Layout> layouts;
  for (int i = 0; i <= static_cast<int>(last); ++i) layouts.push_back(static_cast<Layout>(i));
  return layouts;
}

std::vector<size_t> axes_fastest_first(size_t rank, Layout layout) {
  std::vector<size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (layout == Layout::kColumnMajor || layout == Layout::kPaddedColumnMajor) return axes;
  std::reverse(axes.begin(), axes.end());
  if (layout == Layout::kTransposed && rank >= 2) std::swap(axes[0], axes[1]);
  return axes;
}

int64_t padded(int64_t span, Layout layout) {
  switch (layout) {
    case Layout::kMisaligned:
      return span + 1;
    case Layout::kOddRows:
      return (span + 1) | 1;
    case Layout::kAlignedRows:
      return span + 4 - span % 4;
    case Layout::kPaddedColumnMajor:
      return span + 3;
    default:
      return span;
  }
}

int64_t direction(size_t axis, size_t rank, Layout layout) {
  if (layout == Layout::kFirstAxisRepeated && axis == 0) return 0;
  if (layout == Layout::kLastAxisRepeated && axis + 1 == rank) return 0;
  if (layout == Layout::kFirstAxisReversed && axis == 0) return -1;
  return layout == Layout::kReversed ? -1 : 1;
}

std::vector<int64_t> element_offsets(const Shape& shape, const Shape& strides, int64_t origin) {
  std::vector<int64_t> offsets = {origin};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<int64_t> finer;
    finer.reserve(offsets.size() * shape[axis]);
    for (const int64_t start : offsets) {
      for (int64_t i = 0; i < shape[axis]; ++i) finer.push_back(start + i * strides[axis]);
    }
    offsets.swap(finer);
  }
  return offsets;
}

}  // namespace

const std::vector<Layout>& input_layouts() {
  static const std::vector<Layout> layouts = layouts_up_to(Layout::kLastAxisRepeated);
  return layouts;
}

const std::vector<Layout>& output_layouts() {
  static const std::vector<Layout> layouts = layouts_up_to(Layout::kFirstAxisReversed);
  return layouts;
}

const char* name_of(Layout layout) {
  return kNames.at(static_cast<size_t>(layout));
}

Placement place(const Shape& shape, Layout layout) {
  const bool off_by_one = layout == Layout::kOffByOne || layout == Layout::kMisaligned;
  Shape strides(shape.size());
  int64_t origin = kMargin + (off_by_one ? 1 : 0);
  int64_t span = layout == Layout::kEveryOther ? 2 : 1;
  for (const size_t axis : axes_fastest_first(shape.size(), layout)) {
    const int64_t extent = std::max<int64_t>(shape[axis], 1);
    strides[axis] = span * direction(axis, shape.size(), layout);
    if (strides[axis] < 0) origin += span * (extent - 1);
    span = padded(span * extent, layout);
  }
  return {strides, origin, span + 2 * kMargin, element_offsets(shape, strides, origin)};
}
