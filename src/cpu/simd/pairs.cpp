// Counting and writing a list's edges. A task is a run of askers, taken a bin at a time; a row's
// edges do not depend on where the runs are cut.
#include "cpu/levels.hpp"
#include "cpu/memory.hpp"
#include "cpu/simd/candidates.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {
namespace {

constexpr int64_t least_slots_per_task = 32, most_slots_per_task = 256, wanted_tasks = 128;
constexpr int64_t slots_ahead = 16;
constexpr double cycles_per_row = 300, cycles_per_edge = 8;

// Calls `body(candidates, bin, rows)` for the askers with rows in each bin, or in a part of one.
// `by_row` is what the body will look its rows up in.
template <class Body>
void each_bin(const Neighborhood& all, int32_t threads, int64_t edges, const int64_t* by_row,
              const Body& body) {
  const BinnedPoints& askers = all.askers();
  const int64_t slots_per_task =
      smaller(larger(askers.slots / wanted_tasks, least_slots_per_task), most_slots_per_task);
  const Team team(threads, ceil_div(askers.slots, slots_per_task),
                  cycles_per_row * static_cast<double>(askers.slots) +
                      cycles_per_edge * static_cast<double>(edges));
  team.run([&](int64_t task, int /*worker*/) {
    askers.each_system(part_of(askers.slots, slots_per_task, task), [&](int64_t system, Span part) {
      const Members& members = askers.systems[system];
      Candidates candidates(all, system);
      while (part.begin < part.end) {
        const math::Bin bin = askers.bin_of(part.begin);
        const int32_t end = smaller(members.table.find(bin).end, part.end);
        const Span rows = askers.with_rows(members, {part.begin, end});
        // The caller's order may be any, and then these would each wait for memory.
        if (end < part.end) __builtin_prefetch(&askers.bin_of(end));
        for (int64_t slot = part.begin + slots_ahead;
             slot < smaller(end + slots_ahead, askers.slots); ++slot) {
          __builtin_prefetch(by_row + askers.indices[slot]);
        }
        if (rows.begin < rows.end && !body(candidates, bin, rows)) return;
        part.begin = end;
      }
    });
  });
}

void count_pairs(const CountPairsJob& job, const Resources& resources) {
  const int32_t* indices = job.neighborhood.askers().indices;
  // Only many pairs are shared at once, or the threads would queue for the total.
  constexpr int64_t pairs_worth_sharing = 1 << 12;
  int64_t shared = 0;
  const auto count_bin = [&](Candidates& candidates, const math::Bin& bin, Span rows) {
    if (__atomic_load_n(&shared, __ATOMIC_RELAXED) > job.most_edges) return false;
    int64_t found = 0;
    return candidates.gather<false>(bin, [&] {
      for (int32_t slot = rows.begin; slot < rows.end; ++slot) {
        const int count = candidates.count(slot);
        job.counts[indices[slot]] += count;
        found += count;
      }
      if (found < pairs_worth_sharing) return true;
      const int64_t total = __atomic_add_fetch(&shared, found, __ATOMIC_RELAXED);
      found = 0;
      return total <= job.most_edges;
    });
  };
  each_bin(job.neighborhood, resources.threads, 0, job.counts, count_bin);
}

template <class T>
RDL_INLINE void put_edges(const WritePairsJob<T>& job, int64_t first, int64_t count,
                          const Edges& edges) {
  const EdgeFields& fields = job.fields;
  if (job.columns != nullptr) store_narrowed(job.columns + first, count, edges.column);
  if (fields.distances != nullptr) {
    store_narrowed(static_cast<T*>(fields.distances) + first, count,
                   smaller(math::length(edges.vector), broadcast(fields.largest_distance)));
  }
  if (fields.vectors == nullptr && fields.shifts == nullptr) return;
  EdgeFields others = fields;
  others.distances = nullptr;
  for (int lane = 0; lane < count; ++lane) {
    others.put<T>(first + lane, lane_of(edges.vector, lane),
                  lane_of(edges.shift, lane).as<int32_t>(), 0);
  }
}

// Rows that are close in space may lie anywhere in the output.
template <class Element>
RDL_INLINE void prefetch_row(const Element* array, int64_t begin, int64_t end) {
  constexpr int64_t most_edges = 128;
  if (array == nullptr) return;
  end = smaller(end, begin + most_edges) + line_elements<Element> - 1;
  for (int64_t edge = begin; edge < end; edge += line_elements<Element>) {
    __builtin_prefetch(array + edge, 1);
  }
}

template <class T>
void write_pairs(const WritePairsJob<T>& job, const Resources& resources) {
  const int32_t* indices = job.neighborhood.askers().indices;
  const auto write_bin = [&](Candidates& candidates, const math::Bin& bin, Span rows) {
    int64_t next_edges[most_slots_per_task];
    for (int32_t slot = rows.begin; slot < rows.end; ++slot) {
      const int64_t* starts = job.row_starts + indices[slot];
      next_edges[slot - rows.begin] = starts[0];
      prefetch_row(job.columns, starts[0], starts[1]);
      prefetch_row(static_cast<T*>(job.fields.distances), starts[0], starts[1]);
    }
    return candidates.gather<true>(bin, [&] {
      const WritePairsJob<T> local = job;  // Stores cannot alias a copy, so it stays in registers.
      for (int32_t slot = rows.begin; slot < rows.end; ++slot) {
        int64_t& next = next_edges[slot - rows.begin];
        candidates.each_edges(slot, [&](const Edges& edges, int64_t count) RDL_INLINE_LAMBDA {
          put_edges(local, next, count, edges);
          next += count;
        });
      }
      return true;
    });
  };
  each_bin(job.neighborhood, resources.threads, job.edges, job.row_starts, write_bin);
}

}  // namespace
}  // namespace radialis::cpu::RADIALIS_LEVEL

template <>
void radialis::cpu::run<radialis::cpu::Level::RADIALIS_LEVEL>(const CountPairsJob& job,
                                                              const Resources& resources) {
  RADIALIS_LEVEL::count_pairs(job, resources);
}
RDL_DEFINE_RUN(WritePairsJob, write_pairs)
