// Expansion: the envelope once for each distance, then the functions along the output's memory.
#include "cpu/levels.hpp"
#include "cpu/simd/writer.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {
namespace {

constexpr int64_t most_rows = 1024;  // Of one task.
constexpr int64_t elements_per_task = 16384;
// With more functions, the last vector of a row wastes too little to be worth filling.
constexpr int64_t most_flat_functions = 512;
constexpr double cycles_per_vector = 8;

template <class T>
using Site = math::RadialSite<Vector<T>>;

// The sites of one task's distances.
template <class T>
class Sites {
 public:
  Sites(const ExpandJob<T>& job, int64_t first, int64_t rows) {
    const int64_t padded = round_up(rows, lanes<T>);
    if (job.distances.strides[0] == 1) {
      memcpy(distance_, &job.distances(first), rows * sizeof(T));
    } else {
      for (int64_t row = 0; row < rows; ++row) distance_[row] = job.distances(first + row);
    }
    store(distance_ + rows, Vector<T>{});
    const math::GaussianBasis<T> basis = job.basis;
    for (int64_t row = 0; row < padded; row += lanes<T>)
      keep(row, basis.site(load(distance_ + row)));
    keep(padded, Site<T>{});
  }

  // Puts a site together with `pick(array)`.
  template <class Pick>
  RDL_INLINE Site<T> picked(const Pick& pick) const {
    return {pick(distance_), pick(envelope_), pick(slope_)};
  }

 private:
  RDL_INLINE void keep(int64_t row, const Site<T>& site) {
    store(distance_ + row, site.distance);
    store(envelope_ + row, site.envelope);
    store(slope_ + row, site.envelope_slope);
  }

  alignas(line_bytes) T distance_[most_rows + lanes<T>];
  alignas(line_bytes) T envelope_[most_rows + lanes<T>];
  alignas(line_bytes) T slope_[most_rows + lanes<T>];
};

// For element i of an array in C order, its function and its row: up to a vector past one row.
template <class T>
struct Pattern {
  explicit Pattern(int64_t count) {
    LaneIndex<T> row = 0;
    for (int64_t i = 0, index = 0; i < smaller(count, most_flat_functions) + lanes<T>; ++i) {
      functions[i] = static_cast<T>(index);
      rows[i] = row;
      if (++index == count) index = 0, ++row;
    }
  }

  T functions[most_flat_functions + lanes<T>];
  LaneIndex<T> rows[most_flat_functions + lanes<T>];
};

// Writes `formula(site, function)` to some rows of one output.
template <class T, class Formula>
struct RowsWriter {
  const Writer<T> writer;
  const Pattern<T>& pattern;
  const Sites<T>& sites;
  const Formula formula;
  const int64_t rows;
  const int64_t count;

  // As one run, so that no lane is idle whatever the count.
  RDL_INLINE void flat(T* to) const {
    const int64_t reciprocal = (int64_t{1} << 32) / count + 1;  // Exact within a task.
    writer.write(to, rows * count, [&](int64_t i) RDL_INLINE_LAMBDA {
      const int64_t row = i * reciprocal >> 32;
      const int64_t function = i - row * count;
      const auto later = load(pattern.rows + function);
      return formula(sites.picked([&](const T* of) { return look_up(of + row, later); }),
                     load(pattern.functions + function));
    });
  }

  RDL_INLINE void by_column(T* to, int64_t stride) const {
    for (int64_t function = 0; function < count; ++function) {
      if (function + 1 < count) writer.prepare(to + (function + 1) * stride, rows);
      writer.write(to + function * stride, rows, [&](int64_t row) RDL_INLINE_LAMBDA {
        return formula(sites.picked([&](const T* of) { return load(of + row); }),
                       broadcast(static_cast<T>(function)));
      });
    }
  }

  RDL_INLINE void by_row(T* to, int64_t stride, int64_t step) const {
    const Vector<T> first_functions = load(pattern.functions);
    for (int64_t row = 0; row < rows; ++row) {
      const Site<T> site = sites.picked([&](const T* of) { return broadcast(of[row]); });
      const auto values = [&](int64_t function) RDL_INLINE_LAMBDA {
        return formula(site, first_functions + static_cast<T>(function));
      };
      if (step == 1) {
        if (row + 4 < rows) writer.prepare(to + (row + 4) * stride, count);
        writer.write(to + row * stride, count, values);
        continue;
      }
      for (int64_t function = 0; function < count; function += lanes<T>) {
        const Vector<T> value = values(function);
        for (int64_t lane = 0; lane < smaller(count - function, lanes<T>); ++lane) {
          to[row * stride + (function + lane) * step] = value[lane];
        }
      }
    }
  }

  RDL_INLINE void write(const View<T, 2>& out, int64_t first) const {
    T* to = &out(first, 0);
    if (out.strides[0] == 1 && out.shape[0] > 1) return by_column(to, out.strides[1]);
    if (out.strides[0] == count && out.strides[1] == 1 && count <= most_flat_functions) {
      return flat(to);
    }
    by_row(to, out.strides[0], out.strides[1]);
  }
};

template <class T>
void expand(const ExpandJob<T>& job, const Resources& resources) {
  const int64_t distances = job.features.shape[0];
  const int64_t count = job.features.shape[1];
  const int64_t elements = distances * count * (job.derivatives != nullptr ? 2 : 1);
  const Writer<T> writer(RDL_SET, elements);
  const Pattern<T> pattern(count);
  // Columns are written in long runs, however many there are.
  const int64_t wanted =
      job.features.strides[0] == 1 ? most_rows : ceil_div(elements_per_task, count);
  const int64_t height =
      smaller(wanted > lanes<T> ? round_up(wanted, lanes<T>) : wanted, most_rows);

  const Team team(resources.threads, ceil_div(distances, height),
                  static_cast<double>(elements) * cycles_per_vector / lanes<T>);
  team.run([&](int64_t task, int /*worker*/) {
    const FlushToZero flush(true);
    const int64_t first = task * height;
    const int64_t rows = smaller(height, distances - first);
    const Sites<T> sites(job, first, rows);
    const auto write = [&](const View<T, 2>& out, auto formula) {
      RowsWriter<T, decltype(formula)>{writer, pattern, sites, formula, rows, count}.write(out,
                                                                                           first);
    };
    write(job.features, [basis = job.basis](const Site<T>& site, Vector<T> function)
                            RDL_INLINE_LAMBDA { return basis.value(site, function); });
    if (job.derivatives != nullptr) {
      write(*job.derivatives, [basis = job.basis](const Site<T>& site, Vector<T> function)
                                  RDL_INLINE_LAMBDA { return basis.derivative(site, function); });
    }
    writer.finish();
  });
}

}  // namespace
}  // namespace radialis::cpu::RADIALIS_LEVEL

RDL_DEFINE_RUN(ExpandJob, expand)
