#pragma once

#include <starling/detail/compiled.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <stop_token>
#include <string_view>

// A public header holds what depends on the caller's types, and declares the `lazy` functions that do the work. It
// includes their definitions at its end, unless `starling::compiled` has them.
namespace starling::graphml::detail {

using namespace starling::detail;
using namespace starling::support;
using Eigen::Index;

/// Row numbers.
using row_list = Eigen::VectorXi;

/// What every pass over the points knows of the public call that it serves.
struct run_context {
    std::string_view call; ///< its name, for errors
    int threads = 1;       ///< at least 1
    std::stop_token stop = {};
};

} // namespace starling::graphml::detail
