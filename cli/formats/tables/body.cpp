#include "formats/tables/body.hpp"

#include <algorithm>
#include <map>

namespace starling::cli {
namespace {

struct weighted_row {
    std::size_t row;
    std::size_t numbers;
};

/// The last 100 records that have numbers, or fewer if they are very wide.
std::vector<weighted_row> last_rows_with_numbers(const csv_records& records) {
    std::vector<weighted_row> sample;
    std::size_t cells = 0;
    for (std::size_t row = records.size(); row-- > 0 && sample.size() < (cells < 100'000 ? 100 : 5);) {
        std::size_t numbers = 0;
        for (std::size_t i = 0; i < records.width(row); ++i) numbers += spells_number(records.cell(row, i)) ? 1U : 0U;
        if (numbers == 0) continue;
        sample.push_back({row, numbers});
        cells += records.width(row);
    }
    return sample;
}

/// Rows count by the square of their numbers, so that a few rows of data outweigh many of metadata. A tie goes to the
/// first row.
std::size_t commonest_width(const csv_records& records, std::vector<weighted_row> sample) {
    if (sample.empty()) {
        for (std::size_t row = records.size(); row-- > 0;) sample.push_back({row, 1});
    }
    std::map<std::size_t, std::size_t> weights;
    std::size_t best = 0;
    for (const auto [row, numbers] : sample) {
        const std::size_t weight = weights[records.width(row)] += numbers * numbers;
        if (weight >= weights[best]) best = records.width(row);
    }
    return best;
}

} // namespace

table_body::table_body(const csv_records& all) : records(&all) {
    const std::vector<weighted_row> sample = last_rows_with_numbers(all);
    width = commonest_width(all, sample);
    std::vector<std::ptrdiff_t> balance(width);
    for (const auto [row, numbers] : sample) {
        if (all.width(row) != width) continue;
        extent = std::max(extent, all.extent(row));
        const auto weight = static_cast<std::ptrdiff_t>(numbers);
        for (std::size_t i = 0; i < width; ++i) {
            if (!spells_missing(all.cell(row, i))) balance[i] += spells_number(all.cell(row, i)) ? weight : -weight;
        }
    }
    for (const std::ptrdiff_t surplus : balance) numeric.push_back(surplus > 0);
    numeric_columns = static_cast<std::size_t>(std::ranges::count(numeric, true));

    for (; first_sure < all.size(); ++first_sure) {
        if (all.width(first_sure) != width) continue;
        const record_counts counts = count(first_sure);
        if (counts.text_in_place == 0 && 2 * counts.numbers_in_place > numeric_columns) break;
    }
}

record_counts table_body::count(std::size_t row) const {
    record_counts counts;
    for (std::size_t i = 0; i < records->width(row); ++i) {
        const std::string_view cell = records->cell(row, i);
        const std::size_t in_place = i < width && numeric[i] ? 1 : 0;
        counts.filled += cell.empty() ? 0U : 1U;
        if (spells_number(cell)) {
            ++counts.numbers;
            counts.numbers_in_place += in_place;
        } else if (!spells_missing(cell)) {
            counts.text_in_place += in_place;
        }
    }
    return counts;
}

} // namespace starling::cli
