#pragma once

#include <optional>
#include <string_view>
#include <vector>

// How a table spells its numbers, and its missing values.
namespace starling::cli {

struct table;

struct number_notation {
    char decimal_mark = '.'; ///< '.' or ',', or 0 if the file does not show which
    bool grouped = false;    ///< whether the other mark is known to separate thousands, as it may in 1,234
};

/// The number that a cell spells. Nothing for 1,234 or 1.234 if the notation does not settle what that means.
std::optional<double> number_in(std::string_view cell, number_notation notation);

/// With either decimal mark. NaN is a missing value, and no number.
bool spells_number(std::string_view cell);

/// Whether it is two different numbers by the two decimal marks, as 1,234 is.
bool has_two_readings(std::string_view cell);

/// Whether it stands for a missing number: it is empty, or NA, NaN, null, None or the like, in any case.
bool spells_missing(std::string_view cell);

/// The same among text, where the case counts and None is a word like any other.
bool spells_missing_text(std::string_view cell);

/// That of each column, by its own cells or failing that by the other columns'. Empty if all have plain points.
std::vector<number_notation> find_notations(const table& t, char separator);

} // namespace starling::cli
