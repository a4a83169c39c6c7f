// How a covariance call is cut into tasks. It depends on the shapes alone, never on the threads.
#pragma once

#include "cpu/jobs.hpp"
#include "cpu/simd/lengthwise_form.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

template <class T>
struct Blocking {
  bool uses_product;
  bool is_lengthwise;
  bool mirrors;     // Blocks are square, and those above the diagonal also give those below.
  bool is_flat;     // A block's rows follow each other without gaps, in the stage as in the output.
  int64_t batches;  // Of a task,
  int64_t height;   // and its rows
  int64_t width;    // and columns.
  int64_t stage_rows;
  int64_t stage_stride;
  double cycles;  // Of the whole call, roughly.

  explicit Blocking(const CovarianceJob<T>& job) {
    const int64_t rows = job.rows();
    const int64_t columns = job.columns();
    const int64_t dimensions = job.dimensions();
    is_lengthwise = smaller(rows, columns) <= larger(lanes<T> / 4, 1) &&
                    dimensions >= 2 * lanes<T> && dimensions <= most_lengthwise_dimensions<T> &&
                    job.x1.strides[2] == 1 && job.x2.strides[2] == 1;
    uses_product = job.family != plain_distance && !is_lengthwise &&
                   dimensions >= least_product_dimensions && rows >= least_product_rows &&
                   columns > lanes<T>;
    // The product form is centred on a block's columns, so it is not symmetric by itself.
    mirrors = uses_product && job.symmetric;
    width = block_width(rows, columns, dimensions);
    is_flat = !uses_product && width == columns && columns <= most_flat_columns &&
              job.k.strides[1] == columns;

    const auto row_cycles = static_cast<double>(ceil_div(width, lanes<T>) * (dimensions + 8));
    const double matrix_cycles =
        row_cycles * static_cast<double>((rows + tile_rows) * ceil_div(columns, width));
    cycles = matrix_cycles * static_cast<double>(job.batches());
    const double task_cycles =
        smaller(larger(cycles / wanted_tasks, least_task_cycles), most_task_cycles);
    batches = 1 + static_cast<int64_t>(task_cycles / matrix_cycles);
    height =
        mirrors ? width : round_up(1 + static_cast<int64_t>(task_cycles / row_cycles), tile_rows);
    if (batches > 1 && !mirrors) height = rows;

    // The spare vector keeps the rows of a stage out of each other's cache sets.
    stage_stride = is_flat ? columns : round_up(width, lanes<T>) + lanes<T>;
    stage_rows = round_up(mirrors   ? height
                          : is_flat ? smaller(flat_stage_elements / columns, rows)
                                    : 1,
                          tile_rows);
  }

 private:
  static constexpr int64_t least_product_dimensions = 24, least_product_rows = 48;
  static constexpr int64_t most_flat_columns = 256, flat_stage_elements = 8192 / sizeof(T);
  static constexpr int64_t most_panel_elements = 8192 * lanes<T>;  // Within the L2 cache.
  static constexpr int64_t most_stage_columns = 4096 / sizeof(T);  // Within the L1 cache.
  static constexpr int64_t most_mirrored_columns = 192;
  static constexpr double wanted_tasks = 128, least_task_cycles = 5e3, most_task_cycles = 1e6;

  int64_t block_width(int64_t rows, int64_t columns, int64_t dimensions) const {
    int64_t most = smaller(most_stage_columns, most_panel_elements / larger(dimensions, 1));
    // Every worker centres the columns that it meets, which takes enough rows to repay.
    if (uses_product) most = smaller(most, larger(rows / 4, mirrors ? 64 : 128));
    if (mirrors) most = smaller(most, most_mirrored_columns);
    most = larger(most - most % tile_columns<T>, tile_columns<T>);
    return smaller(round_up(ceil_div(columns, ceil_div(columns, most)), tile_columns<T>), columns);
  }
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
