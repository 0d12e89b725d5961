#pragma once

#include <pagmo/algorithm.hpp>

#include <string>

namespace bench {

/// "cmaes", "de", "de1220", "sade" or "pso", with pagmo's default settings but no early stop.
pagmo::algorithm make_algorithm(const std::string& name, unsigned generations, unsigned seed);

} // namespace bench
