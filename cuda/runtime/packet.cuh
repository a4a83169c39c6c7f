// Moving neighbouring elements in one instruction.
#pragma once

#include "runtime/launch.cuh"

namespace radialis::cuda {

// The elements in the widest access, 16 bytes.
template <class T>
inline constexpr int packet_width = 16 / sizeof(T);

template <class T, int Width = packet_width<T>>
struct alignas(Width * sizeof(T)) Packet {
  T at[Width];
};

// How many elements `address` lies past a multiple of `alignment` elements, a power of two.
template <class T>
RDL_INLINE int misalignment(const T* address, int alignment) {
  return static_cast<int>(reinterpret_cast<uintptr_t>(address) / sizeof(T)) & (alignment - 1);
}

// `count`, brought into [0, most].
RDL_INLINE int clamped(int64_t count, int most) {
  return count < 0 ? 0 : count > most ? most : static_cast<int>(count);
}

// Hides how a pointer to global memory was derived, so that the compiler keeps it in a register
// instead of deriving it again at each use.
template <class T>
__device__ __forceinline__ T* kept(T* pointer) {
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// Reads a structure in 16-byte accesses, which the compiler would split by member.
template <class T>
__device__ __forceinline__ T load_whole(const T* from) {
  static_assert(alignof(T) % sizeof(uint4) == 0);
  struct {
    uint4 at[sizeof(T) / sizeof(uint4)];
  } words;
#pragma unroll
  for (size_t i = 0; i < sizeof(T) / sizeof(uint4); ++i)
    words.at[i] = reinterpret_cast<const uint4*>(from)[i];
  return math::bit_cast<T>(words);
}

// Updates to[first..last) in global memory, in one access if that is the whole packet and `aligned`
// holds. The lines are marked to leave the cache first, so that a large output does not evict the
// inputs.
template <class T, int Width>
__device__ __forceinline__ void store(Packet<T, Width> values, rdl_update update, T* to,
                                      int first = 0, int last = Width, bool aligned = true) {
  const auto inside = [&](int i) { return i >= first && i < last; };
  if (update != RDL_SET) {
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      values.at[i] = updated(update, inside(i) ? to[i] : T{}, values.at[i]);
    }
  }
  const bool whole = sizeof(values) == 16 && aligned && first <= 0 && last >= Width;
  if constexpr (sizeof(values) == 16) {
    // As a plain assignment, the compiler may split it to share code with the loop below.
    const auto bits = math::bit_cast<uint4>(values);
    if (whole) {
      asm volatile("st.global.cs.v4.b32 [%0], {%1,%2,%3,%4};" ::"l"(to), "r"(bits.x), "r"(bits.y),
                   "r"(bits.z), "r"(bits.w));
    }
  }
#pragma unroll
  for (int i = 0; i < Width; ++i) {
    if (!whole && inside(i)) __stcs(to + i, values.at[i]);
  }
}

// Starts a copy from global to shared memory, or of zeros if not `present`. It takes no register,
// so any number can be in flight.
template <class T>
__device__ __forceinline__ void start_copy(const T* from, T* to, bool present = true) {
  const auto shared = static_cast<uint32_t>(__cvta_generic_to_shared(to));
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared), "l"(from),
                 "r"(present ? 16 : 0)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared), "l"(from),
                 "n"(sizeof(T)), "r"(present ? int{sizeof(T)} : 0)
                 : "memory");
  }
}

__device__ __forceinline__ void end_copy_group() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits until the whole block has at most `Pending` groups of copies in flight.
template <int Pending>
__device__ __forceinline__ void await_copy_groups() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
  __syncthreads();
}

}  // namespace radialis::cuda
