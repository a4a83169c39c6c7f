// Molecules and crystals with known pair counts, read from $RADIALIS_TEST_DATA/atoms.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numeric>

#include "neighbors/list.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

extern "C" {
#include "../examples/atoms.h"
}

TEST_SUITE_BEGIN("neighbors");

namespace {

struct KnownCount {
  std::string file;
  std::string periodic;
  double cutoff = 0;
  int64_t pairs = 0;
  double sum_of_distances = 0;
  double closest_to_cutoff = 0;
};

std::istream& operator>>(std::istream& table, KnownCount& row) {
  return table >> row.file >> row.periodic >> row.cutoff >> row.pairs >> row.sum_of_distances >>
         row.closest_to_cutoff;
}

NeighborProblem read_problem(const std::string& folder, const KnownCount& known) {
  const Atoms atoms = read_xyz((folder + known.file).c_str());
  NeighborProblem problem = {known.cutoff, filled({atoms.count, 3}, 0), filled({3, 3}, 0)};
  for (int64_t axis = 0; axis < 3; ++axis) {
    for (int64_t atom = 0; atom < atoms.count; ++atom) {
      problem.positions.values[3 * atom + axis] = atoms.positions[atom][axis];
    }
    std::copy_n(atoms.cell[axis], 3, &problem.cells->values[3 * axis]);
    problem.periodic[axis] = known.periodic[axis] == 'T' ? 1 : 0;
  }
  std::free(atoms.positions);
  return problem;
}

// A bound on how far storing the input in f32 moves a distance.
double f32_displacement(const NeighborProblem& problem) {
  double largest = 0;
  for (const Tensor* tensor : {&problem.positions, &*problem.cells}) {
    for (const double value : tensor->values) largest = std::max(largest, std::fabs(value));
  }
  return 8 * 0x1p-24 * largest;
}

}  // namespace

BACKEND_CASE("real structures have their known pairs") {
  const std::string folder = data_folder() + "/atoms/";
  std::ifstream table(folder + "pair_counts.tsv");
  std::string heading;
  REQUIRE(std::getline(table, heading).good());
  int rows = 0;
  for (KnownCount known; table >> known; ++rows) {
    INFO(known.file, " ", known.periodic, ", cutoff ", known.cutoff);
    const NeighborProblem problem = read_problem(folder, known);
    const Values distances = check(target, problem).distances;
    // The table is of f64 input. Where rounding may change a count, the reference alone decides.
    if (target.is_f32() && known.closest_to_cutoff < f32_displacement(problem)) continue;
    CHECK(length(distances) == known.pairs);
    const long double sum = std::accumulate(distances.begin(), distances.end(), 0.0L);
    const double last_decimal = 1e-6;
    CHECK(std::fabs(sum - known.sum_of_distances) <=
          last_decimal + distance_tolerance(target) * sum);
  }
  CHECK(table.eof());
  CHECK(rows > 0);
}

TEST_SUITE_END();
