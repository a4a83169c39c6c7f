#include "neighbors/problem.hpp"

#include <sstream>

std::vector<SystemExtent> system_extents(const NeighborProblem& problem) {
  if (!problem.systems) return {{0, problem.rows(), 0, problem.points()}};
  const Shape table(problem.systems->values.begin(), problem.systems->values.end());
  std::vector<SystemExtent> extents;
  int64_t queries = 0;
  for (size_t at = 0; at < table.size(); at += 3) {
    extents.push_back(
        {problem.queries ? queries : table[at], table[at + 1], table[at], table[at + 2]});
    queries += table[at + 1];
  }
  return extents;
}

std::string describe(const NeighborProblem& problem) {
  std::ostringstream text;
  text << "neighbors: cutoff " << problem.cutoff << ", positions " << describe(problem.positions);
  if (problem.queries) text << ", queries " << describe(*problem.queries);
  if (problem.systems) text << ", systems " << describe(*problem.systems);
  if (problem.cells) {
    text << ", cells " << describe(*problem.cells) << ", periodic ";
    for (const int32_t repeats : problem.periodic) text << (repeats != 0 ? 'T' : 'F');
  }
  text << (problem.half ? ", half" : "") << (problem.vectors ? ", vectors" : "")
       << (problem.shifts ? ", shifts" : "") << ", reserved " << problem.reserved;
  return text.str();
}
