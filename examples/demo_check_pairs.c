/* Checks rows of the neighbour list against every atom and every periodic image in reach. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "demo.h"
#include "support.h"

static double dot(const double* a, const double* b) {
  return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
}

static void add_multiple(double* sum, double factor, const double* vector) {
  for (int axis = 0; axis < 3; ++axis) sum[axis] += factor * vector[axis];
}

/* A position's product with `dual` is its fractional coordinate on a periodic axis. Found by
 * Gram-Schmidt rather than by an inverse, since an open axis may have a vector of zeros. */
static void find_dual(const Inputs* inputs, int axis, double dual[3]) {
  double basis[3][3];
  int count = 0;
  for (int step = 1; step <= 3; ++step) {
    const int next = (axis + step) % 3;
    if (!inputs->periodic[next]) continue;
    double* vector = basis[count];
    for (int i = 0; i < 3; ++i) vector[i] = inputs->cell[next][i];
    for (int i = 0; i < count; ++i) {
      add_multiple(vector, -dot(vector, basis[i]) / dot(basis[i], basis[i]), basis[i]);
    }
    if (dot(vector, vector) < 1e-12) stop("the Lattice is flat; for a slab add pbc=\"T T F\"");
    ++count;
  }
  const double* normal = basis[count - 1];
  for (int i = 0; i < 3; ++i) dual[i] = normal[i] / dot(normal, normal);
}

/* How far inside the cutoff the images of j lie from i, in all. Unlike a count, it hardly changes
 * if rounding takes a pair across the cutoff. */
static double depth(const Inputs* inputs, double duals[3][3], int64_t i, int64_t j) {
  double apart[3];
  for (int axis = 0; axis < 3; ++axis) {
    apart[axis] = (double)inputs->positions[(3 * j) + axis] - inputs->positions[(3 * i) + axis];
  }
  int64_t first[3];
  int64_t counts[3];
  for (int axis = 0; axis < 3; ++axis) {
    const double centre = -dot(apart, duals[axis]);
    const double reach = cutoff * sqrt(dot(duals[axis], duals[axis]));
    first[axis] = (int64_t)ceil(centre - reach);
    counts[axis] = (int64_t)floor(centre + reach) - first[axis] + 1;
  }
  double sum = i == j ? -cutoff : 0; /* an atom is not its own neighbour */
  for (int64_t image = 0; image < counts[0] * counts[1] * counts[2]; ++image) {
    double vector[3] = {apart[0], apart[1], apart[2]};
    int64_t digits = image;
    for (int axis = 0; axis < 3; digits /= counts[axis++]) {
      const int64_t shift = first[axis] + (digits % counts[axis]);
      for (int k = 0; k < 3; ++k) vector[k] += (double)shift * inputs->cell[axis][k];
    }
    sum += fmax(0, cutoff - sqrt(dot(vector, vector)));
  }
  return sum;
}

double neighbors_error(const Inputs* inputs) {
  const Pairs* pairs = &inputs->pairs;
  double duals[3][3] = {{0}};
  for (int axis = 0; axis < 3; ++axis) {
    if (inputs->periodic[axis]) find_dual(inputs, axis, duals[axis]);
  }
  double* listed = resize(NULL, inputs->atoms, sizeof(double));
  double largest = 0;
  for (int64_t sample = 0; sample < SAMPLE_ROWS && inputs->atoms > 0; ++sample) {
    const int64_t i = sampled_row(sample, inputs->atoms);
    memset(listed, 0, (size_t)inputs->atoms * sizeof(double));
    for (int64_t e = pairs->row_starts[i]; e < pairs->row_starts[i + 1]; ++e) {
      listed[pairs->columns[e]] += cutoff - pairs->distances[e];
    }
    for (int64_t j = 0; j < inputs->atoms; ++j) {
      const double expected = depth(inputs, duals, i, j);
      largest = worse(largest, fabs(listed[j] - expected) / fmax(cutoff, expected));
    }
  }
  free(listed);
  return largest;
}
