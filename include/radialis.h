/* Radialis: operators on distances between points, on a GPU or on the CPU.
 *
 * A program makes a context, puts its arrays in buffers of that context, and calls operators on
 * them. On a GPU an operator queues its work on the context's stream and returns at once.
 *
 * Conventions
 * - Inputs come first and outputs last. An argument may be null only where its comment says so.
 * - Shapes are written (N, D), in C order unless strides say otherwise. [B] is an
 *   optional leading batch axis; an input without it, or with B = 1, serves every batch.
 * - The real buffers of one call share one dtype, and all its handles share one context.
 * - A call that fails returns a status, sets rdl_last_error and leaves its outputs as they were.
 * - Handles are counted: destroy them in any order, from any thread. Destroying null is fine.
 *   Otherwise a context and its handles serve one thread at a time.
 * - A captured CUDA graph keeps alive the library's memory that it uses. It shares the context's
 *   work space, so order its replays with each other and with the context's stream.
 */
#ifndef RADIALIS_H
#define RADIALIS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Version and errors ---------------------------------------------------------------------- */

#define RDL_VERSION_MAJOR 0
#define RDL_VERSION_MINOR 1
#define RDL_VERSION_PATCH 0
#define RDL_VERSION (RDL_VERSION_MAJOR * 10000 + RDL_VERSION_MINOR * 100 + RDL_VERSION_PATCH)

/* The RDL_VERSION that the loaded library was built with. */
int32_t rdl_version(void);

typedef int32_t rdl_status;
enum {
  RDL_OK = 0,
  RDL_INVALID = 1,       /* a bad argument, or one past a stated limit */
  RDL_OUT_OF_MEMORY = 2, /* on the host or the device */
  RDL_CAPACITY = 3,      /* a reserved capacity is too small */
  RDL_UNSUPPORTED = 4,   /* this build or this machine lacks what was asked for */
  RDL_DEVICE = 5,        /* CUDA reported an error */
  RDL_INTERNAL = 6       /* a fault in Radialis */
};

/* The message of this thread's latest failed call, or "" if none has failed. It names the call,
 * the argument and the mend, and is valid until the thread's next failure. */
const char* rdl_last_error(void);

/* ---- Contexts -------------------------------------------------------------------------------- */

typedef struct rdl_context rdl_context;

typedef int32_t rdl_backend;
enum {
  RDL_AUTO = 0, /* CUDA where there is a GPU, else the CPU; a GPU that fails to start is an error */
  RDL_CPU = 1,
  RDL_CUDA = 2 /* RDL_UNSUPPORTED where there is no GPU or the library was built without CUDA */
};

/* `device` is a CUDA device number, or -1 for the calling thread's current device. The CPU back
 * end ignores the number. */
rdl_status rdl_context_create(rdl_backend backend, int32_t device, rdl_context** out);
void rdl_context_destroy(rdl_context* context);

/* Queues later work on `cuda_stream` (a cudaStream_t; null is CUDA's default stream, where a
 * context starts), after the work already queued. The previous stream must still exist. A CPU
 * context takes only null. */
rdl_status rdl_context_set_stream(rdl_context* context, void* cuda_stream);

/* The most threads a CPU context uses, up to 4096; 0, the default, follows OpenMP's settings.
 * Results do not depend on it. It has no effect on a CUDA context. */
rdl_status rdl_context_set_threads(rdl_context* context, int32_t threads);

/* Waits for all queued work. */
rdl_status rdl_context_synchronize(rdl_context* context);

/* RDL_CPU or RDL_CUDA. */
rdl_status rdl_context_backend(const rdl_context* context, rdl_backend* out);
/* The CUDA device number, or -1 on the CPU. */
rdl_status rdl_context_device(const rdl_context* context, int32_t* out);
/* A name for people to read, valid as long as the context. */
rdl_status rdl_context_device_name(const rdl_context* context, const char** out);

/* ---- Buffers --------------------------------------------------------------------------------- */

/* A typed, shaped array in the context's memory: device memory for CUDA, host memory for the CPU.
 */
typedef struct rdl_buffer rdl_buffer;

typedef int32_t rdl_dtype;
enum { RDL_F32 = 1, RDL_F64 = 2, RDL_I32 = 3, RDL_I64 = 4 };

enum { RDL_MAX_RANK = 8 };

/* A new array in C order; its contents are unspecified. Rank 0 is one element, and needs no shape.
 */
rdl_status rdl_buffer_create(rdl_context* context, rdl_dtype dtype, int32_t rank,
                             const int64_t* shape, rdl_buffer** out);

/* The caller's memory, with no copy. `data` points at element (0, ..., 0) and must outlive all
 * work queued on it; it may be null if the array is empty. A CUDA context takes device, managed
 * and pinned memory. `strides` count elements and may be negative, or zero on an input; null means
 * C order. */
rdl_status rdl_buffer_wrap(rdl_context* context, rdl_dtype dtype, int32_t rank,
                           const int64_t* shape, const int64_t* strides, void* data,
                           rdl_buffer** out);
void rdl_buffer_destroy(rdl_buffer* buffer);

/* Copy the whole array from or to host memory that is packed in C order. `bytes` must be its exact
 * size. Both wait for queued work, and the host memory is the caller's again on return. */
rdl_status rdl_buffer_upload(rdl_buffer* buffer, const void* host, int64_t bytes);
rdl_status rdl_buffer_download(const rdl_buffer* buffer, void* host, int64_t bytes);

/* Sets every element, in stream order. The dtype must be able to hold `value`. */
rdl_status rdl_buffer_fill(rdl_buffer* buffer, double value);

rdl_status rdl_buffer_data(const rdl_buffer* buffer, void** out);
rdl_status rdl_buffer_dtype(const rdl_buffer* buffer, rdl_dtype* out);
rdl_status rdl_buffer_rank(const rdl_buffer* buffer, int32_t* out);
/* Each writes one number for each axis. */
rdl_status rdl_buffer_shape(const rdl_buffer* buffer, int64_t* out);
rdl_status rdl_buffer_strides(const rdl_buffer* buffer, int64_t* out);

/* What an operator does with its output. */
typedef int32_t rdl_update;
enum {
  RDL_SET = 0, /* overwrites it, and never reads it */
  RDL_ADD = 1,
  RDL_MULTIPLY = 2 /* rdl_covariance only */
};

/* ---- Covariance ------------------------------------------------------------------------------ */

/* A covariance function and its parameters. */
typedef struct rdl_kernel rdl_kernel;

/* With r^2 the sum over dimensions of ((x - y) / lengthscale)^2: */
typedef int32_t rdl_family;
enum {
  RDL_SQUARED_EXPONENTIAL = 0 /* variance * exp(-r^2 / 2) */
};

/* `parameters` is host memory, `count` numbers for each of `batch`: the variance, the noise
 * variance, then one lengthscale or one for each dimension. With `batch` 1 every batch shares them.
 * Each is at most 1e100. Lengthscales are at least 1e-100, as is the variance unless it is 0, and
 * the noise is not negative. For calls in RDL_F32 the bounds are 1e30 and 1e-30. */
rdl_status rdl_kernel_create(rdl_context* context, rdl_family family, const double* parameters,
                             int64_t batch, int64_t count, rdl_kernel** out);
void rdl_kernel_destroy(rdl_kernel* kernel);

/* Replaces the parameters for later calls. Replays of a captured CUDA graph see the new values
 * until `batch` or `count` changes; from then on they keep the values they had. */
rdl_status rdl_kernel_set_parameters(rdl_kernel* kernel, const double* parameters, int64_t batch,
                                     int64_t count);

/* k[b, i, j] = kernel(x1[b, i], x2[b, j]) for x1 ([B], N, D), x2 ([B], M, D) and k ([B], N, M).
 * With x2 null it is x1 with itself: symmetric to the bit, with the noise added on the diagonal. */
rdl_status rdl_covariance(const rdl_kernel* kernel, const rdl_buffer* x1, const rdl_buffer* x2,
                          rdl_update update, rdl_buffer* k);

/* out[b, i, j] = the Euclidean distance from x1[b, i] to x2[b, j], with the shapes of
 * rdl_covariance. With x2 null it is x1 with itself: symmetric to the bit, and 0 on the diagonal
 * for finite points.
 */
rdl_status rdl_distances(const rdl_buffer* x1, const rdl_buffer* x2, rdl_buffer* out);

/* ---- Radial expansion ------------------------------------------------------------------------ */

/* A set of functions of one distance, and the envelope that takes them to 0 at the cutoff. */
typedef struct rdl_basis rdl_basis;

typedef int32_t rdl_basis_kind;
enum {
  /* Function r is exp(-(d / spacing - r)^2 / 2), with spacing = cutoff / max(count - 1, 1). */
  RDL_GAUSSIAN = 0
};

/* The envelope is (1 + cos(pi d / cutoff)) / 2 below the cutoff, and 0 from there on. `count` lies
 * in [1, 2^20] and `cutoff` in [1e-30, 1e30]. */
rdl_status rdl_basis_create(rdl_context* context, rdl_basis_kind kind, int64_t count, double cutoff,
                            rdl_basis** out);
void rdl_basis_destroy(rdl_basis* basis);

/* features[..., r] = envelope(d) * function_r(d) for distances of any shape. `derivatives`, by d,
 * has the shape of `features` and may be null. */
rdl_status rdl_expand(const rdl_basis* basis, const rdl_buffer* distances, rdl_buffer* features,
                      rdl_buffer* derivatives);

/* ---- Graphs and aggregation ------------------------------------------------------------------ */

/* Edges in compressed sparse rows (CSR). */
typedef struct rdl_graph rdl_graph;

/* Row i has the edges from row_ptr[i] up to row_ptr[i + 1], and edge e names column col_idx[e].
 * row_ptr (rows + 1) and col_idx (edges) are each RDL_I32 or RDL_I64, and both count from
 * `index_base`, 0 or 1. A row may be empty or unsorted, and may repeat a column. The graph checks
 * the indices and keeps its own copy. Rows and columns are each at most 2^31 - 1. */
rdl_status rdl_graph_create(rdl_context* context, const rdl_buffer* row_ptr,
                            const rdl_buffer* col_idx, int64_t columns, int32_t index_base,
                            rdl_graph** out);
void rdl_graph_destroy(rdl_graph* graph);

/* Any of the three may be null. */
rdl_status rdl_graph_sizes(const rdl_graph* graph, int64_t* rows, int64_t* columns, int64_t* edges);

/* Copies the indices, counted from `index_base`, into integer buffers of shape (rows + 1) and
 * (edges). Either may be null. Waits for queued work. */
rdl_status rdl_graph_indices(const rdl_graph* graph, int32_t index_base, rdl_buffer* row_ptr,
                             rdl_buffer* col_idx);

typedef int32_t rdl_reduction;
enum { RDL_SUM = 0 };

/* out[i, :] = the sum over the edges e of row i of weights[e] * x[col_idx[e], :], for weights
 * (edges), x (columns, F) and out (rows, F). Null weights are all 1. An empty row gives 0.
 * F is at most 2^27. */
rdl_status rdl_aggregate(const rdl_graph* graph, rdl_reduction reduction, const rdl_buffer* weights,
                         const rdl_buffer* x, rdl_update update, rdl_buffer* out);

/* ---- Neighbour lists ------------------------------------------------------------------------- */

/* The pairs of points closer than a cutoff, as a graph with a distance on each edge. Edge i -> j
 * has the vector r[j] - r[i] + shift . cell. A point is not its own neighbour, but its periodic
 * images are. A list has at most 2^32 - 1 edges. Settings take effect at the next update. */
typedef struct rdl_neighbors rdl_neighbors;

/* `cutoff` lies in [1e-30, 1e30]. */
rdl_status rdl_neighbors_create(rdl_context* context, double cutoff, rdl_neighbors** out);
void rdl_neighbors_destroy(rdl_neighbors* neighbors);

/* Which of a cell's vectors repeat: all, by default. Entries past the dimension are not used. */
rdl_status rdl_neighbors_set_periodic(rdl_neighbors* neighbors, const int32_t periodic[3]);

/* A half list has each pair once: with i < j, or with i = j and the first nonzero shift positive.
 * By default a list is full, and has j -> i whenever it has i -> j and j has a row. */
rdl_status rdl_neighbors_set_half(rdl_neighbors* neighbors, int32_t half);

typedef int32_t rdl_field;
enum {
  RDL_DISTANCES = 0,  /* (edges), in the dtype of the positions */
  RDL_VECTORS = 1,    /* (edges, D), likewise; on request */
  RDL_SHIFTS = 2,     /* (edges, D), RDL_I32; on request */
  RDL_ROW_STARTS = 3, /* (rows + 1), RDL_I64, from 0 */
  RDL_COLUMNS = 4     /* (edges), RDL_I32, from 0 */
};

rdl_status rdl_neighbors_request(rdl_neighbors* neighbors, rdl_field field);

/* By default an update waits for the device and sizes the list. With room for `edges` reserved it
 * waits for nothing and can be captured; the graph and the fields then have exactly `edges` edges,
 * of which the spare ones are in no row and have the cutoff as distance and 0 elsewhere.
 *
 * If such an update overflows or meets bad input, its distances and vectors are NaN, as is all that
 * is computed from its graph. The context's next rdl_context_synchronize, rdl_buffer_upload,
 * rdl_buffer_download, rdl_graph_indices or rdl_neighbors_edge_count then reports it, once, in
 * place of doing its work. Reserving 0 returns to the default. */
rdl_status rdl_neighbors_reserve(rdl_neighbors* neighbors, int64_t edges);

/* Finds the pairs among `positions` (N, D), for D from 1 to 3; they need not lie inside the cell.
 * The graph has N columns and N rows. The other three may be null.
 *
 * `queries` (Q, D) gives the graph Q rows instead, one for each query, with an edge to every point
 * within the cutoff. The list must be full.
 *
 * `cells` ([S], D, D) has a lattice vector in each row. With none, or with a cell of zeros,
 * boundaries are open.
 *
 * `systems` (S, 3), RDL_I32 or RDL_I64, divides the points into independent systems, in ascending
 * order. A row is (first point, points with rows, all points). A system's later points are ghosts,
 * which are neighbours but have empty rows. Points in no system have empty rows and are never
 * read. With `queries`, the middle number counts the system's queries, which follow those of the
 * system before it. */
rdl_status rdl_neighbors_update(rdl_neighbors* neighbors, const rdl_buffer* positions,
                                const rdl_buffer* queries, const rdl_buffer* cells,
                                const rdl_buffer* systems);

/* The pairs that the latest update found. Waits for queued work. After an overflow it is the
 * capacity needed, and is written even if the status is RDL_CAPACITY. */
rdl_status rdl_neighbors_edge_count(const rdl_neighbors* neighbors, int64_t* out);

/* New handles, for the caller to destroy, on the latest update's results. They copy nothing and are
 * read-only. Without a reserved capacity, using one after the next update is an error. With one
 * they follow every update, at fixed addresses, until the capacity, the requested fields, the half
 * setting, the dtype, or the number of dimensions, points, queries or systems changes. */
rdl_status rdl_neighbors_graph(const rdl_neighbors* neighbors, rdl_graph** out);
rdl_status rdl_neighbors_field(const rdl_neighbors* neighbors, rdl_field field, rdl_buffer** out);

/* From the gradients of some E by the latest update's distances (edges) and vectors (edges, D),
 * those by its positions (N, D), its queries (Q, D), and a strain e of each system ([S], D, D),
 * which moves every point and lattice vector r to r + r . e. Forces are minus grad_positions, and
 * the stress is grad_strain over the volume. Any of the five may be null. Spare edges are not read,
 * and a distance of 0 passes on no gradient. It is faster if RDL_VECTORS was requested. */
rdl_status rdl_neighbors_backward(const rdl_neighbors* neighbors, const rdl_buffer* grad_distances,
                                  const rdl_buffer* grad_vectors, rdl_update update,
                                  rdl_buffer* grad_positions, rdl_buffer* grad_queries,
                                  rdl_buffer* grad_strain);

#ifdef __cplusplus
}
#endif

#endif /* RADIALIS_H */
