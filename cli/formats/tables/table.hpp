#pragma once

#include "formats/clouds/stored_column.hpp"
#include "formats/tables/notation.hpp"

#include <starling/matrix.hpp>
#include <starling/support/mapped_file.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace starling::cli {

inline constexpr std::size_t max_columns = 1'000'000;

/// The cells of a CSV, row by row.
struct text_cells {
    std::string text;
    std::vector<std::size_t> starts{0}; ///< and the end of the last
    std::vector<bool> quoted = {};      ///< may end after the last cell that was

    [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
    [[nodiscard]] bool is_quoted(std::size_t i) const { return i < quoted.size() && quoted[i]; }

    std::string_view operator[](std::size_t i) const { return {text.data() + starts[i], starts[i + 1] - starts[i]}; }
};

/// The rows of a file, whatever its format. They are either text `cells` or `stored` numbers.
struct table {
    support::mapped_file file;
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::vector<std::string> names = {};       ///< empty if the columns have none
    std::vector<std::size_t> coordinates = {}; ///< empty unless the format says which columns they are

    text_cells cells = {};
    std::vector<std::size_t> lines = {}; ///< where each row of cells lies in the file, from 1
    bool holds_labels = false;           ///< --header and --columns are then no remedy
    std::vector<stored_column> stored = {};
    std::shared_ptr<const void> owner = {};

    std::vector<number_notation> notations = {}; ///< of each column of text; empty if all have decimal points
    bool lacks_coordinates = false;              ///< a cloud that has no x, y and z
    std::string_view default_columns_note = {};  ///< for a user who picks no columns
    std::string_view default_columns_doubt = {}; ///< why the user must

    [[nodiscard]] bool is_text() const { return stored.empty(); }
    [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const {
        return cells[row * columns + column];
    }

    /// The number in a cell, in its column's notation; nothing if it is text or is missing.
    [[nodiscard]] std::optional<double> number(std::size_t row, std::size_t column) const;

    /// Whether a cell is empty, NaN, NA or the like. For classes, see `read_labels`.
    [[nodiscard]] bool is_missing(std::size_t row, std::size_t column) const;

    /// For a message: "row 3 (line 5), column 'x'".
    [[nodiscard]] std::string place(std::size_t row, std::size_t column) const;

    /// Whether these columns all hold floats of at most 4 bytes.
    [[nodiscard]] bool is_single_precision(std::span<const std::size_t> picked) const;

    /// Some columns as a matrix. Throws at the first cell that is not a finite number; with `gaps`, a missing one is
    /// NaN, and only text is refused.
    template <real Scalar>
    [[nodiscard]] row_matrix<Scalar> numbers(std::span<const std::size_t> picked, bool gaps = false) const;
};

struct table_options {
    bool header = false; ///< a CSV's first row holds names, even if some are numbers
    bool progress = false;
    bool holds_labels = false;
    bool no_header = false; ///< a first row with numbers is data, as is that of a table without any numbers
};

/// Reads .npy, a cloud or text, and names any other format that it knows.
table read_table(const support::mapped_file& file, const table_options& options);

} // namespace starling::cli
