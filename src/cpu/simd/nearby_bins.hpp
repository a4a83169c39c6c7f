// The occupied bins near a bin, with all their images.
#pragma once

#include "cpu/neighbors/binned.hpp"
#include "cpu/simd/vector.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

// The way to a nearby bin: the sum of one along each axis.
struct Way {
  Vector<int32_t, 4> image;
  Vector<float, 4> corner;

  static RDL_INLINE Way to(const math::NearbyBin& bin) {
    return {Vector<int32_t, 4>{bin.image[0], bin.image[1], bin.image[2], 0},
            Vector<float, 4>{bin.corner[0], bin.corner[1], bin.corner[2], 0}};
  }
  RDL_INLINE Way operator+(const Way& other) const {
    return {image + other.image, corner + other.corner};
  }
};

class NearbyBins {
 public:
  RDL_INLINE NearbyBins(const math::Bins& bins, const BinTable& table, const math::Bin& own)
      : bins_(bins), table_(table), own_(own) {
    RDL_UNROLL for (int axis = 0; axis < 3; ++axis) {
      // Along an axis that is a single bin, all that is near is an image of that bin.
      repeats_[axis] = bins.counts()[axis] == 1 ? bins.reach()[axis] : 0;
      int count = 0;
      RDL_UNROLL for (int32_t offset = -1; offset <= 1; ++offset) {
        if (offset != 0 && bins.reach()[axis] == repeats_[axis]) continue;
        math::Shift along{};
        along[axis] = offset;
        const math::NearbyBin nearby = bins.nearby_at(own, along);
        if (table.covers(axis, nearby.bin[axis]))
          steps_[axis][count++] = {nearby.bin[axis], Way::to(nearby)};
      }
      ends_[axis] = steps_[axis] + count;
    }
  }

  // Calls `visit(span, way)` for each, until that is false. `foresee(slot)` is told where the next
  // bin along the last axis will probably need to read.
  template <class Visit, class Foresee>
  RDL_INLINE bool each(const Visit& visit, const Foresee& foresee) const {
    const bool repeats = !repeats_.is_zero();
    for (const Step* a = steps_[0]; a < ends_[0]; ++a) {
      for (const Step* b = steps_[1]; b < ends_[1]; ++b) {
        for (const Step* c = steps_[2]; c < ends_[2]; ++c) {
          const Span span = table_.find({{a->bin, b->bin, c->bin}});
          if (span.begin == span.end) continue;
          if (c + 1 == ends_[2]) foresee(span.end);
          const Way way = a->way + b->way + c->way;
          if (!(repeats ? each_image(span, way, visit) : visit(span, way))) return false;
        }
      }
    }
    return true;
  }

 private:
  struct Step {
    int64_t bin;
    Way way;
  };

  template <class Visit>
  RDL_INLINE bool each_image(Span span, const Way& way, const Visit& visit) const {
    for (int32_t a = -repeats_[0]; a <= repeats_[0]; ++a) {
      for (int32_t b = -repeats_[1]; b <= repeats_[1]; ++b) {
        for (int32_t c = -repeats_[2]; c <= repeats_[2]; ++c) {
          if (!visit(span, way + Way::to(bins_.nearby_at(own_, {{a, b, c}})))) return false;
        }
      }
    }
    return true;
  }

  const math::Bins& bins_;
  BinTable table_;
  math::Bin own_;
  math::Shift repeats_;
  Step steps_[3][3];  // By axis, those that the table covers.
  Step* ends_[3];
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
