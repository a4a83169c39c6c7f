/* The demo's job, which demo.c runs and demo_check.c checks. */
#ifndef EXAMPLES_DEMO_H
#define EXAMPLES_DEMO_H

#include <radialis.h>

#include "pairs.h"

enum { BASIS_COUNT = 32, WIDTH = 64 };
static const double cutoff = 5.0;      /* angstrom */
static const double lengthscale = 3.0; /* angstrom; the variance is 1 */

/* The inputs, on the host. */
typedef struct {
  int64_t atoms;
  Pairs pairs;
  float* positions; /* (atoms, 3) */
  float* weights;   /* (pairs) */
  float* x;         /* (atoms, WIDTH) */
} Inputs;

/* Each compares a sample of rows with plain loops in double precision, and returns the largest
 * error in the measure that the library promises, or NaN. */
double covariance_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* k);
double expand_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* features);
double aggregate_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* out);

#endif
