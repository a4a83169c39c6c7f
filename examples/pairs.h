/* Finds the pairs of atoms within a cutoff, on the host. */
#ifndef EXAMPLES_PAIRS_H
#define EXAMPLES_PAIRS_H

#include "atoms.h"

/* Directed pairs in compressed sparse rows. Each periodic image in range is a pair of its own. */
typedef struct {
  int64_t count;
  int64_t* row_ptr;
  int64_t* col_idx;
  float* distances;
} Pairs;

/* For any cell, also a skewed one or one smaller than the cutoff. */
Pairs find_pairs(const Atoms* atoms, double cutoff);
void free_pairs(Pairs* pairs);

#endif
