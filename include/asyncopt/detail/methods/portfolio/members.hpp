#pragma once

#include <asyncopt/detail/methods/portfolio/bayesian_member.hpp>
#include <asyncopt/detail/methods/portfolio/coordinate_member.hpp>
#include <asyncopt/detail/methods/portfolio/descent_member.hpp>
#include <asyncopt/detail/methods/portfolio/narrow_cma_member.hpp>
#include <asyncopt/detail/methods/portfolio/pareto_member.hpp>
#include <asyncopt/detail/methods/portfolio/shade_member.hpp>
#include <asyncopt/detail/methods/portfolio/wide_cma_member.hpp>

#include <tuple>

namespace starling::asyncopt::detail {

/// Each is a `portfolio_member`. The first opens the run, and ties go to the earlier.
using portfolio_members = std::tuple<descent_member, wide_cma_member, narrow_cma_member, shade_member,
                                     coordinate_member, pareto_member, bayesian_member>;

} // namespace starling::asyncopt::detail
