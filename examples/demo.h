/* The demo's job, which demo.c runs and the demo_check files check. */
#ifndef EXAMPLES_DEMO_H
#define EXAMPLES_DEMO_H

#include <radialis.h>

enum { BASIS_COUNT = 32, WIDTH = 64, SAMPLE_ROWS = 200 };
static const double cutoff = 5.0;      /* angstrom */
static const double lengthscale = 3.0; /* angstrom; the variance is 1 */

/* A copy of the neighbour list, which only the checks need. */
typedef struct {
  int64_t count;
  int64_t* row_starts;
  int32_t* columns;
  float* distances;
} Pairs;

/* The inputs, on the host. */
typedef struct {
  int64_t atoms;
  float* positions; /* (atoms, 3) */
  float cell[3][3];
  int32_t periodic[3];
  float* x; /* (atoms, WIDTH) */
  Pairs pairs;
} Inputs;

int64_t sampled_row(int64_t sample, int64_t rows);

/* The larger of two errors, where NaN is the largest. */
double worse(double a, double b);

/* Each compares a sample of rows with plain loops in double precision, and returns the largest
 * error, or NaN. */
double neighbors_error(const Inputs* inputs);
double covariance_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* k);
double expand_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* features);
double aggregate_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* out);

#endif
