// The bins of one system: parallelepipeds about a cutoff thick, which tile a cell along its
// periodic axes and go on without end along the open ones.
#pragma once

#include <limits>

#include "math/reduction.hpp"

namespace radialis::math {

using Bin = Triple<int64_t>;

enum class CellFault : uint8_t { none, not_finite, singular, too_large, too_small };
enum class PointFault : uint8_t { none, not_finite, too_far };

struct PlacedPoint {
  Bin bin;
  Shift wrap;  // The point's image at position - wrap . cell lies in the bin.
  // That image from the bin's corner, in cutoffs. It is good for telling most pairs apart.
  Triple<float> local;
};

// A bin near a point's own. An edge to a point in it has the shift image + own wrap - its wrap.
struct NearbyBin {
  Bin bin;
  Shift image;
  Triple<float> corner;  // From the corner of the point's own bin, in cutoffs.
};

// A squared distance from `local` and `corner` decides a pair unless it lies between these.
inline constexpr float surely_inside = 1 - 0x1p-11F;
inline constexpr float surely_outside = 1 + 0x1p-11F;

class Bins {
 public:
  // In cutoffs, for coordinates and cells. Up to here a place is known to 2^-16 of a cutoff.
  static constexpr double farthest = 0x1p34;
  static constexpr double most_wraps = 0x1p29;  // So that a shift fits 32 bits.
  static constexpr double most_nearby = 0x1p24;

  // `cell` has zeros in the rows of open axes. The object is usable only if there is no fault.
  RDL_INLINE CellFault set(const Matrix& cell, int dimensions, double cutoff) {
    cell_ = cell;
    bound_ = farthest * cutoff;
    for (const Vector& row : cell.at) {
      if (!is_within(row, largest)) return CellFault::not_finite;
      if (!is_within(row, bound_)) return CellFault::too_large;
      if (!row.is_zero() && is_within(row, cutoff / most_nearby)) return CellFault::too_small;
    }
    const LatticeReduction reduction(cell, cutoff);
    if (reduction.singular()) return CellFault::singular;
    const Matrix frame = completed(reduction.basis(), dimensions);
    const double inverse_volume = 1 / dot(frame[0], cross(frame[1], frame[2]));

    double nearby = 1;
    Vector farthest_image{};
    for (int axis = 0; axis < 3; ++axis) {
      const Vector dual = cross(frame[(axis + 1) % 3], frame[(axis + 2) % 3]) * inverse_volume;
      const double cells_in_reach = std::sqrt(dot(dual, dual)) * thickness;
      const bool periodic = !cell[axis].is_zero();
      const double count = periodic ? std::fmax(std::floor(1 / cells_in_reach), 1.0) : 1;
      const double reach = axis >= dimensions ? 0 : periodic ? std::ceil(cells_in_reach) : 1;
      nearby *= 2 * reach + 1;
      if (!(nearby <= most_nearby)) return CellFault::too_small;
      counts_[axis] = periodic ? static_cast<int64_t>(count) : 0;
      inverse_counts_[axis] = periodic ? 1 / count : 0;
      reach_[axis] = static_cast<int32_t>(reach);
      to_bins_[axis] = dual * (count / cutoff);
      edges_[axis] = (frame[axis] * (1 / count)).as<float>();
      steps_[axis] = reduction.steps()[axis].as<int32_t>();
      for (int i = 0; i < 3; ++i)
        farthest_image[i] += reach * std::fabs(reduction.steps()[axis][i]);
    }
    nearby_count_ = static_cast<int32_t>(nearby);
    return is_within(farthest_image, most_wraps) ? CellFault::none : CellFault::singular;
  }

  RDL_INLINE PointFault place(const Vector& position, PlacedPoint& placed) const {
    if (!is_within(position, largest)) return PointFault::not_finite;
    if (!is_within(position, bound_)) return PointFault::too_far;
    Vector wrap{};
    for (int axis = 0; axis < 3; ++axis) {
      const double cells = std::floor(dot(position, to_bins_[axis]) * inverse_counts_[axis]);
      if (std::fabs(cells) > most_wraps) return PointFault::too_far;
      wrap = wrap + steps_[axis].as<double>() * cells;
    }
    if (!is_within(wrap, most_wraps)) return PointFault::too_far;
    placed.wrap = wrap.as<int32_t>();

    const Vector inside = edge_vector({}, position, Shift{} - placed.wrap, cell_);
    Vector fraction{};
    for (int axis = 0; axis < 3; ++axis) {
      const double coordinate = dot(inside, to_bins_[axis]);
      double bin = std::floor(coordinate);
      // Rounding can leave it just outside the cell, by less than the bins' spare thickness.
      const auto last = static_cast<double>(counts_[axis] - 1);
      if (counts_[axis] > 0) bin = bin < 0 ? 0 : bin > last ? last : bin;
      placed.bin[axis] = static_cast<int64_t>(bin);
      fraction[axis] = coordinate - bin;
    }
    placed.local = combine(fraction.as<float>(), edges_);
    return PointFault::none;
  }

  // The bins, with their images, that can hold a neighbour of a point in any one bin.
  RDL_INLINE int32_t nearby_count() const { return nearby_count_; }

  RDL_INLINE NearbyBin nearby(const Bin& own, uint32_t index) const {
    Shift offset{};
    for (int axis = 2; axis >= 0; --axis) {
      const uint32_t span = 2 * reach_[axis] + 1;
      const uint32_t rest = span == 3 ? index / 3 : index / span;
      offset[axis] = static_cast<int32_t>(index - rest * span) - reach_[axis];
      index = rest;
    }
    return nearby_at(own, offset);
  }

  // `offset` is within the reach.
  RDL_INLINE NearbyBin nearby_at(const Bin& own, const Shift& offset) const {
    NearbyBin found{};
    Shift cells{};
    for (int axis = 0; axis < 3; ++axis) {
      // The reach is more than one bin only where the cell is a single bin.
      const int64_t count = counts_[axis];
      const int64_t bin = own[axis] + offset[axis];
      cells[axis] = count == 1     ? offset[axis]
                    : count == 0   ? 0
                    : bin < 0      ? -1
                    : bin >= count ? 1
                                   : 0;
      found.bin[axis] = bin - cells[axis] * count;
    }
    found.image = combine(cells, steps_);
    found.corner = combine(offset.as<float>(), edges_);
    return found;
  }

  RDL_INLINE const Matrix& cell() const { return cell_; }
  // Along each axis: the bins in the cell, or 0 if it is open; and the bins to search either way.
  RDL_INLINE const Bin& counts() const { return counts_; }
  RDL_INLINE const Shift& reach() const { return reach_; }

 private:
  static constexpr double largest = std::numeric_limits<double>::max();
  static constexpr double thickness = 1 + 0x1p-12;  // In cutoffs; the excess absorbs rounding.

  // Fills the rows of zeros with the edges of one bin, at right angles to all the other rows.
  static RDL_INLINE Matrix completed(Matrix frame, int dimensions) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!frame[axis].is_zero()) continue;
      const Vector& next = frame[(axis + 1) % 3];
      const Vector& last = frame[(axis + 2) % 3];
      Vector normal = cross(next, last);
      if (next.is_zero() && last.is_zero()) {
        normal[axis] = 1;
      } else if (next.is_zero() || last.is_zero()) {
        // Turning about z keeps a plane's points in one layer of bins.
        const Vector other = next + last;
        const bool along_z = dimensions == 3 && 2 * other[2] * other[2] > dot(other, other);
        normal = cross(along_z ? Vector{{1, 0, 0}} : Vector{{0, 0, 1}}, other);
      }
      frame[axis] = normal * (thickness / std::sqrt(dot(normal, normal)));
    }
    return frame;
  }

  Matrix cell_;
  Matrix to_bins_;  // Row a, dotted with a position, is its coordinate a in bins.
  Vector inverse_counts_;
  Bin counts_;
  double bound_;
  Triple<Triple<float>> edges_;  // Of one bin, in cutoffs.
  Triple<Shift> steps_;          // One cell along each axis of the bins, as a shift.
  Shift reach_;
  int32_t nearby_count_;
};

}  // namespace radialis::math
