#include <numeric>

#include "support/array.hpp"
#include "support/compare.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("buffer");

namespace {

Tensor counting(const Shape& shape, Layout layout) {
  Tensor tensor = filled(shape, 0, layout);
  std::iota(tensor.values.begin(), tensor.values.end(), 1);
  return tensor;
}

Shape strides_of(const Buffer& buffer) {
  Shape strides = shape_of(buffer);
  REQUIRE_OK(rdl_buffer_strides(buffer.get(), strides.data()));
  return strides;
}

void check_transfers(const Target& target, rdl_dtype dtype, const Tensor& tensor) {
  INFO("dtype ", dtype, ", ", describe(tensor));
  const Array array = Array::indices(target, dtype, filled(tensor.shape, 0, tensor.layout));
  upload(array.buffer(), tensor.values);
  CHECK(array.read() == tensor.values);
  CHECK(download(array.buffer()) == tensor.values);
  REQUIRE_OK(rdl_buffer_fill(array.get(), -3));
  CHECK(array.read() == Values(tensor.values.size(), -3));
}

}  // namespace

BACKEND_CASE("a buffer reports what it was made with") {
  const Buffer owned = make_buffer(target, target.real, {2, 3, 4});
  rdl_dtype dtype = 0;
  void* data = nullptr;
  REQUIRE_OK(rdl_buffer_dtype(owned.get(), &dtype));
  REQUIRE_OK(rdl_buffer_data(owned.get(), &data));
  CHECK(dtype == target.real);
  CHECK(shape_of(owned) == Shape{2, 3, 4});
  CHECK(strides_of(owned) == Shape{12, 4, 1});

  const Buffer view = wrap(target, dtype, data, {4, 3}, {1, 5});
  void* view_data = nullptr;
  REQUIRE_OK(rdl_buffer_data(view.get(), &view_data));
  CHECK(view_data == data);
  CHECK(strides_of(view) == Shape{1, 5});
  CHECK(strides_of(wrap(target, dtype, data, {4, 3})) == Shape{3, 1});
}

BACKEND_CASE("upload, download and fill follow every layout and rank") {
  for (const Layout layout : output_layouts()) {
    for (const Shape& shape : {Shape{}, {7}, {33, 70}, {3, 0}, {2, 3, 1, 2, 3, 2, 2, 5}}) {
      check_transfers(target, target.real, counting(shape, layout));
    }
    check_transfers(target, target.is_f32() ? RDL_I32 : RDL_I64, counting({3, 4, 5}, layout));
  }
  check_transfers(target, target.real, counting({701, 1003}, Layout::kPaddedColumnMajor));
}

BACKEND_CASE("a download repeats the elements of an axis of stride 0") {
  const Buffer row = make_buffer(target, target.real, {2});
  upload(row, {1, 2});
  CHECK(download(window(target, row, 0, {2, 2}, {0, 1})) == Values{1, 2, 1, 2});
  CHECK(download(window(target, row, 0, {2, 2}, {1, 0})) == Values{1, 1, 2, 2});
}

BACKEND_CASE("an empty array needs no memory") {
  const Buffer empty = wrap(target, target.real, nullptr, {4, 0});
  CHECK(rdl_buffer_upload(empty.get(), nullptr, 0) == RDL_OK);
  CHECK(rdl_buffer_download(empty.get(), nullptr, 0) == RDL_OK);
}

BACKEND_CASE_F32("fill takes the values that the dtype holds, and no others") {
  struct Range {
    rdl_dtype dtype;
    Values held;
    Values refused;
  };
  for (const Range& range : {Range{RDL_F32, {kNaN, -kInf, -0.0, 0x1p127}, {1e39}},
                             {RDL_F64, {kNaN, kInf, 0.1, 1e308}, {}},
                             {RDL_I32, {-0x1p31, 0x1p31 - 1}, {0.5, 0x1p31, kNaN}},
                             {RDL_I64, {-0x1p63, 0x1p62}, {0.5, 0x1p63, kInf}}}) {
    const Buffer buffer = make_buffer(target, range.dtype, {3});
    for (const double value : range.held) {
      REQUIRE_OK(rdl_buffer_fill(buffer.get(), value));
      for (const double bad : range.refused) {
        CHECK_REFUSED("value", rdl_buffer_fill(buffer.get(), bad));
      }
      CHECK(same_bits(download(buffer), Values(3, value)));
    }
  }
}

BACKEND_CASE_F32("creation and wrapping refuse bad arguments") {
  rdl_context* context = target.context();
  const Buffer memory = make_buffer(target, RDL_F32, {16});
  void* data = nullptr;
  REQUIRE_OK(rdl_buffer_data(memory.get(), &data));
  void* unaligned = static_cast<char*>(data) + 2;
  const Shape twos(RDL_MAX_RANK + 1, 2);
  const Shape vast(2, std::numeric_limits<int64_t>::max() / 2);
  const Shape negative = {2, -1};
  rdl_buffer* made = nullptr;

  CHECK_REFUSED("context", rdl_buffer_create(nullptr, RDL_F32, 1, twos.data(), &made));
  CHECK_REFUSED("dtype", rdl_buffer_create(context, 0, 1, twos.data(), &made));
  CHECK_REFUSED("rank", rdl_buffer_create(context, RDL_F32, -1, twos.data(), &made));
  CHECK_REFUSED("rank", rdl_buffer_create(context, RDL_F32, RDL_MAX_RANK + 1, twos.data(), &made));
  CHECK_REFUSED("out", rdl_buffer_create(context, RDL_F32, 1, twos.data(), nullptr));
  for (const int64_t* shape : std::vector<const int64_t*>{nullptr, negative.data(), vast.data()}) {
    CHECK_REFUSED("shape", rdl_buffer_create(context, RDL_F32, 2, shape, &made));
    CHECK_REFUSED("shape", rdl_buffer_wrap(context, RDL_F32, 2, shape, nullptr, data, &made));
  }
  for (void* bad : std::vector<void*>{nullptr, unaligned}) {
    CHECK_REFUSED("data", rdl_buffer_wrap(context, RDL_F32, 1, twos.data(), nullptr, bad, &made));
  }
  CHECK_REFUSED("strides",
                rdl_buffer_wrap(context, RDL_F32, 2, twos.data(), vast.data(), data, &made));
  CHECK(made == nullptr);
}

BACKEND_CASE_F32("transfers and getters refuse bad arguments") {
  const Array array = Array::output(target, vector_of({1, 2}));
  std::vector<float> host(3, 9);
  int32_t rank = 0;
  CHECK_REFUSED("bytes", rdl_buffer_upload(array.get(), host.data(), 4));
  CHECK_REFUSED("bytes", rdl_buffer_download(array.get(), host.data(), 12));
  CHECK_REFUSED("host", rdl_buffer_upload(array.get(), nullptr, 8));
  CHECK_REFUSED("host", rdl_buffer_download(array.get(), nullptr, 8));
  CHECK_REFUSED("buffer", rdl_buffer_upload(nullptr, host.data(), 8));
  CHECK_REFUSED("buffer", rdl_buffer_fill(nullptr, 0));
  CHECK_REFUSED("buffer", rdl_buffer_rank(nullptr, &rank));
  CHECK_REFUSED("out", rdl_buffer_shape(array.get(), nullptr));
  CHECK(array.untouched());
  CHECK(host == std::vector<float>(3, 9));
}

BACKEND_CASE_F32("running out of memory is a status, and the context still works") {
  const int64_t elements = int64_t{1} << 47;
  rdl_buffer* made = nullptr;
  CHECK(rdl_buffer_create(target.context(), RDL_F64, 1, &elements, &made) == RDL_OUT_OF_MEMORY);
  CHECK(made == nullptr);
  check_transfers(target, target.real, counting({5}, Layout::kReversed));
}

TEST_SUITE_END();
