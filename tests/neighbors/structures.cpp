#include "neighbors/structures.hpp"

#include <cmath>

namespace {

// Triangular, with `tilt` as the largest lean of one vector along another.
Tensor random_cell(Random& random, int64_t dimensions, double narrowest, double widest,
                   double tilt) {
  Tensor cell = diagonal_cell(random.uniform({dimensions}, narrowest, widest).values);
  for (int64_t row = 0; row < dimensions; ++row) {
    for (int64_t axis = 0; axis < row; ++axis) {
      cell.values[row * dimensions + axis] =
          random.uniform(-tilt, tilt) * cell.values[axis * dimensions + axis];
    }
  }
  return cell;
}

// In a random mirror, which changes the hand.
void reflect(Random& random, Tensor& cell) {
  const int64_t dimensions = cell.shape[0];
  const Values normal = random.normal({dimensions}).values;
  for (int64_t row = 0; row < dimensions; ++row) {
    double* vector = &cell.values[row * dimensions];
    double along = 0;
    double square = 0;
    for (int64_t axis = 0; axis < dimensions; ++axis) {
      along += vector[axis] * normal[axis];
      square += normal[axis] * normal[axis];
    }
    for (int64_t axis = 0; axis < dimensions; ++axis) {
      vector[axis] -= 2 * along / square * normal[axis];
    }
  }
}

Tensor cartesian(const Tensor& fractions, const Tensor& cell) {
  const int64_t dimensions = cell.shape[0];
  Tensor points = filled(fractions.shape, 0);
  for (int64_t at = 0; at < length(points.values); ++at) {
    const int64_t axis = at % dimensions;
    for (int64_t row = 0; row < dimensions; ++row) {
      points.values[at] += fractions.values[at - axis + row] * cell.values[row * dimensions + axis];
    }
  }
  return points;
}

Tensor cell_for(Random& random, Geometry geometry, int64_t dimensions, double cutoff) {
  const bool small = geometry == Geometry::kSmallerThanCutoff;
  const double tilt = geometry == Geometry::kSkewed ? 30 : 0.7;
  const bool upright = geometry == Geometry::kOrthogonal;
  Tensor cell = random_cell(random, dimensions, (small ? 0.2 : 1) * cutoff,
                            (small ? 1 : 4) * cutoff, upright ? 0 : tilt);
  const int64_t turns = upright ? 0 : 2 * random.integer(0, 1);
  for (int64_t i = geometry == Geometry::kLeftHanded ? 1 : turns; i > 0; --i) reflect(random, cell);
  return cell;
}

Tensor fractions_for(Random& random, const Target& target, Geometry geometry, int64_t dimensions) {
  const int64_t points = random.integer(1, geometry == Geometry::kSmallerThanCutoff ? 5 : 50);
  Tensor fractions = random.uniform({points, dimensions}, 0, 1);
  const double far = std::pow(10, random.uniform(2, target.is_f32() ? 5 : 8));
  const double close = std::pow(10, -random.uniform(3, target.is_f32() ? 6 : 14));
  for (double& fraction : fractions.values) {
    if (geometry == Geometry::kMixed) fraction = 2 * fraction - 0.5;
    if (geometry == Geometry::kFarFromOrigin) fraction -= far;
    if (geometry == Geometry::kUnwrapped) {
      fraction += static_cast<double>(random.integer(-1'000'000, 1'000'000));
    }
    if (geometry == Geometry::kCloseAcrossBoundary) {
      fraction = static_cast<double>(random.integer(0, 1)) + close * (fraction - 0.5);
    }
  }
  return fractions;
}

void append(Tensor& whole, const Tensor& part) {
  whole.values.insert(whole.values.end(), part.values.begin(), part.values.end());
  whole.shape[0] += part.shape.size() == whole.shape.size() ? part.shape[0] : 1;
}

}  // namespace

Tensor points_in_space(const Values& coordinates) {
  return {{length(coordinates) / 3, 3}, coordinates};
}

Tensor diagonal_cell(const Values& widths) {
  const int64_t dimensions = length(widths);
  Tensor cell = filled({dimensions, dimensions}, 0);
  for (int64_t axis = 0; axis < dimensions; ++axis) {
    cell.values[axis * dimensions + axis] = widths[axis];
  }
  return cell;
}

NeighborProblem grid(const Shape& extents, double cutoff) {
  Tensor points = {{element_count(extents), length(extents)}, {}};
  for (int64_t point = 0; point < points.shape[0]; ++point) {
    int64_t rest = point;
    for (const int64_t extent : extents) {
      points.values.push_back(static_cast<double>(rest % extent));
      rest /= extent;
    }
  }
  return {cutoff, points, diagonal_cell(Values(extents.begin(), extents.end()))};
}

NeighborProblem gas(Random& random, int64_t points, double neighbors, int64_t dimensions) {
  const Values ball_volumes = {2, 3.14, 4.19};
  const double volume = static_cast<double>(points) * ball_volumes[dimensions - 1] / neighbors;
  const double width = std::pow(volume, 1 / static_cast<double>(dimensions));
  return {1, random.uniform({points, dimensions}, 0, width),
          diagonal_cell(Values(dimensions, width))};
}

NeighborProblem random_system(Random& random, const Target& target, Geometry geometry,
                              int64_t dimensions) {
  const double cutoff = std::pow(10, random.uniform(-2, 2));
  const Tensor cell = cell_for(random, geometry, dimensions, cutoff);
  NeighborProblem problem = {
      cutoff, cartesian(fractions_for(random, target, geometry, dimensions), cell), cell};
  if (geometry == Geometry::kOpen || (geometry == Geometry::kFarFromOrigin && random.one_in(2))) {
    problem.cells.reset();
  }
  if (geometry == Geometry::kMixed) {
    for (int32_t& repeats : problem.periodic) repeats = random.one_in(3) ? 0 : 1;
    problem.periodic[random.integer(0, dimensions - 1)] = 0;
  }
  return problem;
}

NeighborProblem random_batch(Random& random, int64_t systems, int64_t largest, int64_t dimensions) {
  NeighborProblem problem = {1, filled({0, dimensions}, 0), filled({0, dimensions, dimensions}, 0),
                             filled({0, 3}, 0)};
  const auto add_gap = [&] {
    if (random.one_in(3))
      append(problem.positions, filled({random.integer(1, 9), dimensions}, kNaN));
  };
  for (int64_t system = 0; system < systems; ++system) {
    add_gap();
    const int64_t points = random.one_in(8) ? 0 : random.integer(1, largest);
    const int64_t rows = random.one_in(3) ? random.integer(0, points) : points;
    const double width = 0.7 * std::pow(points + 1, 1 / static_cast<double>(dimensions));
    const Tensor cell = random_cell(random, dimensions, 0.7 * width, 1.3 * width, 0.5);
    const Shape range = {problem.points(), rows, points};
    append(*problem.systems, vector_of(Values(range.begin(), range.end())));
    append(*problem.cells, random.one_in(4) ? filled(cell.shape, 0) : cell);
    append(problem.positions, cartesian(random.uniform({points, dimensions}, -0.2, 1.2), cell));
  }
  add_gap();
  return problem;
}

void add_queries(Random& random, NeighborProblem& problem, int64_t most) {
  const int64_t dimensions = problem.dimensions();
  Tensor queries = filled({0, dimensions}, 0);
  const std::vector<SystemExtent> extents = system_extents(problem);
  for (int64_t system = 0; system < length(extents); ++system) {
    const SystemExtent& extent = extents[system];
    const int64_t count = random.integer(problem.systems ? 0 : most / 2, most);
    if (problem.systems) problem.systems->values[3 * system + 1] = static_cast<double>(count);
    for (int64_t i = 0; i < count; ++i) {
      Tensor query = random.normal({dimensions}, random.one_in(4) ? 0 : problem.cutoff);
      const int64_t near = extent.first_point + random.integer(0, 1 << 30) % (extent.points + 1);
      for (int64_t axis = 0; axis < dimensions && near < extent.first_point + extent.points;
           ++axis) {
        query.values[axis] += problem.positions.values[near * dimensions + axis];
      }
      append(queries, query);
    }
  }
  if (problem.systems) append(queries, filled({random.integer(0, 3), dimensions}, kNaN));
  problem.queries = queries;
}

void vary_settings(Random& random, NeighborProblem& problem) {
  // Those of outputs, since a zero stride would change the values.
  problem.positions.layout = random.output_layout();
  for (std::optional<Tensor>* tensor : {&problem.queries, &problem.cells, &problem.systems}) {
    if (*tensor) (*tensor)->layout = random.output_layout();
  }
  problem.systems_dtype = random.one_in(2) ? RDL_I32 : RDL_I64;
  problem.half = !problem.queries && random.one_in(3);
  problem.vectors = !random.one_in(3);
  problem.shifts = !random.one_in(3);
}
