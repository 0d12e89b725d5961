#include "formats/tables/labels.hpp"

#include "formats/tables/csv.hpp"
#include "formats/tables/encoding.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace starling::cli {
namespace {

/// Sets the codes, and returns the distinct labels in their order. A row has no label where `label_of` gives nothing.
template <std::invocable<std::size_t> Label>
auto encode(std::size_t rows, const Label& label_of, Eigen::VectorXi& codes) {
    using label = typename std::invoke_result_t<Label, std::size_t>::value_type;
    std::map<label, int> arrivals;
    codes.resize(static_cast<Eigen::Index>(rows));
    for (std::size_t row = 0; row < rows; ++row) {
        const auto name = label_of(row);
        codes.data()[row] =
            name ? arrivals.try_emplace(*name, static_cast<int>(arrivals.size())).first->second : no_class;
    }
    std::vector<label> distinct;
    std::vector<int> places(arrivals.size());
    for (const auto& [name, arrival] : arrivals) {
        places[static_cast<std::size_t>(arrival)] = static_cast<int>(distinct.size());
        distinct.push_back(name);
    }
    for (int& code : std::span(codes.data(), rows))
        code = code == no_class ? code : places[static_cast<std::size_t>(code)];
    return distinct;
}

bool is_whole_class(double value) {
    return value == std::trunc(value) && std::abs(value) < 0x1p53;
}

std::string class_name(double value) {
    return support::to_text(value + 0.0, std::chars_format::fixed);
}

/// What tells a class from the others. 1.0 and 1e+00 are 1, but 01 is not, nor is a code such as 1E5.
std::string class_key(std::string_view name, std::optional<double> value) {
    const bool is_real =
        name.find_first_of(".,") != std::string_view::npos || name.find("e+") != std::string_view::npos;
    return value && is_real && is_whole_class(*value) ? class_name(*value) : std::string(name);
}

labels stored_labels(const table& t, std::size_t column) {
    labels found;
    const row_matrix<double> values = t.numbers<double>(std::array{column}, /*gaps=*/true);
    const auto label_of = [&](std::size_t row) {
        return std::isfinite(values.data()[row]) ? std::optional(values.data()[row] + 0.0) : std::nullopt;
    };
    found.values = encode(t.rows, label_of, found.codes);
    for (const double value : found.values) found.classes.push_back(class_name(value));
    return found;
}

/// One way in which a column spells a class.
struct class_spelling {
    std::string_view text;
    std::size_t row = 0; ///< the first that has it
    std::optional<double> value;
    bool is_missing = false;
};

/// Sets `codes` to each row's place among them. In quotes, NA is a word, and so is a spelling of its own.
std::vector<class_spelling> find_spellings(const table& t, std::size_t column, Eigen::VectorXi& codes) {
    const auto spelling_of = [&](std::size_t row) {
        const std::string_view cell = t.cell(row, column);
        const bool missing =
            spells_missing_text(cell) && (cell.empty() || !t.cells.is_quoted(row * t.columns + column));
        return std::optional(std::pair(without_guard(cell), missing));
    };
    std::vector<class_spelling> spellings;
    for (const auto& [text, missing] : encode(t.rows, spelling_of, codes))
        spellings.push_back({text, t.rows, {}, missing});
    for (std::size_t row = 0; row < t.rows; ++row) {
        class_spelling& s = spellings[static_cast<std::size_t>(codes.data()[row])];
        if (s.row <= row) continue;
        s.row = row;
        if (!is_utf8(s.text)) {
            t.file.fail(t.place(s.row, column), ": ", shown_cell(s.text),
                        " is not UTF-8; save the file as UTF-8 (in Excel, ",
                        "as 'CSV UTF-8'), or convert it with a command such as iconv -f cp1252 -t utf-8");
        }
        s.value = t.number(s.row, column);
        // Longer numbers would merge, and a fraction with a comma, printed as a number, would be two fields.
        if (s.value && !is_whole_class(*s.value) &&
            (std::abs(*s.value) >= 0x1p53 || !support::parse_number<double>(s.text)))
            s.value.reset();
    }
    return spellings;
}

/// Among numbers, whatever stands for a missing number is a missing class. Returns whether the classes are numbers.
bool settle_missing(const table& t, std::size_t column, std::vector<class_spelling>& spellings) {
    const bool numeric =
        std::ranges::any_of(spellings, [](const auto& s) { return s.value.has_value(); }) &&
        std::ranges::all_of(spellings, [](const auto& s) { return s.value || spells_missing(s.text); });
    for (class_spelling& s : spellings) s.is_missing = numeric ? !s.value : s.is_missing;
    const auto word = std::ranges::find_if(spellings, [](const auto& s) { return s.is_missing && !s.text.empty(); });
    if (!numeric && word != spellings.end() && !std::ranges::all_of(spellings, &class_spelling::is_missing)) {
        support::note(t.file.name(), ": ", t.place(word->row, column), ": ", shown(word->text),
                      " is taken as a missing class; if it is a class, put it in double quotes");
    }
    return numeric;
}

} // namespace

labels read_labels(const table& t, std::size_t column) {
    if (!t.is_text()) return stored_labels(t, column);
    labels found;
    std::vector<class_spelling> spellings = find_spellings(t, column, found.codes);
    const bool numeric = settle_missing(t, column, spellings);

    Eigen::VectorXi places; // of each spelling among the classes
    const auto key_of = [&](std::size_t i) {
        const class_spelling& s = spellings[i];
        return s.is_missing ? std::nullopt : std::optional(class_key(s.text, s.value));
    };
    found.classes.resize(encode(spellings.size(), key_of, places).size());
    if (numeric) {
        Eigen::VectorXi by_value;
        auto values = encode(spellings.size(), [&](std::size_t i) { return spellings[i].value; }, by_value);
        if (values.size() == found.classes.size()) {
            found.values = std::move(values);
            places = by_value;
        }
    }
    for (std::size_t i = 0; i < spellings.size(); ++i) {
        const class_spelling& s = spellings[i];
        if (s.is_missing) continue;
        const std::string text =
            s.value && !support::parse_number<double>(s.text) ? class_name(*s.value) : std::string(s.text);
        std::string& name = found.classes[static_cast<std::size_t>(places.data()[i])];
        if (name.empty() || text.size() < name.size()) name = text;
    }
    for (int& code : std::span(found.codes.data(), t.rows)) code = places[code];
    return found;
}

void note_lookalikes(const labels& a, const labels& b) {
    std::map<std::string, std::string_view> spellings;
    for (const labels* column : {&a, &b}) {
        if (!column->values.empty()) continue;
        for (const std::string_view name : column->classes) {
            const std::string plain = lower_case(name.substr(0, name.find_last_not_of('.') + 1));
            const std::string_view first = spellings.try_emplace(plain, name).first->second;
            if (first == name) continue;
            return support::note(shown(first), " and ", shown(name), " count as two classes; if they are one, spell ",
                                 "them alike");
        }
    }
}

bool same_class(const labels& a, int in_a, const labels& b, int in_b) {
    if (in_a == no_class || in_b == no_class) return false;
    const auto i = static_cast<std::size_t>(in_a);
    const auto j = static_cast<std::size_t>(in_b);
    if (!a.values.empty() && !b.values.empty()) return a.values[i] == b.values[j];
    const auto key = [](const std::string& name) { return class_key(name, support::parse_number<double>(name)); };
    return a.classes[i] == b.classes[j] || key(a.classes[i]) == key(b.classes[j]);
}

} // namespace starling::cli
