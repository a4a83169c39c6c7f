// One call for each main path of each operator, for the promises that hold for all of them.
#pragma once

#include "support/call.hpp"

// Each call is made in a fresh context like `target`'s, and has not run yet.
void for_assorted_calls(const Target& target,
                        const std::function<void(const Target&, const Call&)>& action);
