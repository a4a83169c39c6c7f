#pragma once

#include <utility>

#include "cpu/simd/vector.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

// Alternates the lanes of both vectors, from lane `From` on.
template <class T, int From, int... Lane>
RDL_INLINE Vector<T> interleave(Vector<T> even, Vector<T> odd,
                                std::integer_sequence<int, Lane...> /*all*/) {
#ifdef __clang__
  return __builtin_shufflevector(even, odd, (From + Lane / 2 + Lane % 2 * lanes<T>)...);
#else
  return __builtin_shuffle(even, odd,
                           Vector<LaneIndex<T> >{(From + Lane / 2 + Lane % 2 * lanes<T>)...});
#endif
}

// Transposes the square whose rows are `read(i)`, and gives its columns to `write(i, column)`.
template <class T, class Read, class Write>
RDL_INLINE void transpose(const Read& read, const Write& write) {
  constexpr int side = lanes<T>, half = side / 2;
  constexpr std::make_integer_sequence<int, side> all{};
  Vector<T> rows[side];
  RDL_UNROLL for (int i = 0; i < side; ++i) rows[i] = read(i);
  RDL_UNROLL for (int round = 1; round < side; round *= 2) {
    Vector<T> mixed[side];
    RDL_UNROLL for (int i = 0; i < side; i += 2) {
      mixed[i] = interleave<T, 0>(rows[i / 2], rows[i / 2 + half], all);
      mixed[i + 1] = interleave<T, half>(rows[i / 2], rows[i / 2 + half], all);
    }
    RDL_UNROLL for (int i = 0; i < side; ++i) rows[i] = mixed[i];
  }
  RDL_UNROLL for (int i = 0; i < side; ++i) write(i, rows[i]);
}

}  // namespace radialis::cpu::RADIALIS_LEVEL
