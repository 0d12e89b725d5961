#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/journal_table.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstddef>
#include <iterator>
#include <set>
#include <span>
#include <vector>

namespace starling::asyncopt::detail {

/// Uniform points of the space that was tried, in features. An inactive parameter's feature would give its choice away,
/// and take that one's share, so each point has its conditions applied.
class tried_space {
public:
    /// `points` are the features of `rows`.
    tried_space(const journal_table& table, std::span<const std::size_t> rows, const matrix& points) {
        for (const table_column& column : table.parameters)
            axes_.push_back({.parent = column.parent, .listed = !column.labels.empty()});
        for (const table_column& column : table.parameters) {
            if (column.parent >= 0) axes_[static_cast<std::size_t>(column.parent)].listed = true;
        }
        for (Eigen::Index i = 0; axis & one : axes_) {
            const std::vector<double>& numbers = table.parameters[static_cast<std::size_t>(i)].numbers;
            for (Eigen::Index j = 0; const std::size_t row : rows) {
                if (std::isnan(numbers[row])) {
                    one.inactive = points(j, i);
                } else {
                    if (one.listed || one.values.size() < 2) one.values.insert(points(j, i));
                    if (one.parent >= 0) one.enabling.insert(points(j, one.parent));
                }
                ++j;
            }
            ++i;
        }
    }

    [[nodiscard]] Eigen::Index dimension() const { return std::ssize(axes_); }

    [[nodiscard]] double draw(Eigen::Index i, random_stream& random) const {
        const axis& one = at(i);
        if (one.values.empty()) return one.inactive;
        if (!one.listed && one.values.size() > 1) return random.uniform();
        return *std::next(one.values.begin(), random.below(std::ssize(one.values)));
    }

    [[nodiscard]] vector with_conditions(const vector& drawn) const {
        vector x = drawn;
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            for (Eigen::Index k = i, depth = 0; at(k).parent >= 0 && depth < x.size(); k = at(k).parent, ++depth) {
                if (!at(k).enabling.contains(drawn[at(k).parent])) x[i] = at(i).inactive;
            }
        }
        return x;
    }

private:
    struct axis {
        Eigen::Index parent = -1;
        bool listed = false;         ///< it takes only its `values`
        std::set<double> values{};   ///< otherwise up to two of them
        std::set<double> enabling{}; ///< the parent's
        double inactive = 0.5;
    };

    [[nodiscard]] const axis& at(Eigen::Index i) const { return axes_[static_cast<std::size_t>(i)]; }

    std::vector<axis> axes_;
};

} // namespace starling::asyncopt::detail
