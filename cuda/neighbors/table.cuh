// The hash table of occupied bins, by which empty space costs nothing. Which slot a bin gets
// depends on timing, and no result depends on that.
#pragma once

#include "neighbors/state.hpp"
#include "runtime/packet.cuh"

namespace radialis::cuda {

__device__ inline BinKey to_key(const math::Bin& bin) {
  BinKey key{};
  for (int axis = 0; axis < 3; ++axis) {
    key.low[axis] = static_cast<uint32_t>(bin[axis]);
    key.high |= static_cast<uint32_t>(bin[axis] >> 32 & 0xff) << 8 * axis;
  }
  return key;
}

__device__ inline math::Bin to_bin(const BinKey& key) {
  math::Bin bin{};
  for (int axis = 0; axis < 3; ++axis) {
    bin[axis] = static_cast<int8_t>(key.high >> 8 * axis) * (int64_t{1} << 32) + key.low[axis];
  }
  return bin;
}

__device__ inline bool operator==(const BinKey& a, const BinKey& b) {
  return ((a.low[0] ^ b.low[0]) | (a.low[1] ^ b.low[1]) | (a.low[2] ^ b.low[2]) |
          (a.high ^ b.high)) == 0;
}

// Four bins in a row get neighbouring slots, since they are looked up together.
__device__ inline uint32_t first_slot(const BinKey& key, int32_t system) {
  constexpr uint32_t odd = 0x9e3779b1;  // 2^32 over the golden ratio.
  uint32_t hash = key.high << 8;
  for (const uint32_t word :
       {static_cast<uint32_t>(system), key.low[0], key.low[1], key.low[2] >> 2}) {
    hash = (hash ^ word) * odd;
    hash ^= hash >> 15;
  }
  hash *= odd;
  return (hash ^ hash >> 16) + (key.low[2] & 3);
}

// Returns the slot and the owner of the bin of `point`, once every point has its Site.
__device__ inline uint32_t insert(const SearchState& state, uint32_t point, const BinKey& key,
                                  int32_t system, uint32_t& owner) {
  for (uint32_t at = first_slot(key, system);; ++at) {
    Slot& slot = state.slots[at & state.slot_mask];
    const uint32_t found = atomicCAS(&slot.owner, 0, point + 1);
    owner = found == 0 ? point : found - 1;
    if (found == 0) {
      slot.key = key;
      slot.system = system;
      return at & state.slot_mask;
    }
    // The slot's own key may still be on its way.
    const Site& theirs = state.sites[owner];
    if (load_whole(&theirs.key) == key && theirs.system == system) return at & state.slot_mask;
  }
}

// The bin's slot, or an empty one.
__device__ inline Slot look_up(const SearchState& state, const BinKey& key, int32_t system) {
  for (uint32_t at = first_slot(key, system);; ++at) {
    const Slot slot = load_whole(state.slots + (at & state.slot_mask));
    if (slot.owner == 0 || (slot.key == key && slot.system == system)) return slot;
  }
}

}  // namespace radialis::cuda
