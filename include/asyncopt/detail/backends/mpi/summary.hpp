#pragma once

#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/fit_statistics.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Calls `visit` on each number or text of a solution but its point. A list comes after its length, by which `visit`
/// may resize it.
template <class Solution, class Visit>
void for_each_field(Solution& s, const Visit& visit) {
    visit(s.value, s.violation, s.samples);
    for (auto* const list : {&s.constraints, &s.equalities, &s.residuals, &s.objectives}) {
        std::size_t size = list->size();
        visit(size);
        list->resize(size);
        for (double& number : *list) visit(number);
    }
    std::vector<std::pair<std::string, double>> extras(s.extras.begin(), s.extras.end());
    std::size_t size = extras.size();
    visit(size);
    extras.resize(size);
    for (auto& [name, number] : extras) visit(name, number);
    s.extras = {extras.begin(), extras.end()};
}

template <class Visit>
void for_each_field(fit_statistics& fit, const Visit& visit) {
    Eigen::Index size = fit.standard_errors.size();
    std::size_t undetermined = fit.undetermined.size();
    visit(size, undetermined, fit.degrees_of_freedom, fit.converged);
    fit.standard_errors.conservativeResize(size);
    fit.correlations.conservativeResize(size, size);
    fit.undetermined.resize(undetermined);
    for (double& number : fit.standard_errors) visit(number);
    for (double& number : std::span(fit.correlations.data(), static_cast<std::size_t>(size * size))) visit(number);
    for (std::string& name : fit.undetermined) visit(name);
}

/// The same for a result without its history. `visit_point` gets each point.
template <std::semiregular Genome, class Visit, class VisitPoint>
void for_each_field(result<Genome>& r, const Visit& visit, const VisitPoint& visit_point) {
    int reason = static_cast<int>(r.reason);
    bool fitted = r.fit.has_value();
    std::size_t front = r.front.size();
    visit(reason, fitted, front, r.confirmed, r.noisy, r.evaluations, r.failures, r.first_failure, r.seconds, r.resumed,
          r.audit.checks, r.audit.confirmed, r.audit.wrong, r.audit.undecided, r.audit.pending, r.audit.shut_out,
          r.jitter, r.excused, r.taken_up, r.left_out);
    r.reason = static_cast<stop_reason>(reason);
    if (fitted) for_each_field(r.fit ? *r.fit : r.fit.emplace(), visit);
    r.front.resize(front);
    for (std::size_t i = 0; i <= front; ++i) {
        solution<Genome>& one = i < front ? r.front[i] : r;
        for_each_field(one, visit);
        if (one.samples > 0) visit_point(one.x);
    }
}

/// A result as cells of text, without its history.
template <search_space Space>
std::string write_summary(const Space& space, result<typename Space::genome_type> found) {
    std::string text;
    const auto write = [&]<class T>(const T& field) {
        if constexpr (std::same_as<T, std::string>) {
            text += text_cell(field) + ",";
        } else {
            text += support::concat(+field, ",");
        }
    };
    for_each_field(
        found, [&](const auto&... fields) { (write(fields), ...); },
        [&](const auto& x) { write(std::string(space.write(x))); });
    return text;
}

template <search_space Space>
result<typename Space::genome_type> read_summary(const Space& space, std::string_view text) {
    result<typename Space::genome_type> found;
    const auto read = [&]<class T>(T& field) {
        if constexpr (std::same_as<T, std::string>) {
            field = read_text_cell(take_cell(text));
        } else {
            field = static_cast<T>(read_number_cell<decltype(+field)>(take_cell(text)));
        }
    };
    for_each_field(
        found, [&](auto&... fields) { (read(fields), ...); },
        [&](auto& x) { x = space.read(read_text_cell(take_cell(text))); });
    if (found.samples > 0) found.at_bounds = at_bounds(space, found.x);
    return found;
}

} // namespace starling::asyncopt::detail
