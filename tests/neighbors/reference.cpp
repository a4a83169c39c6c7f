#include "neighbors/reference.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace {

// A shift times a coordinate is exact in 113 bits. Where this type is missing, long double has
// them.
#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

using Vector = std::array<double, 3>;

double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Vector moved(const Vector& from, double times, const Vector& step) {
  return {from[0] + times * step[0], from[1] + times * step[1], from[2] + times * step[2]};
}

Vector row_of(const Tensor& tensor, int64_t row) {
  const int64_t dimensions = tensor.shape.back();
  Vector vector{};
  for (int64_t axis = 0; axis < dimensions; ++axis) {
    vector[axis] = tensor.values[row * dimensions + axis];
  }
  return vector;
}

// Zero along an open axis.
Vector lattice_vector(const NeighborProblem& problem, int64_t system, int64_t axis) {
  const int64_t dimensions = problem.dimensions();
  if (!problem.cells || axis >= dimensions || problem.periodic[axis] == 0) return {};
  const bool shared = length(problem.cells->values) == dimensions * dimensions;
  return row_of(*problem.cells, (shared ? 0 : system * dimensions) + axis);
}

// Enumerates a lattice's points near a place, layer by layer (Fincke and Pohst, 1985).
class Images {
 public:
  // It reaches a little too far, so that rounding loses nothing.
  Images(const NeighborProblem& problem, int64_t system) : reach_(1.0001 * problem.cutoff) {
    for (int axis = 0; axis < 3; ++axis) {
      steps_[axis] = lattice_vector(problem, system, axis);
      Vector normal = steps_[axis];
      for (int earlier = 0; earlier < axis; ++earlier) {
        normal = moved(normal, -dot(normal, normals_[earlier]), normals_[earlier]);
      }
      spacings_[axis] = std::sqrt(dot(normal, normal));
      if (spacings_[axis] > 0) normals_[axis] = moved({}, 1 / spacings_[axis], normal);
    }
  }

  // Appends `pair` with every shift that brings `vector` within reach.
  void collect(const Vector& vector, Pair& pair, std::vector<Pair>& near, int axis = 2) const {
    while (axis >= 0 && spacings_[axis] == 0) --axis;
    if (axis < 0) {
      if (dot(vector, vector) <= reach_ * reach_) near.push_back(pair);
      return;
    }
    const double height = dot(vector, normals_[axis]);
    int64_t& layer = pair.shift[axis];
    layer = static_cast<int64_t>(std::ceil((-reach_ - height) / spacings_[axis]));
    for (; height + static_cast<double>(layer) * spacings_[axis] <= reach_; ++layer) {
      collect(moved(vector, static_cast<double>(layer), steps_[axis]), pair, near, axis - 1);
    }
  }

 private:
  double reach_;
  std::array<Vector, 3> steps_{};
  std::array<Vector, 3> normals_{};
  Vector spacings_{};
};

bool is_listed(const NeighborProblem& problem, const Pair& pair) {
  if (problem.queries) return true;
  return pair.column > pair.row || (pair.column == pair.row && pair.shift > Shift{}) ||
         (!problem.half && (pair.column != pair.row || pair.shift != Shift{}));
}

}  // namespace

uint64_t Pair::hash(uint64_t salt) const {
  for (const int64_t part : {row, column, shift[0], shift[1], shift[2]}) {
    salt = (salt ^ (salt >> 29U) ^ static_cast<uint64_t>(part)) * 0x9e3779b97f4a7c15U + 1;
  }
  return salt;
}

bool Pair::operator<(const Pair& other) const {
  return std::tie(row, column, shift) < std::tie(other.row, other.column, other.shift);
}

std::string describe(const Pair& pair) {
  return std::to_string(pair.row) + " -> " + std::to_string(pair.column) + " shift " +
         describe(Shape(pair.shift.begin(), pair.shift.end()));
}

Edge exact_edge(const NeighborProblem& problem, int64_t system, const Pair& pair) {
  const Vector from = row_of(problem.row_points(), pair.row);
  const Vector to = row_of(problem.positions, pair.column);
  std::array<Quad, 3> sum{};
  for (int axis = 0; axis < 3; ++axis) {
    if (pair.shift[axis] == 0) continue;
    const Vector step = lattice_vector(problem, system, axis);
    for (int i = 0; i < 3; ++i) sum[i] += static_cast<Quad>(pair.shift[axis]) * step[i];
  }
  Edge edge{pair, system, {}, 0};
  for (int i = 0; i < 3; ++i) {
    edge.vector[i] = pair.shift == Shift{} ? static_cast<long double>(to[i]) - from[i]
                                           : static_cast<long double>(sum[i] + to[i] - from[i]);
    edge.distance += edge.vector[i] * edge.vector[i];
  }
  edge.distance = std::sqrt(edge.distance);
  return edge;
}

std::vector<Edge> reference_row(const NeighborProblem& problem, int64_t system,
                                const SystemExtent& extent, int64_t row) {
  const Images images(problem, system);
  const Vector from = row_of(problem.row_points(), row);
  std::vector<Pair> near;
  for (int64_t j = extent.first_point; j < extent.first_point + extent.points; ++j) {
    Pair pair{row, j, {}};
    images.collect(moved(row_of(problem.positions, j), -1, from), pair, near);
  }
  std::sort(near.begin(), near.end());
  std::vector<Edge> edges;
  for (const Pair& pair : near) {
    const Edge edge = exact_edge(problem, system, pair);
    if (is_listed(problem, pair) && edge.distance < problem.cutoff) edges.push_back(edge);
  }
  return edges;
}
