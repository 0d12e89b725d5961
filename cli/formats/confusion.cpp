#include "formats/confusion.hpp"

#include "formats/tables/csv.hpp"

#include <starling/support/require.hpp>

#include <set>

namespace starling::cli {

void require_confusion_size(std::size_t classes) {
    support::require(classes <= 1000, "--confusion: there are ", classes, " classes; the limit is 1000");
}

std::string confusion_text(const confusion& tally, const std::function<std::string(int)>& label_of) {
    std::set<int> rows;
    std::set<int> columns;
    for (const auto& [pair, count] : tally) {
        rows.insert(pair.first);
        columns.insert({pair.first, pair.second});
    }
    std::string text = "true\\found";
    for (const int column : columns) text += "," + class_field(label_of(column));
    for (const int row : rows) {
        text += "\n" + class_field(label_of(row));
        for (const int column : columns)
            text += support::concat(",", tally.contains({row, column}) ? tally.at({row, column}) : 0);
    }
    return text + "\n";
}

std::string class_field(const std::string& label) {
    return support::parse_number<double>(label) ? label : csv_field(label);
}

} // namespace starling::cli
