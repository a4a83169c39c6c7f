// One block of a covariance matrix: squared distances into the stage, then the family's formula
// on the way from the stage to the output.
#pragma once

#include "cpu/simd/workspace.hpp"
#include "cpu/simd/writer.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

template <class T, class Family>
class CovarianceBlock {
 public:
  RDL_INLINE CovarianceBlock(const CovarianceJob<T>& job, const Blocking<T>& blocking,
                             const Writer<T>& writer, Workspace<T>& space, int64_t batch,
                             int64_t left)
      : job_(job),
        blocking_(blocking),
        writer_(writer),
        space_(space),
        parameters_(Family::is_kernel ? job.parameters.template batch<T>(batch)
                                      : KernelParameters<T>{unit_parameters, true}),
        batch_(batch),
        left_(left),
        columns_(smaller(blocking.width, job.k.shape[2] - left)) {}

  RDL_INLINE void compute(int64_t top, int64_t bottom) const {
    if (blocking_.is_lengthwise) {
      return in_stages(top, bottom, [&](const DirectForm<T>& direct, int64_t /*first*/) {
        fill_stage_lengthwise(parameters_, direct.rows, points(job_.x2, left_, columns_),
                              job_.x2.shape[2], direct.stage);
      });
    }
    pack_columns();
    if (!blocking_.uses_product) {
      return in_stages(top, bottom,
                       [](const DirectForm<T>& direct, int64_t /*first*/) { direct.fill_stage(); });
    }
    if constexpr (Family::is_kernel) {
      ProductForm<T, Family> product(space_.centred, space_.strip);
      in_stages(top, bottom, [&](const DirectForm<T>& direct, int64_t first) {
        product.fill_stage(direct, points(job_.x1, first, job_.x1.shape[1] - first));
      });
    }
  }

 private:
  static constexpr T unit_parameters[] = {1, 0, 1};

  RDL_INLINE Points<T> points(const View<const T, 3>& set, int64_t first, int64_t count) const {
    // With no dimensions there may be no memory to point into.
    return set.shape[2] == 0
               ? Points<T>{set.data, count, 0, 0}
               : Points<T>{&set(batch_, first, 0), count, set.strides[1], set.strides[2]};
  }

  RDL_INLINE void pack_columns() const {
    const bool shared =
        job_.x2.strides[0] == 0 && (job_.parameters.batch_stride == 0 || !blocking_.uses_product);
    const int64_t batch = shared ? 0 : batch_;
    if (space_.packed_batch == batch && space_.packed_column == left_) return;
    space_.packed_batch = batch;
    space_.packed_column = left_;
    CentredColumns<T>& centred = space_.centred;
    space_.panels.columns = centred.panels.columns = round_up(columns_, lanes<T>);
    pack(points(job_.x2, left_, columns_), space_.panels);
    if (!blocking_.uses_product) return;
    centred.centring.choose(space_.panels, parameters_);
    centred.centring.move_panels(space_.panels, centred.panels, centred.norms);
  }

  template <class Fill>
  RDL_INLINE void in_stages(int64_t top, int64_t bottom, const Fill& fill) const {
    for (; top < bottom; top += blocking_.stage_rows) {
      const int64_t rows = smaller(blocking_.stage_rows, bottom - top);
      if (blocking_.is_flat) {
        writer_.prepare(&job_.k(batch_, top, left_), rows * columns_);
      } else {
        prepare_rows(top, rows, left_, columns_);
      }
      fill(DirectForm<T>{parameters_, points(job_.x1, top, rows), space_.panels, space_.stage},
           top);
      if (blocking_.mirrors) top == left_ ? symmetrise_stage() : write_mirrored(top, rows);
      write_with_noise(top, rows);
      if constexpr (!Family::is_kernel) rescue_distances(top, rows);
    }
  }

  RDL_INLINE void prepare_rows(int64_t top, int64_t rows, int64_t left, int64_t columns) const {
    for (int64_t row = top; row < top + rows; ++row)
      writer_.prepare(&job_.k(batch_, row, left), columns);
  }

  __attribute__((noinline)) void write_rows(const Stage<T> from, int64_t rows, int64_t columns,
                                            T* to) const {
    const Writer<T> writer = writer_;
    const T variance = parameters_.variance();
    const auto entries = [&](const T* squares) RDL_INLINE_LAMBDA {
      return math::entry<Family>(variance, load(squares));
    };
    if (job_.update != RDL_SET) {
      for (int64_t row = 0; row < rows; ++row) {
        for (int64_t i = 0; i < columns; i += lanes<T>)
          store(from.at(row, i), entries(from.at(row, i)));
      }
      return update_rows(from, rows, columns, to);
    }
    for (int64_t row = 0; row < rows; ++row) {
      const T* squares = from.at(row, 0);
      writer.write(to + row * job_.k.strides[1], columns,
                   [&](int64_t i) RDL_INLINE_LAMBDA { return entries(squares + i); });
    }
  }

  // A pass of its own, since the caller's data must keep its subnormal numbers.
  __attribute__((noinline)) void update_rows(const Stage<T> entries, int64_t rows, int64_t columns,
                                             T* to) const {
    const FlushToZero flush(false);
    const Writer<T> writer = writer_;
    for (int64_t row = 0; row < rows; ++row) {
      writer.write(to + row * job_.k.strides[1], columns,
                   [&](int64_t i) RDL_INLINE_LAMBDA { return load(entries.at(row, i)); });
    }
  }

  __attribute__((noinline)) void prepare_diagonal(int64_t top, int64_t first, int64_t end) const {
    const FlushToZero flush(false);  // The noise may be subnormal, like the caller's data.
    for (int64_t i = first; i < end; ++i) {
      const T zero_or_nan = *space_.stage.at(i - top, i - left_);
      space_.diagonal[i - first] =
          updated(job_.update, job_.k(batch_, i, i),
                  parameters_.variance() + parameters_.noise() + zero_or_nan);
    }
  }

  RDL_INLINE void write_with_noise(int64_t top, int64_t rows) const {
    const int64_t first = larger(top, left_);
    const bool noisy = job_.with_noise && parameters_.noise() != 0;
    const int64_t end = noisy ? smaller(top + rows, left_ + columns_) : first;
    if (first < end) prepare_diagonal(top, first, end);
    write_rows(space_.stage, blocking_.is_flat ? 1 : rows,
               blocking_.is_flat ? rows * columns_ : columns_, &job_.k(batch_, top, left_));
    for (int64_t i = first; i < end; ++i) job_.k(batch_, i, i) = space_.diagonal[i - first];
  }

  // Writes those entries again whose squares in the stage are out of range.
  void rescue_distances(int64_t top, int64_t rows) const {
    const int64_t length = blocking_.is_flat ? rows * columns_ : columns_;
    for (int64_t run = 0; run < (blocking_.is_flat ? 1 : rows); ++run) {
      const T* squares = space_.stage.at(run, 0);
      for (int64_t first = 0; first < length; first += lanes<T>) {
        if (in_all_lanes(!Family::is_out_of_range(load(squares + first)))) continue;
        for (int64_t i = first; i < smaller(first + lanes<T>, length); ++i) {
          if (!Family::is_out_of_range(squares[i])) continue;
          const int64_t row = top + run + i / columns_;
          const int64_t column = left_ + i % columns_;
          job_.k(batch_, row, column) = job_.rescued_distance(squares[i], batch_, row, column);
        }
      }
    }
  }

  void symmetrise_stage() const {
    const Stage<T> stage = space_.stage;
    for (int64_t i = 0; i < columns_; ++i) {
      for (int64_t j = 0; j < i; ++j) *stage.at(i, j) = *stage.at(j, i);
      *stage.at(i, i) *= 0;  // A point that is not finite keeps its NaN.
    }
  }

  void write_mirrored(int64_t top, int64_t rows) const {
    const Stage<T> from = space_.stage;
    const Stage<T> to = space_.transposed;
    for (int64_t column = 0; column < columns_; column += lanes<T>) {
      const int64_t count = smaller(columns_ - column, lanes<T>);
      prepare_rows(left_ + column, count, top, rows);
      for (int64_t row = 0; row < rows; row += lanes<T>) {
        transpose<T>([&](int i) RDL_INLINE_LAMBDA { return load(from.at(row + i, column)); },
                     [&](int i, Vector<T> squares)
                         RDL_INLINE_LAMBDA { store(to.at(i, row), squares); });
      }
      write_rows(to, count, rows, &job_.k(batch_, left_ + column, top));
    }
  }

  const CovarianceJob<T>& job_;
  const Blocking<T>& blocking_;
  const Writer<T>& writer_;
  Workspace<T>& space_;
  const KernelParameters<T> parameters_;
  const int64_t batch_;
  const int64_t left_;
  const int64_t columns_;
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
