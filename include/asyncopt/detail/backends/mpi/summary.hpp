#pragma once

#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <starling/support/text.hpp>

#include <string>
#include <string_view>

namespace starling::asyncopt::detail {

/// Calls `visit` on each number of a result.
template <class Result, class Visit>
void for_each_number(Result& r, const Visit& visit) {
    const auto each = [&](auto&... numbers) { (visit(numbers), ...); };
    each(r.value, r.violation, r.samples, r.evaluations, r.failures, r.seconds, r.resumed, r.audit.checks,
         r.audit.confirmed, r.audit.wrong, r.audit.undecided, r.audit.pending, r.audit.shut_out, r.jitter, r.excused);
}

/// A result as text, without its history.
template <search_space Space>
std::string write_summary(const Space& space, const result<typename Space::genome_type>& found) {
    using support::concat;
    std::string text = concat(static_cast<int>(found.reason), " ", int{found.confirmed}, " ", int{found.noisy}, " ");
    for_each_number(found, [&](auto number) { text += concat(number, " "); });
    return concat(text, text_cell(found.first_failure), ",",
                  found.samples > 0 ? std::string(space.write(found.x)) : "");
}

template <search_space Space>
result<typename Space::genome_type> read_summary(const Space& space, std::string_view text) {
    result<typename Space::genome_type> found;
    found.reason = static_cast<stop_reason>(take_number<int>(text));
    found.confirmed = take_number<int>(text) != 0;
    found.noisy = take_number<int>(text) != 0;
    for_each_number(found, [&]<class T>(T& number) { number = take_number<T>(text); });
    found.first_failure = read_text_cell(take_cell(text));
    if (found.samples > 0) found.x = space.read(text);
    return found;
}

} // namespace starling::asyncopt::detail
