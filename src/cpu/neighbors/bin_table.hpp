#pragma once

#include "math/bins.hpp"

namespace radialis::cpu {

// Consecutive slots of the sorted order.
struct Span {
  int32_t begin;
  int32_t end;
};

// Finds the slots of one system's bins: in a grid over the occupied ones or, where that would be
// mostly empty, in a hash table.
struct BinTable {
  static constexpr int64_t most_buckets_per_point = 8, hashed_buckets_per_point = 2;

  math::Bin low;
  math::Bin extents;
  Span* spans;      // By bucket. A vacant one ends at 0.
  math::Bin* keys;  // By bucket; null for a grid.
  uint8_t* marks;   // By bucket, a bit for each bin that hashes to it. It spares most probes.
  int64_t buckets;

  RDL_INLINE bool covers(int axis, int64_t bin) const {
    return static_cast<uint64_t>(bin - low[axis]) < static_cast<uint64_t>(extents[axis]);
  }

  // These two take a bin that is covered.
  RDL_INLINE Span find(const math::Bin& bin) const {
    if (keys == nullptr) return spans[grid_bucket(bin)];
    const Hash hash = hash_of(bin);
    return (marks[hash.bucket] & hash.mark) != 0 ? spans[probe(bin, hash.bucket)] : Span{};
  }

  // The caller must leave the span's end nonzero.
  RDL_INLINE Span& insert(const math::Bin& bin) const {
    if (keys == nullptr) return spans[grid_bucket(bin)];
    const Hash hash = hash_of(bin);
    marks[hash.bucket] |= hash.mark;
    const int64_t bucket = probe(bin, hash.bucket);
    keys[bucket] = bin;
    return spans[bucket];
  }

 private:
  struct Hash {
    int64_t bucket;
    uint8_t mark;
  };

  RDL_INLINE int64_t grid_bucket(const math::Bin& bin) const {
    const math::Bin at = bin - low;
    return (at[0] * extents[1] + at[1]) * extents[2] + at[2];
  }

  RDL_INLINE Hash hash_of(const math::Bin& bin) const {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = 0;
    for (const int64_t coordinate : bin.at) {
      hash = (hash + coordinate) * golden_ratio;
      hash ^= hash >> 32;
    }
    hash *= golden_ratio;
    return {static_cast<int64_t>((hash >> 32) * buckets >> 32),
            static_cast<uint8_t>(1 << (hash >> 29 & 7))};
  }

  RDL_INLINE int64_t probe(const math::Bin& bin, int64_t bucket) const {
    while (spans[bucket].end != 0 && !(keys[bucket] == bin)) {
      bucket = bucket + 1 < buckets ? bucket + 1 : 0;
    }
    return bucket;
  }
};

}  // namespace radialis::cpu
