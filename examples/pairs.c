/* Lists the atoms and the periodic images around their cell, sorts them along x, and compares each
 * atom with those in its slab. */
#include "pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

/* Ten times what diamond has within 8 angstrom: past it, the units are surely wrong. */
enum { MOST_NEIGHBORS = 4000 };

typedef struct {
  double position[3];
  int64_t atom;
  bool shifted;
} Image;

typedef struct {
  Image* items;
  int64_t count;
  int64_t capacity;
} Images;

static double dot(const double* a, const double* b) {
  return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
}

static void add_multiple(double* sum, double factor, const double* vector) {
  for (int axis = 0; axis < 3; ++axis) sum[axis] += factor * vector[axis];
}

/* A position's product with `dual` is its fractional coordinate on a periodic axis. Found by
 * Gram-Schmidt rather than by an inverse, since an open axis may have a vector of zeros. */
static void find_dual(const Atoms* atoms, int axis, double dual[3]) {
  double basis[3][3];
  int count = 0;
  for (int step = 1; step <= 3; ++step) {
    const int next = (axis + step) % 3;
    if (!atoms->periodic[next]) continue;
    double* vector = memcpy(basis[count], atoms->cell[next], sizeof *basis);
    for (int i = 0; i < count; ++i) {
      add_multiple(vector, -dot(vector, basis[i]) / dot(basis[i], basis[i]), basis[i]);
    }
    if (dot(vector, vector) < 1e-12) stop("the Lattice is flat; for a slab add pbc=\"T T F\"");
    ++count;
  }
  const double* normal = basis[count - 1];
  for (int i = 0; i < 3; ++i) dual[i] = normal[i] / dot(normal, normal);
}

static void append(Images* images, Image image) {
  if (images->count == images->capacity) {
    images->capacity *= 2;
    images->items = resize(images->items, images->capacity, sizeof(Image));
  }
  images->items[images->count++] = image;
}

/* Wraps the images into the cell along one axis, and adds their copies within the cutoff of it. */
static void repeat_along(const Atoms* atoms, int axis, double cutoff, Images* images) {
  double dual[3];
  find_dual(atoms, axis, dual);
  const double margin = cutoff * sqrt(dot(dual, dual));
  if ((double)images->count * margin > (double)atoms->count * MOST_NEIGHBORS) {
    stop("the Lattice is only %g across; lengths must be in angstrom", cutoff / margin);
  }
  const int reach = (int)ceil(margin);
  for (int64_t i = 0, count = images->count; i < count; ++i) {
    const double fraction = dot(images->items[i].position, dual);
    add_multiple(images->items[i].position, -floor(fraction), atoms->cell[axis]);
    for (int shift = -reach; shift <= reach; ++shift) {
      if (shift == 0 || fabs(fraction - floor(fraction) + shift - 0.5) > 0.5 + margin) continue;
      Image copy = images->items[i];
      copy.shifted = true;
      add_multiple(copy.position, shift, atoms->cell[axis]);
      append(images, copy);
    }
  }
}

static int by_x(const void* a, const void* b) {
  const double difference = ((const Image*)a)->position[0] - ((const Image*)b)->position[0];
  return (difference > 0) - (difference < 0);
}

/* Appends the pairs of the atom at `centre` in the sorted images; there must be room for them. */
static void add_row(const Images* images, int64_t centre, double cutoff, Pairs* pairs) {
  const double* origin = images->items[centre].position;
  const int64_t end = pairs->count + MOST_NEIGHBORS;
  for (int step = -1; step <= 1; step += 2) {
    for (int64_t i = centre + step; i >= 0 && i < images->count; i += step) {
      const double* other = images->items[i].position;
      const double apart[3] = {other[0] - origin[0], other[1] - origin[1], other[2] - origin[2]};
      if (fabs(apart[0]) >= cutoff) break;
      if (dot(apart, apart) >= cutoff * cutoff) continue;
      if (pairs->count == end) {
        stop("an atom has over %d neighbours; lengths must be in angstrom", MOST_NEIGHBORS);
      }
      pairs->col_idx[pairs->count] = images->items[i].atom;
      pairs->distances[pairs->count++] = (float)sqrt(dot(apart, apart));
    }
  }
}

static Images sorted_images(const Atoms* atoms, double cutoff) {
  Images images = {resize(NULL, 1, sizeof(Image)), 0, 1};
  for (int64_t atom = 0; atom < atoms->count; ++atom) {
    const double* position = atoms->positions[atom];
    append(&images, (Image){{position[0], position[1], position[2]}, atom, false});
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (atoms->periodic[axis]) repeat_along(atoms, axis, cutoff, &images);
  }
  qsort(images.items, (size_t)images.count, sizeof(Image), by_x);
  return images;
}

Pairs find_pairs(const Atoms* atoms, double cutoff) {
  const Images images = sorted_images(atoms, cutoff);
  int64_t* place = resize(NULL, atoms->count, sizeof(int64_t));
  for (int64_t i = 0; i < images.count; ++i) {
    if (!images.items[i].shifted) place[images.items[i].atom] = i;
  }

  Pairs pairs = {.row_ptr = resize(NULL, atoms->count + 1, sizeof(int64_t))};
  pairs.row_ptr[0] = 0;
  for (int64_t atom = 0, capacity = 0; atom < atoms->count; ++atom) {
    if (pairs.count + MOST_NEIGHBORS > capacity) {
      capacity = 2 * (pairs.count + MOST_NEIGHBORS);
      pairs.col_idx = resize(pairs.col_idx, capacity, sizeof(int64_t));
      pairs.distances = resize(pairs.distances, capacity, sizeof(float));
    }
    add_row(&images, place[atom], cutoff, &pairs);
    pairs.row_ptr[atom + 1] = pairs.count;
  }
  free(place);
  free(images.items);
  return pairs;
}

void free_pairs(Pairs* pairs) {
  free(pairs->row_ptr);
  free(pairs->col_idx);
  free(pairs->distances);
}
