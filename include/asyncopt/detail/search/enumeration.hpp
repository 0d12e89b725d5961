#pragma once

#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/space.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace starling::asyncopt::detail {

struct discrete_size {
    double points = 1;  ///< infinity if only some parameters are discrete
    double numbers = 1; ///< in a point's key
};

/// Counts and lists the points of a space. Nothing is known of a user's own.
template <search_space Space>
struct enumeration {
    using genome = typename Space::genome_type;

    static std::optional<discrete_size> size(const Space& /*space*/, std::int64_t /*budget*/) { return std::nullopt; }
    static std::vector<double> key(const genome& /*x*/) { return {}; }
    static genome nth(const Space& /*space*/, double /*n*/) { return {}; }
};

template <>
struct enumeration<box> {
    /// Empty if all the parameters that vary are real.
    static std::optional<discrete_size> size(const box& space, std::int64_t /*budget*/) {
        discrete_size all{.numbers = static_cast<double>(space.dimension())};
        bool discrete = false;
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            const double values = value_count(space[i]);
            discrete = discrete || (values > 1 && std::isfinite(values));
            all.points *= values;
        }
        return discrete || all.points == 1 ? std::optional(all) : std::nullopt;
    }

    static std::vector<double> key(const Eigen::VectorXd& x) { return {x.begin(), x.end()}; }

    /// `n` in the mixed radix of the parameters' counts.
    static Eigen::VectorXd nth(const box& space, double n) {
        Eigen::VectorXd x(space.dimension());
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const double values = value_count(space[i]);
            x[i] = nth_value(space[i], std::fmod(n, values));
            n = std::floor(n / values);
        }
        return x;
    }
};

template <>
struct enumeration<bits> {
    /// Only for strings so short that the budget covers them all. A population over longer ones needs its repeats.
    static std::optional<discrete_size> size(const bits& space, std::int64_t budget) {
        if (space.size() > 12 || (std::int64_t{1} << space.size()) > budget) return std::nullopt;
        return discrete_size{std::ldexp(1.0, space.size())};
    }

    static std::vector<double> key(const bit_string& x) { return {static_cast<double>(x.word(0))}; }

    static bit_string nth(const bits& space, double n) {
        return bit_string(one_word{space.size(), static_cast<std::uint64_t>(n)});
    }
};

} // namespace starling::asyncopt::detail
