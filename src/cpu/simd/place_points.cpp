// Checking the points and finding their bins.
#include "cpu/levels.hpp"
#include "cpu/neighbors/jobs.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {
namespace {

constexpr int64_t points_per_task = 512;
constexpr double cycles_per_point = 50;

void place_points(const PlaceJob& job, const Resources& resources) {
  const BinnedPoints& set = job.set;
  const Team team(resources.threads, ceil_div(set.slots, points_per_task),
                  cycles_per_point * static_cast<double>(set.slots));
  team.run([&](int64_t task, int /*worker*/) {
    set.each_system(part_of(set.slots, points_per_task, task), [&](int64_t system, Span part) {
      const Members& members = set.systems[system];
      const int64_t offset = members.first - members.slots.begin;
      for (int64_t i = offset + part.begin; i < offset + part.end; ++i) {
        const math::PointFault fault = job.bins[system].place(job.positions.at(i), set.placed[i]);
        note_fault(point_fault(fault, job.are_queries, i), job.fault);
      }
    });
  });
}

}  // namespace
}  // namespace radialis::cpu::RADIALIS_LEVEL

template <>
void radialis::cpu::run<radialis::cpu::Level::RADIALIS_LEVEL>(const PlaceJob& job,
                                                              const Resources& resources) {
  RADIALIS_LEVEL::place_points(job, resources);
}
