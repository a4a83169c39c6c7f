// Writing runs of computed values to an output of any alignment.
#pragma once

#include "cpu/memory.hpp"
#include "cpu/simd/instructions.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

template <class T>
class Writer {
 public:
  // For a call that writes `elements` in all.
  Writer(rdl_update update, int64_t elements)
      : update_(update),
        streams_(update == RDL_SET && outgrows_cache(elements * static_cast<int64_t>(sizeof(T)))) {}

  // `values(i)` gives the vector that starts at element i, for any i below `count`.
  template <class Values>
  RDL_INLINE void write(T* to, int64_t count, const Values& values) const {
    int64_t done = 0;
    if (count >= shortest_aligned_run) {
      done = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(to) % line_bytes / sizeof(T));
      write_partly(to, 0, done, values);
      if (streams_) {
        const int64_t end = count - (count - done) % line_elements<T>;
        done = write_whole(done, end, values,
                           [&](int64_t i, Vector<T> value) { stream(to + i, value); });
      }
    }
    if (update_ == RDL_SET) {
      done = write_whole(done, count, values,
                         [&](int64_t i, Vector<T> value) { store(to + i, value); });
    }
    write_partly(to, done, count, values);
  }

  // The lines at the ends of a run cannot be streamed, and waiting for them would halt the stream.
  RDL_INLINE void prepare(const T* to, int64_t count) const {
    if (!streams_) return;
    if (!starts_line(to)) __builtin_prefetch(to, 1);
    if (!starts_line(to + count)) __builtin_prefetch(to + count - 1, 1);
  }

  // Every task ends with this.
  RDL_INLINE void finish() const {
    if (streams_) finish_streaming();
  }

 private:
  static constexpr int64_t shortest_aligned_run = 4 * line_elements<T>;

  // Several vectors at once, since one formula's steps each wait for the last. Gives where it ends.
  template <class Values, class Put>
  static RDL_INLINE int64_t write_whole(int64_t i, int64_t end, const Values& values,
                                        const Put& put) {
    constexpr int together = 4;
    for (; i + together * lanes<T> <= end; i += together * lanes<T>) {
      Vector<T> group[together];
      RDL_UNROLL for (int v = 0; v < together; ++v) group[v] = values(i + v * lanes<T>);
      RDL_UNROLL for (int v = 0; v < together; ++v) put(i + v * lanes<T>, group[v]);
    }
    for (; i + lanes<T> <= end; i += lanes<T>) put(i, values(i));
    return i;
  }

  template <class Values>
  RDL_INLINE void write_partly(T* to, int64_t begin, int64_t end, const Values& values) const {
    const rdl_update update = update_;
    for (int64_t i = begin; i < end; i += lanes<T>) {
      const int64_t count = smaller(end - i, lanes<T>);
      Vector<T> value = values(i);
      if (update != RDL_SET) value = updated(update, load_first(to + i, count), value);
      count == lanes<T> ? store(to + i, value) : store_first(to + i, count, value);
    }
  }

  rdl_update update_;
  bool streams_;
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
