#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/spaces/region.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The gradient at one point by forward or central differences, from probes whose results come in any order.
///
/// Once all probes are out, further asks repeat those that are missing, from the other side if that is missing too. So
/// a lost or slow job holds nothing up. Lengths are in widths of the window.
class finite_differences {
public:
    /// The first `two_sided` coordinates get central differences.
    finite_differences(vector centre, double value, vector spacing, Eigen::Index two_sided)
        : centre_(std::move(centre)), spacing_(std::move(spacing)), value_(value),
          probes_(static_cast<std::size_t>(centre_.size())), missing_(centre_.size()),
          two_sided_(std::min(two_sided, missing_)) {}

    [[nodiscard]] bool complete() const { return missing_ == 0; }
    [[nodiscard]] bool central() const { return two_sided_ == centre_.size(); }
    [[nodiscard]] bool all_sent() const { return cursor_ >= centre_.size() + two_sided_; }

    /// Writes the next probe of a gradient that is not complete, and gives its number.
    std::int64_t ask(vector& x, const region& domain) {
        const Eigen::Index d = centre_.size();
        while (answered(cursor_ % d)) ++cursor_;
        const Eigen::Index i = cursor_ % d;
        std::size_t side = static_cast<std::size_t>(cursor_++ / d) % 2;
        if (along(i)[side]) side = 1 - side;
        const double move = (side == 0 ? 1 : -1) * spacing_[i] * domain.width(i);
        x = centre_;
        x[i] = moved_along_axis(domain, i, x[i], move);
        return 2 * i + static_cast<std::int64_t>(side);
    }

    /// `value` is not finite for a failure. A probe of another centre is passed over.
    void tell(const vector& x, double value, std::int64_t number, const region& domain) {
        const Eigen::Index i = number / 2;
        if (i >= x.size() || answered(i) || (x.array() != centre_.array()).count() > (x[i] != centre_[i] ? 1 : 0))
            return;
        const double offset = (x[i] - centre_[i]) / domain.width(i);
        probes_[static_cast<std::size_t>(i)][static_cast<std::size_t>(number % 2)] = probe{offset, value - value_};
        missing_ -= answered(i) ? 1 : 0;
    }

    /// The gradient of a complete set. Central differences also renew `curvature`, the Hessian's diagonal; forward ones
    /// are corrected by it.
    [[nodiscard]] vector gradient(vector& curvature) const {
        vector slopes = vector::Zero(centre_.size());
        for (Eigen::Index i = 0; i < slopes.size(); ++i) {
            probe a = along(i)[0].value_or(probe{});
            probe b = along(i)[1].value_or(probe{});
            if (!a.usable()) std::swap(a, b);
            if (!a.usable()) continue;
            const double measured = 2 * (a.slope() - b.slope()) / (a.offset - b.offset);
            if (central() && std::isfinite(measured)) curvature[i] = measured;
            slopes[i] = a.slope() - (std::isfinite(measured) ? measured : curvature[i]) * a.offset / 2;
        }
        return slopes;
    }

    /// The largest second difference. At a small spacing it is the noise of the values.
    [[nodiscard]] double roughness() const {
        double largest = 0;
        for (const auto& [a, b] : probes_) {
            if (a && b && a->usable() && b->usable())
                largest = std::max(largest, std::abs(a->rise - b->slope() * a->offset));
        }
        return largest;
    }

    /// Whether no probe has changed the value.
    [[nodiscard]] bool flat() const {
        const auto level = [](const std::optional<probe>& p) { return !p || p->rise == 0; };
        return std::ranges::all_of(probes_, [&](const probe_pair& pair) { return std::ranges::all_of(pair, level); });
    }

private:
    struct probe {
        double offset = 0;
        double rise = 0;

        [[nodiscard]] double slope() const { return rise / offset; }
        [[nodiscard]] bool usable() const { return std::isfinite(slope()); }
    };

    using probe_pair = std::array<std::optional<probe>, 2>;

    [[nodiscard]] const probe_pair& along(Eigen::Index i) const { return probes_[static_cast<std::size_t>(i)]; }

    [[nodiscard]] bool answered(Eigen::Index i) const {
        const auto& [ahead, behind] = along(i);
        return (ahead && behind) || (i >= two_sided_ && ((ahead && ahead->usable()) || (behind && behind->usable())));
    }

    vector centre_;
    vector spacing_;
    double value_;
    std::vector<probe_pair> probes_;
    Eigen::Index missing_; ///< the coordinates that are not yet answered
    Eigen::Index two_sided_;
    Eigen::Index cursor_ = 0;
};

} // namespace starling::asyncopt::detail
