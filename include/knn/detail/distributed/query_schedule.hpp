#pragma once

#include <knn/detail/distributed/domain_decomposition.hpp>
#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/points.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace starling::knn::detail {

/// Numbers the cells that remain when a box is halved again and again along their longest side: a Z-order curve.
class z_curve {
public:
    z_curve(const bounds& box, std::size_t levels) {
        std::vector<double> sides(box.lower.size());
        for (std::size_t axis = 0; axis < sides.size(); ++axis) sides[axis] = box.upper[axis] - box.lower[axis];
        std::vector<double> cells(sides.size(), 1);
        while (halvings_.size() < levels) {
            const auto axis = static_cast<std::size_t>(std::ranges::max_element(sides) - sides.begin());
            sides[axis] /= 2;
            cells[axis] *= 2;
            halvings_.push_back({axis, box.lower[axis], 1 / sides[axis], cells[axis] - 1});
        }
    }

    /// A point outside the box gets the nearest cell. The box may be flat or empty.
    template <real Scalar>
    [[nodiscard]] std::uint16_t cell(const point_view<Scalar>& points, std::size_t row) const {
        int code = 0;
        for (const halving& h : halvings_) {
            const double place = (static_cast<double>(points(row, h.axis)) - h.lower) * h.scale;
            code = 2 * code + (static_cast<int>(std::min(std::max(0.0, place), h.last)) & 1); // a NaN gives 0
        }
        return static_cast<std::uint16_t>(code);
    }

private:
    struct halving {
        std::size_t axis;
        double lower;
        double scale;
        double last;
    };

    std::vector<halving> halvings_;
};

/// Divides one rank's queries among batches of equal size. Each batch has its share of every owner's queries, so that
/// no rank is idle. That share lies close together, since dense queries are searched much faster than scattered ones.
class query_schedule {
public:
    query_schedule() = default;

    /// `boxes` are around each rank's points.
    template <real Scalar>
    query_schedule(const point_view<Scalar>& queries, const domain_decomposition<Scalar>& domains,
                   std::span<const bounds> boxes, std::size_t batches, const call_context& context)
        : rows_(boxes.size()), batches_(batches) {
        for (std::size_t row = 0; row < queries.size; ++row) rows_[domains.owner(queries, row)].push_back(row);
        std::size_t before = 0;
        for (std::size_t owner = 0; owner < boxes.size(); ++owner) {
            context.throw_if_stopped();
            before_.push_back(std::exchange(before, before + rows_[owner].size()));
            if (batches > 1) sort_along_curve(rows_[owner], queries, boxes[owner]);
        }
    }

    /// The rows that go to `owner` in `batch`.
    [[nodiscard]] std::span<const std::size_t> rows(std::size_t batch, std::size_t owner) const {
        // The shares are as large as if the rows of all owners were dealt to the batches in turn.
        const auto dealt = [&](std::size_t rows, std::size_t to) {
            return rows / batches_ * to + std::min(rows % batches_, to);
        };
        const auto start = [&](std::size_t of) {
            return dealt(before_[owner] + rows_[owner].size(), of) - dealt(before_[owner], of);
        };
        return std::span(rows_[owner]).subspan(start(batch), start(batch + 1) - start(batch));
    }

private:
    template <real Scalar>
    static void sort_along_curve(std::vector<std::size_t>& rows, const point_view<Scalar>& queries, const bounds& box) {
        const std::size_t levels = std::min<std::size_t>(std::bit_width(rows.size()), 12);
        const z_curve curve(box, levels);
        std::vector<std::uint16_t> cells(rows.size());
        std::vector<std::size_t> next(std::size_t{1} << levels);
        for (std::size_t i = 0; i < rows.size(); ++i) ++next[cells[i] = curve.cell(queries, rows[i])];
        std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
        std::vector<std::size_t> sorted(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) sorted[next[cells[i]]++] = rows[i];
        rows = std::move(sorted);
    }

    std::vector<std::vector<std::size_t>> rows_; ///< by owner
    std::vector<std::size_t> before_;            ///< how many rows the owners before each have
    std::size_t batches_ = 0;
};

} // namespace starling::knn::detail
