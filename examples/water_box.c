#include <math.h>

#include "atoms.h"
#include "support.h"

Atoms make_water_box(int side) {
  const double spacing = 3.104; /* one molecule in each cube of this side is 0.997 g/ml */
  const double bond = 0.9572;
  const double pi = acos(-1.0);
  const double angle = 104.52 * pi / 180;

  Atoms atoms = {.count = INT64_C(3) * side * side * side, .periodic = {true, true, true}};
  atoms.positions = resize(NULL, atoms.count, sizeof *atoms.positions);
  for (int axis = 0; axis < 3; ++axis) atoms.cell[axis][axis] = side * spacing;

  uint64_t random = 1;
  for (int64_t molecule = 0; molecule < atoms.count / 3; ++molecule) {
    /* Oxygen near a lattice site, then its hydrogens at a random turn in a coordinate plane. */
    const int64_t site[3] = {molecule / side / side, molecule / side % side, molecule % side};
    double (*position)[3] = &atoms.positions[3 * molecule];
    for (int axis = 0; axis < 3; ++axis) {
      const double oxygen = spacing * ((double)site[axis] + 0.45 + (0.1 * next_uniform(&random)));
      position[0][axis] = position[1][axis] = position[2][axis] = oxygen;
    }
    const double turn = 2 * pi * next_uniform(&random);
    for (int hydrogen = 1; hydrogen <= 2; ++hydrogen) {
      position[hydrogen][molecule % 3] += bond * cos(turn + (hydrogen * angle));
      position[hydrogen][(molecule + 1) % 3] += bond * sin(turn + (hydrogen * angle));
    }
  }
  return atoms;
}
