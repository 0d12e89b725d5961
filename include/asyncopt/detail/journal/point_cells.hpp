#pragma once

#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/coding.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace starling::asyncopt::detail {

/// Takes the first cell, a number, and its comma off `cells`.
inline double take_coordinate(std::string_view& cells) {
    double number = 0;
    const auto [end, status] = std::from_chars(cells.data(), cells.data() + cells.size(), number);
    const auto length = static_cast<std::size_t>(end - cells.data());
    support::require(status == std::errc{} && (length == cells.size() || *end == ','), "a coordinate is not a number");
    cells.remove_prefix(std::min(length + 1, cells.size()));
    return number;
}

/// A point as cells of a journal: one number for each of the `columns` of its space's coding, or else one text. In
/// a box, an option has its name, and the cell of a parameter that does not count is empty.
template <search_space Space>
class point_cells {
    using genome = typename Space::genome_type;
    static constexpr bool numeric = requires(const Space& space) { coding<Space>::columns(space); };

    static constexpr bool on_box = std::same_as<Space, box>;

public:
    explicit point_cells(const Space& space) : space_(&space) {}

    [[nodiscard]] std::string header() const {
        if constexpr (!numeric) return "x";
        std::string cells;
        for (const std::string& name : names()) append_text_cell(cells.append(cells.empty() ? "" : ","), "x_" + name);
        return cells;
    }

    /// The cells of a row that has no point.
    [[nodiscard]] std::string blank() const {
        std::string commas(numeric ? columns_ - 1 : 0, ',');
        return commas;
    }

    void write(const genome& x, std::string& cells) const {
        cells.clear();
        if constexpr (on_box) {
            if (has_text_) return write_text(x, cells);
        }
        if constexpr (numeric) {
            std::array<char, 32> digits{};
            for (const double entry : x)
                cells.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), entry).ptr) +=
                    ',';
            cells.pop_back();
        } else {
            append_text_cell(cells, std::string(space_->write(x)));
        }
    }

    [[nodiscard]] genome read(std::string_view cells) const {
        if constexpr (on_box) {
            if (has_text_) return read_text(cells);
        }
        if constexpr (numeric) {
            genome x;
            x.resize(static_cast<decltype(x.size())>(columns_));
            for (double& entry : x) entry = take_coordinate(cells);
            return x;
        } else {
            return space_->read(read_text_cell(cells));
        }
    }

    [[nodiscard]] bool match(const genome& x, std::string_view cells) const {
        if constexpr (on_box) {
            if (has_text_) return x == read_text(cells);
        }
        if constexpr (numeric) {
            return std::all_of(x.begin(), x.end(), [&](double entry) { return entry == take_coordinate(cells); });
        } else {
            return std::string(space_->write(x)) == read_text_cell(cells);
        }
    }

private:
    [[nodiscard]] std::vector<std::string> names() const {
        if constexpr (numeric) return coding<Space>::columns(*space_);
        return {};
    }

    [[nodiscard]] bool needs_text() const {
        if constexpr (on_box) {
            for (Eigen::Index i = 0; i < space_->dimension(); ++i) {
                if ((*space_)[i].has_names() || space_->parent(i) >= 0) return true;
            }
        }
        return false;
    }

    void write_text(const genome& x, std::string& cells) const
        requires on_box
    {
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const parameter& p = (*space_)[i];
            if (space_->active(x, i)) cells += p.has_names() ? text_cell(p.text_of(x[i])) : support::to_text(x[i]);
            cells += i + 1 < x.size() ? "," : "";
        }
    }

    [[nodiscard]] genome read_text(std::string_view cells) const
        requires on_box
    {
        genome x(space_->dimension());
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const parameter& p = (*space_)[i];
            std::string_view cell = take_cell(cells);
            const option* const named = p.has_names() ? p.option_named(read_text_cell(cell)) : nullptr;
            x[i] = cell.empty() ? inactive_value(p) : named != nullptr ? named->value : take_coordinate(cell);
        }
        return x;
    }

    const Space* space_;
    std::size_t columns_ = names().size();
    bool has_text_ = needs_text();
};

} // namespace starling::asyncopt::detail
