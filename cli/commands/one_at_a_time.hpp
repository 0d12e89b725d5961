#pragma once

#include "commands/problem.hpp"

#include <chrono>
#include <optional>

namespace starling::cli {

/// A fitness whose calls wait their turn, in the order of their coming. `timeout` counts from that turn.
any_fitness one_at_a_time(any_fitness fitness, std::optional<std::chrono::duration<double>> timeout);

} // namespace starling::cli
