/* Plumbing that the examples share. Whatever fails prints why and ends the program. */
#ifndef EXAMPLES_SUPPORT_H
#define EXAMPLES_SUPPORT_H

#include <radialis.h>
#include <stddef.h>

__attribute__((noreturn, format(printf, 1, 2))) void stop(const char* format, ...);

/* Stops with the library's message unless the call succeeded. */
void require(rdl_status status);

/* realloc for `count` items; `memory` may be null. */
void* resize(void* memory, int64_t count, size_t item_bytes);

/* A buffer with a copy of `host`, or with unspecified contents if that is null. `columns` 0 makes
 * a vector. */
rdl_buffer* new_buffer(rdl_context* context, rdl_dtype dtype, int64_t rows, int64_t columns,
                       const void* host);

/* The bytes that a buffer's elements take. */
int64_t buffer_bytes(const rdl_buffer* buffer);

/* One row of an RDL_F32 matrix in C order, without fetching the others. The caller frees it. */
float* download_row(rdl_context* context, const rdl_buffer* matrix, int64_t row);

/* The time of one call among many that follow each other, after a first one to warm up. */
double seconds_per_call(rdl_context* context, rdl_status (*call)(const void*),
                        const void* argument);

/* The most bytes a second at which a buffer of any size is filled. */
double measure_write_rate(rdl_context* context);

/* The next number in [0, 1) of a sequence that is the same everywhere. */
double next_uniform(uint64_t* state);

#endif
