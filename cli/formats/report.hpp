#pragma once

#include <asyncopt/journal_summary.hpp>

#include <asyncopt/journal_table.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/spaces/box.hpp>

#include <Eigen/Core>

#include <string>

namespace starling::cli {

/// A result that has a best point, as aligned lines of name and value.
std::string text_report(const asyncopt::result<Eigen::VectorXd>& result, const asyncopt::box& space);

/// The same as one line of JSON.
std::string json_report(const asyncopt::result<Eigen::VectorXd>& result, const asyncopt::box& space);

std::string text_report(const asyncopt::journal_summary& summary);
std::string front_text(const asyncopt::journal_table& table);
std::string json_report(const asyncopt::journal_summary& summary);

} // namespace starling::cli
