#include "support.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void stop(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)fflush(stdout);
  (void)vfprintf(stderr, format, arguments);
  (void)fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void require(rdl_status status) {
  if (status != RDL_OK) stop("%s", rdl_last_error());
}

void* resize(void* memory, int64_t count, size_t item_bytes) {
  void* resized = realloc(memory, (size_t)(count > 0 ? count : 1) * item_bytes);
  if (!resized) stop("out of memory for %.3g bytes", (double)count * (double)item_bytes);
  return resized;
}

rdl_buffer* new_buffer(rdl_context* context, rdl_dtype dtype, int64_t rows, int64_t columns,
                       const void* host) {
  const int64_t shape[2] = {rows, columns};
  rdl_buffer* buffer = NULL;
  require(rdl_buffer_create(context, dtype, columns > 0 ? 2 : 1, shape, &buffer));
  if (host) require(rdl_buffer_upload(buffer, host, buffer_bytes(buffer)));
  return buffer;
}

int64_t buffer_bytes(const rdl_buffer* buffer) {
  rdl_dtype dtype = 0;
  int32_t rank = 0;
  int64_t shape[RDL_MAX_RANK] = {0};
  require(rdl_buffer_dtype(buffer, &dtype));
  require(rdl_buffer_rank(buffer, &rank));
  require(rdl_buffer_shape(buffer, shape));
  int64_t bytes = dtype == RDL_F32 || dtype == RDL_I32 ? 4 : 8;
  for (int32_t axis = 0; axis < rank; ++axis) bytes *= shape[axis];
  return bytes;
}

float* download_row(rdl_context* context, const rdl_buffer* matrix, int64_t row) {
  int64_t shape[2] = {0};
  void* data = NULL;
  rdl_buffer* view = NULL;
  require(rdl_buffer_shape(matrix, shape));
  require(rdl_buffer_data(matrix, &data));
  float* first = (float*)data + (row * shape[1]);
  require(rdl_buffer_wrap(context, RDL_F32, 1, &shape[1], NULL, first, &view));
  float* values = resize(NULL, shape[1], sizeof(float));
  require(rdl_buffer_download(view, values, buffer_bytes(view)));
  rdl_buffer_destroy(view);
  return values;
}

static double seconds_when_idle(rdl_context* context) {
  struct timespec now;
  require(rdl_context_synchronize(context));
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

double seconds_per_call(rdl_context* context, rdl_status (*call)(const void*),
                        const void* argument) {
  /* Long enough for the wait at the end not to count. */
  const double shortest_batch = 0.02;
  require(call(argument));
  double best = INFINITY;
  int64_t calls = 1;
  for (int batches = 0; batches < 3;) {
    const double start = seconds_when_idle(context);
    for (int64_t i = 0; i < calls; ++i) require(call(argument));
    const double seconds = seconds_when_idle(context) - start;
    if (seconds < shortest_batch) {
      calls *= 2;
    } else {
      best = fmin(best, seconds / (double)calls);
      ++batches;
    }
  }
  return best;
}

static rdl_status fill(const void* buffer) {
  return rdl_buffer_fill(*(rdl_buffer* const*)buffer, 1.5);
}

double measure_write_rate(rdl_context* context) {
  /* A CPU is fastest within its caches, and a GPU once a launch no longer counts. */
  double best = 0;
  for (int64_t count = INT64_C(1) << 15; count <= INT64_C(1) << 27; count *= 4) {
    rdl_buffer* buffer = new_buffer(context, RDL_F32, count, 0, NULL);
    const double seconds = seconds_per_call(context, fill, (const void*)&buffer);
    best = fmax(best, (double)buffer_bytes(buffer) / seconds);
    rdl_buffer_destroy(buffer);
  }
  return best;
}

double next_uniform(uint64_t* state) {
  /* Knuth's MMIX generator; only its high bits are good. */
  *state = (*state * UINT64_C(6364136223846793005)) + UINT64_C(1442695040888963407);
  return ldexp((double)(*state >> 11U), -53);
}
