#include "formats/tables/labels.hpp"

#include "formats/tables/csv.hpp"
#include "formats/text.hpp"

#include <starling/detail/say.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <map>
#include <string_view>
#include <type_traits>

namespace starling::cli {
namespace {

/// Sets the codes, and returns the distinct labels in their order.
template <std::invocable<std::size_t> Label>
auto encode(std::size_t rows, const Label& label_of, Eigen::VectorXi& codes) {
    using label = std::invoke_result_t<Label, std::size_t>;
    std::map<label, int> places;
    for (std::size_t row = 0; row < rows; ++row) places.try_emplace(label_of(row));
    std::vector<label> distinct;
    for (auto& [name, place] : places) {
        place = static_cast<int>(distinct.size());
        distinct.push_back(name);
    }
    codes.resize(static_cast<Eigen::Index>(rows));
    for (std::size_t row = 0; row < rows; ++row) codes[static_cast<Eigen::Index>(row)] = places[label_of(row)];
    return distinct;
}

} // namespace

labels read_labels(const table& t, std::size_t column) {
    bool numeric = true;
    for (std::size_t row = 0; t.is_text() && row < t.rows; ++row) {
        if (t.cell(row, column).empty()) t.file.fail(t.place(row, column), " is empty; drop that row or label it");
        const auto value = detail::parse_number<double>(t.cell(row, column));
        numeric = numeric && value && !(std::abs(*value) >= 0x1p53); // longer numbers would merge
    }
    labels found;
    if (t.is_text()) {
        const auto names =
            encode(t.rows, [&](std::size_t row) { return without_guard(t.cell(row, column)); }, found.codes);
        found.classes.assign(names.begin(), names.end());
    }
    if (!numeric) return found;

    labels numbers;
    const row_matrix<double> values = t.numbers<double>(std::array{column});
    numbers.values = encode(t.rows, [&](std::size_t row) { return values.data()[row] + 0.0; }, numbers.codes);
    if (numbers.values.size() < found.classes.size()) return found;
    for (const double value : numbers.values)
        numbers.classes.push_back(detail::to_text(value, std::chars_format::fixed));
    for (std::size_t row = 0; t.is_text() && row < t.rows; ++row) {
        numbers.classes[static_cast<std::size_t>(numbers.codes.data()[row])] = t.cell(row, column);
    }
    return numbers;
}

void note_lookalikes(const labels& a, const labels& b) {
    std::map<std::string, std::string_view> spellings;
    for (const labels* column : {&a, &b}) {
        if (!column->values.empty()) continue;
        for (const std::string_view name : column->classes) {
            const std::string plain = lower_case(name.substr(0, name.find_last_not_of('.') + 1));
            const std::string_view first = spellings.try_emplace(plain, name).first->second;
            if (first == name) continue;
            return detail::note(shown(first), " and ", shown(name), " count as two classes; if they are one, spell ",
                                "them alike");
        }
    }
}

bool same_class(const labels& a, int in_a, const labels& b, int in_b) {
    const auto i = static_cast<std::size_t>(in_a);
    const auto j = static_cast<std::size_t>(in_b);
    return a.values.empty() || b.values.empty() ? a.classes[i] == b.classes[j] : a.values[i] == b.values[j];
}

} // namespace starling::cli
