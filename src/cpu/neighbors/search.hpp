#pragma once

#include "core/backend.hpp"
#include "cpu/levels.hpp"

namespace radialis::cpu {

// `threads` is the back end's setting, which may change between calls.
std::unique_ptr<NeighborSearch> make_search(Backend& backend, Level level, const int32_t& threads);

}  // namespace radialis::cpu
