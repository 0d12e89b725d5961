#include "commands/segment/agreement.hpp"

#include "formats/confusion.hpp"
#include "formats/text.hpp"

#include <graphml/scoring.hpp>
#include <starling/support/require.hpp>

#include <charconv>
#include <cstddef>
#include <map>
#include <vector>

namespace starling::cli {
namespace {

using Eigen::Index;
using support::concat;

/// Each found class stands in the column of the true one that it was matched with, and the others come before them.
std::string matrix_text(const graphml::agreement& scored, const legend& classes, bool matched) {
    std::map<int, int> columns; // map numbers, by the library's classes
    for (const graphml::class_agreement& one : scored.classes) columns[one.found_as] = one.label + 1;
    columns[graphml::unlabeled] = 0;
    confusion tally;
    for (const auto& [truth, found, count] : scored.confusion) {
        const int own = matched ? -(found + 1) : found + 1;
        tally[{truth + 1, columns.contains(found) ? columns.at(found) : own}] = static_cast<std::size_t>(count);
    }
    return confusion_text(tally, [&](int number) {
        if (number < 0) return concat("found ", -number);
        return number == 0 ? std::string("none") : classes.title_of(number);
    });
}

std::string right_of(Index right, Index size) {
    return share_text(static_cast<double>(right), static_cast<double>(size));
}

} // namespace

std::string agreement_text(const class_array& found, const label_map& truth, const class_array& given,
                           std::size_t without_data, const agreement_options& options) {
    std::vector<int> found_classes;
    std::vector<int> true_classes;
    truth.numbers.for_each([&](std::size_t point, int number) {
        if (given[point] != 0) return;
        found_classes.push_back(found[point] - 1);
        true_classes.push_back(number - 1);
    });
    const auto vector = [](const std::vector<int>& all) { return Eigen::VectorXi::Map(all.data(), std::ssize(all)); };
    const graphml::agreement scored =
        graphml::score(vector(found_classes), vector(true_classes), {options.match_classes});
    const std::string apart = without_data > 0 ? concat("without data, and not scored: ", without_data, "\n") : "";
    if (scored.size == 0)
        return "accuracy unknown: the truth has no point with data that the labels did not give\n" + apart;
    std::string text = concat("accuracy ", right_of(scored.right, scored.size), "\nkappa ",
                              support::to_text(scored.kappa, std::chars_format::fixed, 4), "\n");
    for (const graphml::class_agreement& one : scored.classes) {
        const bool matched = options.match_classes && one.found_as != graphml::unlabeled;
        text += concat("class ", truth.classes.title_of(one.label + 1), ": ", right_of(one.right, one.size),
                       matched ? concat(", found as ", one.found_as + 1) : "", "\n");
    }
    return text + apart + (options.with_confusion ? matrix_text(scored, truth.classes, options.match_classes) : "");
}

} // namespace starling::cli
