#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "demo.h"
#include "support.h"

int64_t sampled_row(int64_t sample, int64_t rows) {
  return sample * (rows - 1) / (SAMPLE_ROWS - 1);
}

double worse(double a, double b) {
  return b > a || isnan(b) ? b : a;
}

typedef double (*EntryError)(const Inputs* inputs, int64_t row, int64_t column, double value);

static double largest_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* matrix,
                            EntryError entry_error) {
  int64_t shape[2] = {0};
  require(rdl_buffer_shape(matrix, shape));
  double largest = 0;
  for (int64_t sample = 0; sample < SAMPLE_ROWS && shape[0] > 0; ++sample) {
    const int64_t row = sampled_row(sample, shape[0]);
    float* values = download_row(context, matrix, row);
    for (int64_t column = 0; column < shape[1]; ++column) {
      largest = worse(largest, entry_error(inputs, row, column, values[column]));
    }
    free(values);
  }
  return largest;
}

static double covariance_entry(const Inputs* inputs, int64_t i, int64_t j, double value) {
  const float* a = &inputs->positions[3 * i];
  const float* b = &inputs->positions[3 * j];
  double square = 0;
  for (int axis = 0; axis < 3; ++axis) square += pow((double)a[axis] - b[axis], 2);
  return fabs(value - exp(-square / (2 * lengthscale * lengthscale)));
}

static double expand_entry(const Inputs* inputs, int64_t pair, int64_t function, double value) {
  const double fraction = inputs->pairs.distances[pair] / cutoff;
  const double offset = (fraction * (BASIS_COUNT - 1)) - (double)function;
  const double envelope = fraction < 1 ? (1 + cos(acos(-1.0) * fraction)) / 2 : 0;
  return fabs(value - (envelope * exp(-offset * offset / 2)));
}

static double aggregate_entry(const Inputs* inputs, int64_t atom, int64_t feature, double value) {
  const Pairs* pairs = &inputs->pairs;
  double sum = 0;
  double magnitude = DBL_MIN; /* an atom may have no neighbours */
  for (int64_t e = pairs->row_starts[atom]; e < pairs->row_starts[atom + 1]; ++e) {
    const double term =
        (double)pairs->distances[e] * inputs->x[(pairs->columns[e] * (int64_t)WIDTH) + feature];
    sum += term;
    magnitude += fabs(term);
  }
  return fabs(value - sum) / magnitude;
}

double covariance_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* k) {
  return largest_error(context, inputs, k, covariance_entry);
}

double expand_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* features) {
  return largest_error(context, inputs, features, expand_entry);
}

double aggregate_error(rdl_context* context, const Inputs* inputs, const rdl_buffer* out) {
  return largest_error(context, inputs, out, aggregate_entry);
}
