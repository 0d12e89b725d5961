#pragma once

#include <asyncopt/journal_summary.hpp>
#include <asyncopt/journal_table.hpp>
#include <starling/detail/compiled.hpp>

#include <string>
#include <vector>

// What a journal shows of its run.
namespace starling::asyncopt {

/// The results as CSV: a row for each, and a column for each parameter, objective, constraint and extra.
template <starling::detail::lazy = void>
std::string csv_table(const journal_table& table);

/// For each parameter, its share of how the value varies over the ranges that were tried, alone or with others: its
/// total Sobol index under a Gaussian process of the results, scaled to a sum of 1. Of objectives, it is their mean.
/// Empty for fewer than 10 results, or more than 200 parameters.
template <starling::detail::lazy = void>
std::vector<double> parameter_importance(const journal_table& table);

/// An SVG picture of the best value against the evaluations.
template <starling::detail::lazy = void>
std::string convergence_svg(const journal_summary& summary);

/// One HTML page with no scripts and no links: the best, convergence, the front, each parameter against the value,
/// their importance, the failures and the workers' timeline.
template <starling::detail::lazy = void>
std::string html_report(const journal_summary& summary, const journal_table& table);

} // namespace starling::asyncopt

#ifndef STARLING_COMPILED
#include <asyncopt/detail/report/csv_table.hpp>
#include <asyncopt/detail/report/importance.hpp>
#include <asyncopt/detail/report/page.hpp>
#endif
