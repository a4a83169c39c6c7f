/* Runs the three operators on a structure, then times and checks them.
 *
 *   demo [FILE.xyz]      without a file, on a small box of water
 */
#include "demo.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

typedef struct {
  rdl_context* context;
  double write_rate;
  Inputs inputs;
} Demo;

/* The arguments of one operator, so that it can be called again and again. */
typedef struct {
  rdl_kernel* kernel;
  rdl_basis* basis;
  rdl_graph* graph;
  rdl_buffer* weights;
  rdl_buffer* input;
  rdl_buffer* output;
} Call;

static rdl_status covariance(const void* arguments) {
  const Call* call = arguments;
  return rdl_covariance(call->kernel, call->input, NULL, RDL_SET, call->output);
}

static rdl_status expand(const void* arguments) {
  const Call* call = arguments;
  return rdl_expand(call->basis, call->input, call->output, NULL);
}

static rdl_status aggregate(const void* arguments) {
  const Call* call = arguments;
  return rdl_aggregate(call->graph, RDL_SUM, call->weights, call->input, RDL_SET, call->output);
}

static Call prepare_covariance(rdl_context* context, const Inputs* inputs) {
  const double parameters[3] = {1.0 /* variance */, 0.0 /* noise */, lengthscale};
  Call call = {.input = new_buffer(context, RDL_F32, inputs->atoms, 3, inputs->positions),
               .output = new_buffer(context, RDL_F32, inputs->atoms, inputs->atoms, NULL)};
  require(rdl_kernel_create(context, RDL_SQUARED_EXPONENTIAL, parameters, 1, 3, &call.kernel));
  return call;
}

static Call prepare_expand(rdl_context* context, const Inputs* inputs) {
  const Pairs* pairs = &inputs->pairs;
  Call call = {.input = new_buffer(context, RDL_F32, pairs->count, 0, pairs->distances),
               .output = new_buffer(context, RDL_F32, pairs->count, BASIS_COUNT, NULL)};
  require(rdl_basis_create(context, RDL_GAUSSIAN, BASIS_COUNT, cutoff, &call.basis));
  return call;
}

static Call prepare_aggregate(rdl_context* context, const Inputs* inputs) {
  const Pairs* pairs = &inputs->pairs;
  Call call = {.weights = new_buffer(context, RDL_F32, pairs->count, 0, inputs->weights),
               .input = new_buffer(context, RDL_F32, inputs->atoms, WIDTH, inputs->x),
               .output = new_buffer(context, RDL_F32, inputs->atoms, WIDTH, NULL)};
  rdl_buffer* row_ptr = new_buffer(context, RDL_I64, inputs->atoms + 1, 0, pairs->row_ptr);
  rdl_buffer* col_idx = new_buffer(context, RDL_I64, pairs->count, 0, pairs->col_idx);
  require(rdl_graph_create(context, row_ptr, col_idx, inputs->atoms, 0, &call.graph));
  rdl_buffer_destroy(row_ptr); /* the graph has its own copy */
  rdl_buffer_destroy(col_idx);
  return call;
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
  Call (*prepare)(rdl_context*, const Inputs*);
  rdl_status (*run)(const void*);
  double (*error)(rdl_context*, const Inputs*, const rdl_buffer*);
  double promised_error;
} Operator;

static const Operator operators[] = {
    {"covariance", prepare_covariance, covariance, covariance_error, 2e-6},
    {"expand", prepare_expand, expand, expand_error, 1e-5},
    {"aggregate", prepare_aggregate, aggregate, aggregate_error, 4e-6},
};

/* Prints the operator's line of the table, and says whether it passed the check. */
static bool show(const Demo* demo, const Operator* op) {
  const Call call = op->prepare(demo->context, &demo->inputs);
  const double seconds = seconds_per_call(demo->context, op->run, &call);
  const double error = op->error(demo->context, &demo->inputs, call.output);
  const bool passed = error <= op->promised_error;

  int64_t bytes = buffer_bytes(call.input) + buffer_bytes(call.output);
  if (call.graph) bytes += 2 * buffer_bytes(call.weights); /* an index as large as each weight */
  int64_t shape[2] = {0};
  require(rdl_buffer_shape(call.output, shape));
  printf("%-10s %9" PRId64 " x %-6" PRId64 " %12.1f %13.0f%% %10.1e  %s\n", op->name, shape[0],
         shape[1], 1e6 * seconds, 100 * (double)bytes / demo->write_rate / seconds, error,
         passed ? "ok" : "FAILED");
  release(&call);
  return passed;
}

static Inputs make_inputs(const Atoms* atoms) {
  Inputs inputs = {.atoms = atoms->count, .pairs = find_pairs(atoms, cutoff)};
  inputs.positions = resize(NULL, 3 * atoms->count, sizeof(float));
  inputs.weights = resize(NULL, inputs.pairs.count, sizeof(float));
  inputs.x = resize(NULL, WIDTH * atoms->count, sizeof(float));
  uint64_t random = 1;
  for (int64_t i = 0; i < 3 * atoms->count; ++i) {
    inputs.positions[i] = (float)atoms->positions[i / 3][i % 3];
  }
  for (int64_t e = 0; e < inputs.pairs.count; ++e) {
    inputs.weights[e] = 1 / (1 + inputs.pairs.distances[e]);
  }
  for (int64_t i = 0; i < WIDTH * atoms->count; ++i) {
    inputs.x[i] = (float)(next_uniform(&random) - 0.5);
  }
  return inputs;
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
  printf("Limit   each input and output byte moved once at %.1f GB/s, the measured write rate\n\n",
         demo->write_rate / 1e9);
  printf("%-10s %9s   %-6s %12s %14s %10s  %s\n", "operator", "output", "", "microseconds",
         "share of limit", "error", "against plain loops");
}

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) stop("usage: %s [FILE.xyz]", argv[0]);
  const Atoms atoms = argc == 2 ? read_xyz(argv[1]) : make_water_box(12);
  Demo demo = {.inputs = make_inputs(&atoms)};
  require(rdl_context_create(RDL_AUTO, -1, &demo.context));
  demo.write_rate = measure_write_rate(demo.context);
  describe(&demo, &atoms);

  bool passed = true;
  for (size_t i = 0; i < sizeof operators / sizeof *operators; ++i) {
    passed = show(&demo, &operators[i]) && passed;
  }

  rdl_context_destroy(demo.context);
  free_pairs(&demo.inputs.pairs);
  free(demo.inputs.positions);
  free(demo.inputs.weights);
  free(demo.inputs.x);
  free(atoms.positions);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
