#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Takes the scale of the search from a start, in those coordinates whose range is too wide to say anything: over 300
/// times the start's size, which counts as at least 1, or 100 for an integer. Their window lies around the start, and
/// follows a best point that leaves it. The start may be poor, so restarts also get wider windows, up to the whole
/// range.
class start_scale {
public:
    explicit start_scale(region given) : given_(std::move(given)) {}

    /// The domain for a search from `start`.
    [[nodiscard]] region focus(const vector& start) {
        region domain = given_;
        wide_.clear();
        for (Eigen::Index i = 0; i < start.size(); ++i) {
            const double range = given_.upper[i] - given_.lower[i];
            const double size = std::max({std::abs(start[i]), 1.0, 100 * given_.step[i]});
            if (given_.narrowed(i)) {
                wide_.push_back({i, given_.width(i) / 2, 100 * std::max(given_.width(i) / 2, 1.0)});
            } else if (range > 300 * size) {
                wide_.push_back({i, reach_around(size), range});
            } else {
                continue;
            }
            domain.set_window(i, start[i], wide_.back().least_reach);
        }
        return domain;
    }

    void follow(const vector& best, region& domain) const {
        for (const auto& [i, least_reach, widest] : wide_) {
            if (best[i] < domain.low()[i] || best[i] > domain.high()[i])
                domain.set_window(i, best[i], std::max(least_reach, reach_around(best[i])));
        }
    }

    /// With equal chances the window as it is, the widest, or one that is log-uniform between them.
    [[nodiscard]] region widened(region domain, random_stream& random) const {
        if (wide_.empty()) return domain;
        const double share = std::clamp(random.uniform(-1, 2), 0.0, 1.0);
        for (const auto& [i, least_reach, widest] : wide_) {
            const double reach = domain.width(i) / 2;
            domain.set_window(i, domain.low()[i] + reach,
                              std::pow(reach, 1 - share) * std::pow(std::max(reach, widest), share));
        }
        return domain;
    }

private:
    struct wide_coordinate {
        Eigen::Index index;
        double least_reach; ///< of a window, to each side
        double widest;
    };

    region given_;
    std::vector<wide_coordinate> wide_;
};

} // namespace starling::asyncopt::detail
