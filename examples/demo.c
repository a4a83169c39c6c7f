/* Finds a structure's pairs, runs the other operators on them, then times and checks each.
 *
 *   demo [FILE.xyz]      without a file, on a small box of water
 */
#include "demo.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "atoms.h"
#include "support.h"

typedef struct {
  rdl_context* context;
  double write_rate;
  rdl_neighbors* neighbors;
  rdl_buffer* positions;
  rdl_buffer* cell;
  Inputs inputs;
} Demo;

/* The arguments of one operator, so that it can be called again and again. */
typedef struct {
  const Demo* demo;
  rdl_kernel* kernel;
  rdl_basis* basis;
  rdl_graph* graph;
  rdl_buffer* weights;
  rdl_buffer* input;
  rdl_buffer* output;
} Call;

static rdl_status find_pairs(const void* arguments) {
  const Demo* demo = arguments;
  return rdl_neighbors_update(demo->neighbors, demo->positions, NULL, demo->cell, NULL);
}

static rdl_status covariance(const void* arguments) {
  const Call* call = arguments;
  return rdl_covariance(call->kernel, call->demo->positions, NULL, RDL_SET, call->output);
}

static rdl_status expand(const void* arguments) {
  const Call* call = arguments;
  return rdl_expand(call->basis, call->input, call->output, NULL);
}

static rdl_status aggregate(const void* arguments) {
  const Call* call = arguments;
  return rdl_aggregate(call->graph, RDL_SUM, call->weights, call->input, RDL_SET, call->output);
}

/* A handle on the list's own memory, good until the next update. */
static rdl_buffer* field(const Demo* demo, rdl_field which) {
  rdl_buffer* buffer = NULL;
  require(rdl_neighbors_field(demo->neighbors, which, &buffer));
  return buffer;
}

static void prepare_expand(const Demo* demo, Call* call) {
  call->input = field(demo, RDL_DISTANCES);
  call->output = new_buffer(demo->context, RDL_F32, demo->inputs.pairs.count, BASIS_COUNT, NULL);
  require(rdl_basis_create(demo->context, RDL_GAUSSIAN, BASIS_COUNT, cutoff, &call->basis));
}

static void prepare_aggregate(const Demo* demo, Call* call) {
  call->weights = field(demo, RDL_DISTANCES);
  call->input = new_buffer(demo->context, RDL_F32, demo->inputs.atoms, WIDTH, demo->inputs.x);
  call->output = new_buffer(demo->context, RDL_F32, demo->inputs.atoms, WIDTH, NULL);
  require(rdl_neighbors_graph(demo->neighbors, &call->graph));
}

static void prepare_covariance(const Demo* demo, Call* call) {
  const double parameters[3] = {1.0 /* variance */, 0.0 /* noise */, lengthscale};
  call->output = new_buffer(demo->context, RDL_F32, demo->inputs.atoms, demo->inputs.atoms, NULL);
  require(
      rdl_kernel_create(demo->context, RDL_SQUARED_EXPONENTIAL, parameters, 1, 3, &call->kernel));
}

static void release(const Call* call) {
  rdl_kernel_destroy(call->kernel);
  rdl_basis_destroy(call->basis);
  rdl_graph_destroy(call->graph);
  rdl_buffer_destroy(call->weights);
  rdl_buffer_destroy(call->input);
  rdl_buffer_destroy(call->output);
}

typedef struct {
  const char* name;
  void (*prepare)(const Demo*, Call*);
  rdl_status (*run)(const void*);
  double (*error)(rdl_context*, const Inputs*, const rdl_buffer*);
  double promised_error;
} Operator;

static const Operator operators[] = {
    {"expand", prepare_expand, expand, expand_error, 1e-5},
    {"aggregate", prepare_aggregate, aggregate, aggregate_error, 4e-6},
    {"covariance", prepare_covariance, covariance, covariance_error, 2e-6},
};

/* Prints a line of the table, and says whether the error is allowed. The output has the shape
 * `shape`, and elements of four bytes. */
static bool print_line(const Demo* demo, const char* name, const int64_t shape[2], double seconds,
                       double error, double allowed_error) {
  const double limit = 4 * (double)(shape[0] * shape[1]) / demo->write_rate;
  const bool passed = error <= allowed_error;
  printf("%-10s %9" PRId64 " x %-6" PRId64 " %12.1f %13.0f%% %10.1e  %s\n", name, shape[0],
         shape[1], 1e6 * seconds, 100 * limit / seconds, error, passed ? "ok" : "FAILED");
  return passed;
}

static bool show_neighbors(const Demo* demo) {
  const int64_t shape[2] = {demo->inputs.pairs.count, 2 /* a column and a distance */};
  const double seconds = seconds_per_call(demo->context, find_pairs, demo);
  return print_line(demo, "neighbors", shape, seconds, neighbors_error(&demo->inputs), 1e-5);
}

static bool show(const Demo* demo, const Operator* op) {
  Call call = {.demo = demo};
  op->prepare(demo, &call);
  const double seconds = seconds_per_call(demo->context, op->run, &call);
  const double error = op->error(demo->context, &demo->inputs, call.output);
  int64_t shape[2] = {0};
  require(rdl_buffer_shape(call.output, shape));
  release(&call);
  return print_line(demo, op->name, shape, seconds, error, op->promised_error);
}

static Inputs make_inputs(const Atoms* atoms) {
  Inputs inputs = {.atoms = atoms->count};
  inputs.positions = resize(NULL, 3 * atoms->count, sizeof(float));
  inputs.x = resize(NULL, WIDTH * atoms->count, sizeof(float));
  for (int64_t i = 0; i < 3 * atoms->count; ++i) {
    inputs.positions[i] = (float)atoms->positions[i / 3][i % 3];
  }
  for (int axis = 0; axis < 3; ++axis) {
    inputs.periodic[axis] = atoms->periodic[axis];
    for (int i = 0; i < 3; ++i) inputs.cell[axis][i] = (float)atoms->cell[axis][i];
  }
  uint64_t random = 1;
  for (int64_t i = 0; i < WIDTH * atoms->count; ++i) {
    inputs.x[i] = (float)(next_uniform(&random) - 0.5);
  }
  return inputs;
}

static void* download_field(const Demo* demo, rdl_field which) {
  rdl_buffer* buffer = field(demo, which);
  void* host = resize(NULL, buffer_bytes(buffer), 1);
  require(rdl_buffer_download(buffer, host, buffer_bytes(buffer)));
  rdl_buffer_destroy(buffer);
  return host;
}

static void make_list(Demo* demo) {
  Inputs* inputs = &demo->inputs;
  demo->positions = new_buffer(demo->context, RDL_F32, inputs->atoms, 3, inputs->positions);
  demo->cell = new_buffer(demo->context, RDL_F32, 3, 3, inputs->cell);
  require(rdl_neighbors_create(demo->context, cutoff, &demo->neighbors));
  require(rdl_neighbors_set_periodic(demo->neighbors, inputs->periodic));
  require(find_pairs(demo));

  require(rdl_neighbors_edge_count(demo->neighbors, &inputs->pairs.count));
  inputs->pairs.row_starts = download_field(demo, RDL_ROW_STARTS);
  inputs->pairs.columns = download_field(demo, RDL_COLUMNS);
  inputs->pairs.distances = download_field(demo, RDL_DISTANCES);
}

static void describe(const Demo* demo, const Atoms* atoms) {
  const Pairs* pairs = &demo->inputs.pairs;
  const bool* periodic = atoms->periodic;
  const char* device = NULL;
  double sum = 0;
  require(rdl_context_device_name(demo->context, &device));
  for (int64_t e = 0; e < pairs->count; ++e) sum += pairs->distances[e];

  printf("Device  %s\n", device);
  printf("Atoms   %" PRId64 ", %s%s%s%s\n", atoms->count,
         periodic[0] || periodic[1] || periodic[2] ? "pairs periodic along" : "open boundaries",
         periodic[0] ? " a" : "", periodic[1] ? " b" : "", periodic[2] ? " c" : "");
  printf("Pairs   %" PRId64 " within %g angstrom; their distances sum to %.7g\n", pairs->count,
         cutoff, sum);
  printf("Limit   the output written at %.1f GB/s, the best rate of a fill of any size\n\n",
         demo->write_rate / 1e9);
  printf("%-10s %9s   %-6s %12s %14s %10s  %s\n", "operator", "output", "", "microseconds",
         "share of limit", "error", "against plain loops");
}

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) stop("usage: %s [FILE.xyz]", argv[0]);
  const Atoms atoms = argc == 2 ? read_xyz(argv[1]) : make_water_box(12);
  Demo demo = {.inputs = make_inputs(&atoms)};
  require(rdl_context_create(RDL_AUTO, -1, &demo.context));
  make_list(&demo);
  demo.write_rate = measure_write_rate(demo.context);
  describe(&demo, &atoms);

  bool passed = show_neighbors(&demo);
  for (size_t i = 0; i < sizeof operators / sizeof *operators; ++i) {
    passed = show(&demo, &operators[i]) && passed;
  }

  rdl_neighbors_destroy(demo.neighbors);
  rdl_buffer_destroy(demo.positions);
  rdl_buffer_destroy(demo.cell);
  rdl_context_destroy(demo.context);
  free(demo.inputs.pairs.row_starts);
  free(demo.inputs.pairs.columns);
  free(demo.inputs.pairs.distances);
  free(demo.inputs.positions);
  free(demo.inputs.x);
  free(atoms.positions);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
