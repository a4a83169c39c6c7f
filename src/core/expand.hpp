#pragma once

#include <optional>

#include "core/array.hpp"

namespace radialis {

class Backend;

struct Basis {
  int64_t count;
  double cutoff;
};

// As a back end gets it. All three have any strides.
struct ExpandCall {
  Basis basis;
  Array distances;                   // (E)
  Array features;                    // (E, R)
  std::optional<Array> derivatives;  // (E, R)
};

// `distances` has any shape, and the outputs one more axis. `derivatives` may be null.
void expand(Backend& backend, const Basis& basis, const Array& distances, const Array& features,
            const Array* derivatives);

}  // namespace radialis
