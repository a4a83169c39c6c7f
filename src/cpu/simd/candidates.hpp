// Points near one bin, laid out so that each of its rows can sift them a vector at a time.
#pragma once

#include "cpu/neighbors/jobs.hpp"
#include "cpu/simd/lane_sets.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

struct Edge {
  int32_t column;
  math::Shift shift;
  math::Vector vector;
};

class Candidates {
 public:
  static constexpr int capacity = 512;
  static constexpr int padded = capacity + lanes<float>;
  static_assert(lanes<float> <= BinnedPoints::overread);

  RDL_INLINE Candidates(const Neighborhood& all, int64_t system)
      : all_(all), bins_(all.bins[system]), table_(all.points.systems[system].table) {}

  // Takes in the points near `own`, and calls `use()` on each load of them. Stops if that is false.
  template <class Use>
  RDL_INLINE bool gather(const math::Bin& own, const Use& use) {
    // Along an axis that is a single bin, all that is near is an image of that bin.
    math::Shift reach = bins_.reach();
    math::Shift repeats{};
    for (int axis = 0; axis < 3; ++axis) {
      if (bins_.counts()[axis] != 1) continue;
      repeats[axis] = reach[axis];
      reach[axis] = 0;
    }
    const auto covered = [&](int axis, int32_t offset) RDL_INLINE_LAMBDA {
      return table_.covers(axis, bins_.step(axis, own[axis], offset).bin);
    };
    const auto any = [](int /*axis*/, int32_t /*offset*/) RDL_INLINE_LAMBDA { return true; };
    const auto add_bin = [&](const math::Shift& offset) RDL_INLINE_LAMBDA {
      const math::NearbyBin nearby = bins_.nearby_at(own, offset);
      const Span span = table_.spans[table_.bucket(nearby.bin)];
      if (span.begin == span.end) return true;
      if (repeats.is_zero()) return add(span, nearby, use);
      return each_offset(repeats, any, [&](const math::Shift& image) RDL_INLINE_LAMBDA {
        return add(span, bins_.nearby_at(own, offset + image), use);
      });
    };
    return each_offset(reach, covered, add_bin) && (count_ == 0 || flush(use));
  }

  // Lists the candidates to which the asker in `slot` has an edge, and gives their number.
  // Never inlined, so that counting and writing run the same instructions and must agree.
  __attribute__((noinline)) int sift(int32_t slot, int32_t* chosen) const {
    const BinnedPoints& askers = all_.askers();
    const Site& site = askers.sites[slot];
    const int32_t from = all_.has_queries ? -1 : site.index;
    const math::Triple<float> at{
        {askers.local[0][slot], askers.local[1][slot], askers.local[2][slot]}};
    const LaneSet earlier_left_out = all_.half ? ~0U : 0;

    int32_t doubtful[padded];
    int32_t* doubtful_end = doubtful;
    int32_t* end = chosen;
    for (int first = 0, count = count_; first < count; first += lanes<float>) {
      const Vector<float> x = load(local_[0] + first) - at[0];
      const Vector<float> y = load(local_[1] + first) - at[1];
      const Vector<float> z = load(local_[2] + first) - at[2];
      const Vector<float> square = x * x + y * y + z * z;
      const LaneSet earlier = below(load(indices_ + first), broadcast(from));
      const LaneSet later = below(broadcast(from), load(indices_ + first));
      const LaneSet near =
          below(square, broadcast(math::surely_outside)) & ~(earlier & earlier_left_out);
      const LaneSet sure = near & below(square, broadcast(math::surely_inside)) & (earlier | later);
      end = append_members(sure, first, end);
      doubtful_end = append_members(near & ~sure, first, doubtful_end);
    }
    for (const int32_t* candidate = doubtful; candidate != doubtful_end; ++candidate) {
      const Edge found = edge(site, *candidate);
      if (math::is_listed(from, found.column, found.shift, all_.half) &&
          math::length(found.vector) < all_.cutoff) {
        *end++ = *candidate;
      }
    }
    return static_cast<int>(end - chosen);
  }

  RDL_INLINE Edge edge(const Site& from, int32_t candidate) const {
    const Site& to = all_.points.sites[slots_[candidate]];
    const math::Shift shift = images_[image_numbers_[candidate]] + from.wrap - to.wrap;
    return {to.index, shift, math::edge_vector(from.position, to.position, shift, bins_.cell())};
  }

 private:
  // Visits the offsets within `reach` whose every coordinate is `wanted`, until a visit is false.
  template <class Wanted, class Visit>
  static RDL_INLINE bool each_offset(math::Shift reach, const Wanted& wanted, const Visit& visit) {
    for (int32_t a = -reach[0]; a <= reach[0]; ++a) {
      if (!wanted(0, a)) continue;
      for (int32_t b = -reach[1]; b <= reach[1]; ++b) {
        if (!wanted(1, b)) continue;
        for (int32_t c = -reach[2]; c <= reach[2]; ++c) {
          if (wanted(2, c) && !visit(math::Shift{{a, b, c}})) return false;
        }
      }
    }
    return true;
  }

  template <class Use>
  RDL_INLINE bool add(Span span, const math::NearbyBin& nearby, const Use& use) {
    const BinnedPoints& points = all_.points;
    while (span.begin < span.end) {
      const int at = count_;
      for (int axis = 0; axis < 3; ++axis) {
        store(local_[axis] + at, load(points.local[axis] + span.begin) + nearby.corner[axis]);
      }
      store(indices_ + at, load(points.indices + span.begin));
      store(slots_ + at, lane_numbers() + span.begin);
      store(image_numbers_ + at, broadcast(at));
      images_[at] = nearby.image;
      const int taken = smaller(smaller(span.end - span.begin, lanes<float>), capacity - at);
      span.begin += taken;
      count_ = at + taken;
      if (count_ == capacity && !flush(use)) return false;
    }
    return true;
  }

  template <class Use>
  __attribute__((noinline)) bool flush(const Use& use) {
    constexpr float far_away = 1e6F;
    for (auto& coordinates : local_) store(coordinates + count_, broadcast(far_away));
    const bool go_on = use();
    count_ = 0;
    return go_on;
  }

  const Neighborhood& all_;
  const math::Bins& bins_;
  const BinTable& table_;
  int count_ = 0;
  alignas(vector_bytes) float local_[3][padded];
  int32_t indices_[padded];
  int32_t slots_[padded];
  int32_t image_numbers_[padded];
  math::Shift images_[capacity];
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
