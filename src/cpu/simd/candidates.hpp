// Points near one bin, laid out so that each of its rows can sift them a vector at a time.
#pragma once

#include "cpu/neighbors/jobs.hpp"
#include "cpu/simd/edges.hpp"
#include "cpu/simd/lane_sets.hpp"
#include "cpu/simd/nearby_bins.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

class Candidates {
 public:
  RDL_INLINE Candidates(const Neighborhood& all, int64_t system)
      : all_(all), bins_(all.bins[system]), table_(all.points.systems[system].table) {
    const math::Bin& counts = bins_.counts();
    meets_own_images_ = counts[0] == 1 || counts[1] == 1 || counts[2] == 1;
  }

  // Takes in the points near `own`, and calls `use()` on each load of them. Stops if that is false.
  // `ForEdges` says that it will do more than count.
  template <bool ForEdges, class Use>
  RDL_INLINE bool gather(const math::Bin& own, const Use& use) {
    const math::Triple<float*> local = all_.points.local;
    const int32_t* indices = all_.points.indices;
    int count = 0;
    int image = 0;
    const auto add = [&](Span span, const Way& way) RDL_INLINE_LAMBDA {
      while (span.begin < span.end) {
        RDL_UNROLL for (int axis = 0; axis < 3; ++axis) {
          store(local_[axis] + count, load(local[axis] + span.begin) + way.corner[axis]);
        }
        store(indices_ + count, load(indices + span.begin));
        store(slots_ + count, lane_numbers() + span.begin);
        store(image_numbers_ + count, broadcast(image));
        // The fourth lane is 0, and lands on the index.
        store(images_[image++].wrap.at, __builtin_convertvector(way.image, Vector<double, 4>));
        const int taken = smaller(span.end - span.begin, lanes<float>);
        span.begin += taken;
        count += taken;
        if (count < capacity && image < most_images) continue;
        if (!flush(count, use)) return false;
        count = image = 0;
      }
      return true;
    };
    const auto foresee = [&](int32_t slot) RDL_INLINE_LAMBDA {
      constexpr int64_t numbers_ahead = 32, sites_ahead = 10;
      for (const float* coordinates : local.at)
        __builtin_prefetch(coordinates + slot + numbers_ahead);
      __builtin_prefetch(indices + slot + numbers_ahead);
      if (!ForEdges) return;
      RDL_UNROLL for (int i = 0; i < sites_ahead; ++i)
          __builtin_prefetch(all_.points.sites + slot + i);
    };
    return NearbyBins(bins_, table_, own).each(add, foresee) && (count == 0 || flush(count, use));
  }

  // The edges from the asker in `slot` to this load.
  RDL_INLINE int count(int32_t slot) const {
    int count = 0;
    sift(slot, [&](LaneSet set, int /*first*/) RDL_INLINE_LAMBDA { count += size_of(set); });
    return count;
  }

  // Calls `use(edges, count)` on a vector of those edges at a time.
  template <class Use>
  RDL_INLINE void each_edges(int32_t slot, const Use& use) const {
    int32_t chosen[padded];
    int32_t* end = chosen;
    sift(slot,
         [&](LaneSet set, int first) RDL_INLINE_LAMBDA { end = append_members(set, first, end); });
    const Site& from = all_.askers().sites[slot];
    for (int32_t* some = chosen; some < end; some += lanes<double>) {
      if (some == chosen) store(end, broadcast(end[-1]));  // Idle lanes repeat the last edge.
      use(edges_to(from, some), smaller(end - some, lanes<double>));
    }
  }

 private:
  static constexpr int capacity = 512, padded = capacity + 2 * lanes<float>, most_images = 64;
  static_assert(lanes<float> <= BinnedPoints::overread);

  template <class Use>
  __attribute__((noinline)) bool flush(int count, const Use& use) {
    constexpr float far_away = 1e6F;
    for (auto& coordinates : local_) store(coordinates + count, broadcast(far_away));
    count_ = count;
    return use();
  }

  // Calls `keep(set, first)` with the neighbours among each vector of candidates.
  template <class Keep>
  RDL_INLINE void sift(int32_t slot, const Keep& keep) const {
    const BinnedPoints& askers = all_.askers();
    const int32_t from = all_.has_queries ? -1 : askers.indices[slot];
    const math::Triple<float> at{
        {askers.local[0][slot], askers.local[1][slot], askers.local[2][slot]}};
    const bool half = all_.half;
    const LaneSet doubt_own = meets_own_images_ ? ~0U : 0;
    for (int first = 0, count = count_; first < count; first += lanes<float>) {
      const Vector<float> x = load(local_[0] + first) - at[0];
      const Vector<float> y = load(local_[1] + first) - at[1];
      const Vector<float> z = load(local_[2] + first) - at[2];
      const Vector<float> square = x * x + y * y + z * z;
      const LaneSet own = equal(load(indices_ + first), broadcast(from));
      LaneSet near = below(square, broadcast(math::surely_outside));
      if (half) near &= ~below(load(indices_ + first), broadcast(from));
      const LaneSet inside = below(square, broadcast(math::surely_inside));
      LaneSet kept = near & inside & ~own;
      // This is math::is_listed, but for a point's own images, which are left to `decide`.
      const LaneSet doubtful = near & (~inside | (own & doubt_own));
      if (__builtin_expect(doubtful != 0, 0)) kept |= decide(slot, from, doubtful, first);
      keep(kept, first);
    }
  }

  // Which of the `doubtful` are neighbours, by the definition.
  __attribute__((noinline)) LaneSet decide(int32_t slot, int32_t from, LaneSet doubtful,
                                           int first) const {
    const Site& site = all_.askers().sites[slot];
    LaneSet kept = 0;
    for (; doubtful != 0; doubtful &= doubtful - 1) {
      const int lane = __builtin_ctz(doubtful);
      const Site& to = all_.points.sites[slots_[first + lane]];
      const math::Shift shift =
          (images_[image_numbers_[first + lane]].wrap + site.wrap - to.wrap).as<int32_t>();
      const bool is_edge = math::is_listed(from, indices_[first + lane], shift, all_.half) &&
                           math::length(math::edge_vector(site.position, to.position, shift,
                                                          bins_.cell())) < all_.cutoff;
      kept |= LaneSet{is_edge} << lane;
    }
    return kept;
  }

  RDL_INLINE Edges edges_to(const Site& from, const int32_t* chosen) const {
    const auto target = [&](int lane, int first) RDL_INLINE_LAMBDA {
      const Site* site = all_.points.sites + slots_[chosen[lane]];
      const Site* image = images_ + image_numbers_[chosen[lane]];
      return load(reinterpret_cast<const double*>(site) + first) -
             load(reinterpret_cast<const double*>(image) + first);
    };
    return edges_from(from, target, bins_.cell());
  }

  const Neighborhood& all_;
  const math::Bins& bins_;
  const BinTable& table_;
  bool meets_own_images_;
  int count_ = 0;
  alignas(vector_bytes) float local_[3][padded];
  int32_t indices_[padded];
  int32_t slots_[padded];
  int32_t image_numbers_[padded];
  alignas(sizeof(Site)) Site images_[most_images]{};  // Each is 0 but for the shift, as its wrap.
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
