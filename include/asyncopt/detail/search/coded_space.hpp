#pragma once

#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/spaces/space.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Translates between the user's genomes and the codes that an updater breeds. For most spaces they are the same.
template <search_space Space>
class coding {
public:
    using domain_type = Space;
    using genome_type = typename Space::genome_type;

    explicit coding(Space space) : space_(std::move(space)) {}

    [[nodiscard]] const Space& space() const { return space_; }
    [[nodiscard]] const Space& domain() const { return space_; }
    [[nodiscard]] genome_type blank() const { return {}; }
    [[nodiscard]] genome_type rounded(const genome_type& x) const { return x; }
    [[nodiscard]] genome_type encode(const genome_type& x) const {
        if constexpr (requires { space_.check(x); }) space_.check(x);
        return x;
    }
    void decode(const genome_type& /*code*/, genome_type& /*x*/) const {}

    /// Whether a code is its own genome, so that `decode` leaves `x` alone.
    [[nodiscard]] bool verbatim() const { return true; }

private:
    Space space_;
};

/// A box is searched as a region.
template <>
class coding<box> {
public:
    using domain_type = region;

    explicit coding(box space) : box_(std::move(space)), fixed_(box_.dimension()) {
        for (Eigen::Index i = 0; i < box_.dimension(); ++i) {
            const auto [first, last] = axis_ends(box_[i]);
            const bool moves = value_count(box_[i]) > 1 && first < last;
            if (moves) free_.push_back(i);
            plain_ = plain_ && moves && !box_[i].log_scale && !box_[i].whole && !is_rounded(box_[i]);
            fixed_[i] = value_range(box_[i]).first;
        }
        // A box with nothing to vary gets one coordinate that is never read, so that no updater meets an empty region.
        const auto size = std::max<Eigen::Index>(1, std::ssize(free_));
        region_ = {Eigen::VectorXd::Zero(size), Eigen::VectorXd::Ones(size), Eigen::VectorXd::Zero(size)};
        for (Eigen::Index j = 0; const Eigen::Index i : free_) {
            const parameter& p = box_[i];
            std::tie(region_.lower[j], region_.upper[j]) = axis_ends(p);
            if (p.whole) region_.step[j] = p.log_scale ? std::log1p(1 / std::sqrt(p.lower * p.upper)) : 1;
            ++j;
        }
    }

    [[nodiscard]] bool verbatim() const { return plain_; }
    [[nodiscard]] const box& space() const { return box_; }
    [[nodiscard]] const region& domain() const { return region_; }
    [[nodiscard]] Eigen::VectorXd blank() const { return region_.lower; }

    /// `x` with no more digits than its parameters take. What is outside the box stays, for `encode` to refuse.
    [[nodiscard]] Eigen::VectorXd rounded(Eigen::VectorXd x) const {
        for (Eigen::Index i = 0; i < std::min(x.size(), box_.dimension()); ++i) {
            if (x[i] >= box_[i].lower && x[i] <= box_[i].upper) x[i] = round_within(box_[i], x[i]);
        }
        return x;
    }

    /// Throws argument_error for a point outside the box.
    [[nodiscard]] Eigen::VectorXd encode(const Eigen::VectorXd& x) const {
        box_.check(x);
        Eigen::VectorXd code = blank();
        for (Eigen::Index j = 0; const Eigen::Index i : free_) code[j++] = to_axis(box_[i], x[i]);
        return code;
    }

    /// Clamps `code` first, so that whatever an updater proposes, the point lies in the box. A rounded coordinate
    /// is moved to its value, or a model that is fitted to the results would take the rounding for noise.
    void decode(Eigen::VectorXd& code, Eigen::VectorXd& x) const {
        require(code.size() == region_.dimension(), "asyncopt::search: the updater proposed ", code.size(),
                " coordinates for a region of ", region_.dimension());
        region_.clamp(code);
        if (plain_) return;
        x = fixed_;
        for (Eigen::Index j = 0; const Eigen::Index i : free_) {
            x[i] = from_axis(box_[i], code[j]);
            if (is_rounded(box_[i])) code[j] = to_axis(box_[i], x[i]);
            ++j;
        }
    }

private:
    box box_;
    region region_;
    Eigen::VectorXd fixed_;
    std::vector<Eigen::Index> free_;
    bool plain_ = true;
};

} // namespace starling::asyncopt::detail
