#pragma once

#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/box_points.hpp>
#include <asyncopt/spaces/coding.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/spaces/rounding.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <memory>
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
            plain_ = plain_ && moves && !box_[i].log_scale && detail::grid_step(box_[i]) == 0 && !is_rounded(box_[i]) &&
                     box_.parent(i) < 0;
            stepped_ = stepped_ || (moves && (box_[i].whole || box_[i].step > 0 || box_[i].is_choice()));
            fixed_[i] = value_range(box_[i]).first;
        }
    }

    /// A box with nothing to vary gets one coordinate that is never read, so that no updater meets an empty region.
    [[nodiscard]] region domain() const {
        region all{zeros(), zeros(), zeros()};
        all.upper[0] = 1;
        all.options.setZero(all.dimension());
        bool conditional = false;
        for (Eigen::Index j = 0; const Eigen::Index i : free_) {
            const parameter& p = box_[i];
            std::tie(all.lower[j], all.upper[j]) = detail::axis_ends(p);
            if (p.whole) all.step[j] = p.log_scale ? std::log1p(1 / std::sqrt(p.lower * value_range(p).second)) : 1;
            if (p.step > 0 || p.is_choice()) all.step[j] = detail::grid_step(p);
            all.options[j] = static_cast<int>(p.options.size());
            conditional = conditional || box_.parent(i) >= 0;
            ++j;
        }
        if (stepped_ || conditional || !box_.cheap_constraints().empty())
            all.resolve = [own = std::make_shared<const coding>(*this)](auto& code) { return own->resolve(code); };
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
        if (x.size() == box_.dimension()) box_.reset_inactive(x);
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
        box_.reset_inactive(x);
    }

    /// Empty if all the parameters that vary are real.
    static std::optional<discrete_size> count(const box& space, std::int64_t /*budget*/) {
        const discrete_size all{detail::box_points(space).count(), static_cast<double>(space.dimension())};
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            if (const double values = detail::value_count(space[i]); values > 1 && std::isfinite(values)) return all;
        }
        return all.points == 1 ? std::optional(all) : std::nullopt;
    }

    /// `x`, which may come from a table, as a point of the box; empty if it is none, or a cheap constraint rules it
    /// out.
    [[nodiscard]] std::optional<Eigen::VectorXd> admitted(Eigen::VectorXd x) const {
        if (x.size() != box_.dimension()) return std::nullopt;
        box_.reset_inactive(x);
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const parameter& p = box_[i];
            if (!std::isfinite(x[i]) || (p.is_choice() && p.option_at(x[i]) == nullptr)) return std::nullopt;
            const double inside =
                std::clamp(p.whole ? std::round(x[i]) : x[i], value_range(p).first, value_range(p).second);
            const double allowed = round_within(p, inside);
            if (std::abs(allowed - x[i]) > 1e-13 * (std::abs(x[i]) + p.step))
                return std::nullopt; // more than a last digit
            x[i] = allowed;
        }
        return box_.violated(x) == nullptr ? std::optional(x) : std::nullopt;
    }

    static std::vector<double> key(const Eigen::VectorXd& x) { return {x.data(), x.data() + x.size()}; }

    static Eigen::VectorXd nth(const box& space, double n) { return detail::box_points(space).nth(n); }

    static std::string show(const box& space, const Eigen::VectorXd& x, bool brief) {
        std::string text;
        int room = brief ? 8 : 20;
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const parameter& p = space[i];
            if (!space.active(x, i)) continue;
            if (room-- == 0) return support::concat("[", text, ", ...]");
            const bool shorten = brief && !p.whole && !p.is_choice();
            text += support::concat(text.empty() ? "" : ", ", p.name, p.name.empty() ? "" : "=",
                                    shorten ? support::to_text(x[i], std::chars_format::general, 6) : p.text_of(x[i]));
        }
        return support::concat("[", support::printable(text), "]");
    }

    static std::vector<std::string> columns(const box& space) {
        std::vector<std::string> names(static_cast<std::size_t>(space.dimension()));
        for (Eigen::Index i = 0; std::string & name : names) {
            name = space[i].name.empty() ? support::to_text(i) : space[i].name;
            ++i;
        }
        return names;
    }

    /// The parameters that vary and count, and that lie on a bound as far as a search can tell.
    static std::vector<std::string> at_bounds(const box& space, const Eigen::VectorXd& x) {
        std::vector<std::string> names;
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const parameter& p = space[i];
            if (p.is_choice() || detail::value_count(p) <= 2 || !space.active(x, i)) continue;
            const auto [lowest, highest] = value_range(p);
            const auto near = [&](double bound) {
                const double size = p.log_scale ? bound : std::max(1.0, std::abs(bound));
                return std::abs(x[i] - bound) <= (p.whole ? 0 : 1e-8 * std::min(highest - lowest, size));
            };
            if (near(lowest) || near(highest)) names.push_back(detail::name_of(p, i));
        }
        return names;
    }

private:
    bool resolve(Eigen::VectorXd& code) const {
        Eigen::VectorXd x;
        decode(code, x);
        for (Eigen::Index j = 0; const Eigen::Index i : free_)
            code[j++] = box_.active(x, i) ? detail::to_axis(box_[i], x[i]) : NAN;
        return box_.violated(x) == nullptr;
    }

    [[nodiscard]] Eigen::VectorXd zeros() const {
        return Eigen::VectorXd::Zero(std::max<Eigen::Index>(1, std::ssize(free_)));
    }

    box box_;
    Eigen::VectorXd fixed_;
    std::vector<Eigen::Index> free_;
    bool plain_ = true;
    bool stepped_ = false; ///< it has an integer, a step or a choice
};

} // namespace starling::asyncopt
