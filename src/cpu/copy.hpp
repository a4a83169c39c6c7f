#pragma once

#include "core/array.hpp"

namespace radialis::cpu {

// The arrays are coalesced, `to` leading.
void copy_strided(int32_t threads, const Array& from, rdl_update update, const Array& to);

}  // namespace radialis::cpu
