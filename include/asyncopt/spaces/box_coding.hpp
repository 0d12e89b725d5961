#pragma once

#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/coding.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/spaces/rounding.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// A box is searched as a region of its free parameters, each on its own scale.
template <>
struct coding<box> {
    explicit coding(box space) : box_(std::move(space)), fixed_(box_.dimension()) {
        for (Eigen::Index i = 0; i < box_.dimension(); ++i) {
            const auto [first, last] = detail::axis_ends(box_[i]);
            const bool moves = detail::value_count(box_[i]) > 1 && first < last;
            if (moves) free_.push_back(i);
            plain_ = plain_ && moves && !box_[i].log_scale && !box_[i].whole && !is_rounded(box_[i]);
            fixed_[i] = value_range(box_[i]).first;
        }
    }

    /// A box with nothing to vary gets one coordinate that is never read, so that no updater meets an empty region.
    [[nodiscard]] region domain() const {
        region all{zeros(), zeros(), zeros()};
        all.upper[0] = 1;
        for (Eigen::Index j = 0; const Eigen::Index i : free_) {
            const parameter& p = box_[i];
            std::tie(all.lower[j], all.upper[j]) = detail::axis_ends(p);
            if (p.whole) all.step[j] = p.log_scale ? std::log1p(1 / std::sqrt(p.lower * value_range(p).second)) : 1;
            ++j;
        }
        return all;
    }

    /// With a window around `start` in each parameter that has an infinite bound: by a factor of 20 to each side if it
    /// is logarithmic.
    [[nodiscard]] region domain(const Eigen::VectorXd& start) const {
        region all = domain();
        for (Eigen::Index j = 0; const Eigen::Index i : free_) {
            const parameter& p = box_[i];
            if (detail::is_unbounded(p))
                all.set_window(j, detail::to_axis(p, start[i]), p.log_scale ? 3 : detail::reach_around(start[i]));
            ++j;
        }
        return all;
    }

    static std::optional<std::string> needs_start(const box& space) {
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            const parameter& p = space[i];
            if (detail::is_unbounded(p))
                return support::concat("parameter", detail::label_of(p, i), " runs from ", p.lower, " to ", p.upper);
        }
        return std::nullopt;
    }

    [[nodiscard]] bool verbatim() const { return plain_; }

    /// `x` with no more digits than its parameters take. What is outside the box stays, and is refused later.
    [[nodiscard]] Eigen::VectorXd nearest(Eigen::VectorXd x) const {
        for (Eigen::Index i = 0; i < std::min(x.size(), box_.dimension()); ++i) {
            if (x[i] >= box_[i].lower && x[i] <= box_[i].upper) x[i] = round_within(box_[i], x[i]);
        }
        return x;
    }

    [[nodiscard]] Eigen::VectorXd encode(const Eigen::VectorXd& x) const {
        Eigen::VectorXd code = zeros();
        for (Eigen::Index j = 0; const Eigen::Index i : free_) code[j++] = detail::to_axis(box_[i], x[i]);
        return code;
    }

    /// A rounded coordinate is moved to its value, or a model that is fitted to the results would take the rounding
    /// for noise.
    void decode(Eigen::VectorXd& code, Eigen::VectorXd& x) const {
        x = fixed_;
        for (Eigen::Index j = 0; const Eigen::Index i : free_) {
            x[i] = detail::from_axis(box_[i], code[j]);
            if (is_rounded(box_[i])) code[j] = detail::to_axis(box_[i], x[i]);
            ++j;
        }
    }

    /// Empty if all the parameters that vary are real.
    static std::optional<discrete_size> count(const box& space, std::int64_t /*budget*/) {
        discrete_size all{.numbers = static_cast<double>(space.dimension())};
        bool discrete = false;
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            const double values = detail::value_count(space[i]);
            discrete = discrete || (values > 1 && std::isfinite(values));
            all.points *= values;
        }
        return discrete || all.points == 1 ? std::optional(all) : std::nullopt;
    }

    static std::vector<double> key(const Eigen::VectorXd& x) { return {x.data(), x.data() + x.size()}; }

    /// `n` in the mixed radix of the parameters' counts.
    static Eigen::VectorXd nth(const box& space, double n) {
        Eigen::VectorXd x(space.dimension());
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const double values = detail::value_count(space[i]);
            x[i] = detail::nth_value(space[i], std::fmod(n, values));
            n = std::floor(n / values);
        }
        return x;
    }

    static std::string show(const box& space, const Eigen::VectorXd& x, bool brief) {
        using support::to_text;
        const Eigen::Index shown = std::min<Eigen::Index>(x.size(), brief ? 8 : 20);
        std::string text;
        for (Eigen::Index i = 0; i < shown; ++i) {
            text += support::concat(i > 0 ? ", " : "", space[i].name, space[i].name.empty() ? "" : "=",
                                    space[i].whole ? to_text(x[i], std::chars_format::fixed)
                                    : brief        ? to_text(x[i], std::chars_format::general, 6)
                                                   : to_text(x[i]));
        }
        return support::concat("[", text, shown < x.size() ? ", ...]" : "]");
    }

    static std::vector<std::string> columns(const box& space) {
        std::vector<std::string> names(static_cast<std::size_t>(space.dimension()));
        for (Eigen::Index i = 0; std::string & name : names) {
            name = space[i].name.empty() ? support::to_text(i) : space[i].name;
            ++i;
        }
        return names;
    }

private:
    [[nodiscard]] Eigen::VectorXd zeros() const {
        return Eigen::VectorXd::Zero(std::max<Eigen::Index>(1, std::ssize(free_)));
    }

    box box_;
    Eigen::VectorXd fixed_;
    std::vector<Eigen::Index> free_;
    bool plain_ = true;
};

} // namespace starling::asyncopt
