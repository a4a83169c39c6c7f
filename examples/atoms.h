/* A structure, and the two ways an example gets one. */
#ifndef EXAMPLES_ATOMS_H
#define EXAMPLES_ATOMS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int64_t count;
  double (*positions)[3]; /* in angstrom; the caller frees them */
  double cell[3][3];      /* its rows are the lattice vectors */
  bool periodic[3];
} Atoms;

/* The first frame of a plain or extended XYZ file. On a fault it names the line and exits. */
Atoms read_xyz(const char* path);

/* A periodic cube of side^3 molecules at the density of water. */
Atoms make_water_box(int side);

#endif
