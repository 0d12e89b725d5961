#pragma once

#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

// The small steps that population methods share.
namespace starling::asyncopt::detail {

using column = Eigen::MatrixXd::ConstColXpr;

/// Fills `picks`, after its first `given` entries, with indices below `count` that differ from all before them.
inline void pick_distinct(std::span<Eigen::Index> picks, std::size_t given, Eigen::Index count, random_stream& random) {
    for (std::size_t i = given; i < picks.size();) {
        const Eigen::Index pick = random.below(count);
        std::size_t j = 0;
        while (j < i && picks[j] != pick) ++j;
        if (j == i) picks[i++] = pick;
    }
}

/// A coordinate that left the region goes halfway from `origin` to the bound that it crossed. Unlike clamping, this
/// cannot collapse a population onto a face of the box, yet it closes in on an optimum there.
inline double kept_inside(double value, double origin, const region& domain, Eigen::Index i) {
    if (value < domain.lower[i]) [[unlikely]]
        return (origin + domain.lower[i]) / 2;
    if (value > domain.upper[i]) [[unlikely]]
        return (origin + domain.upper[i]) / 2;
    return value;
}

/// Each bit of `among` is kept with the given probability. All are compared with it at once, one binary digit to a
/// draw.
inline std::uint64_t chance_bits(std::uint64_t among, double probability, random_stream& random) {
    std::uint64_t kept = 0;
    while (among != 0 && probability > 0) {
        const std::uint64_t digits = random();
        probability *= 2;
        if (probability >= 1) {
            probability -= 1;
            kept |= among & digits;
        }
        among &= ~digits;
    }
    return kept;
}

/// Makes `x` a trial: one coordinate and each other with probability `rate` are `mutant(i)`, the rest `holder`'s.
template <std::invocable<Eigen::Index> Mutant>
void binomial_crossover(Eigen::VectorXd& x, const Mutant& mutant, const column& holder, double rate,
                        const region& domain, random_stream& random) {
    const auto take = [&](Eigen::Index i) { x[i] = kept_inside(mutant(i), holder[i], domain, i); };
    x = holder;
    take(random.below(x.size()));
    for (Eigen::Index first = 0; first < x.size(); first += 64) {
        const std::uint64_t block = ~std::uint64_t{0} >> std::max<Eigen::Index>(0, first + 64 - x.size());
        for (auto bits = chance_bits(block, rate, random); bits != 0; bits &= bits - 1)
            take(first + std::countr_zero(bits));
    }
}

/// A uniform point of the window shrunk about its centre to `share` of its width. A choice has no centre.
inline Eigen::VectorXd central_sample(const region& domain, double share, random_stream& random) {
    Eigen::VectorXd x = domain.sample(random);
    for (Eigen::Index i = 0; i < x.size(); ++i) {
        if (!domain.is_choice(i)) x[i] = share * x[i] + (1 - share) * (domain.low()[i] + domain.high()[i]) / 2;
    }
    return x;
}

/// Each coordinate's range in widths of the window, but small enough to be squared.
inline Eigen::VectorXd range_in_widths(const region& domain) {
    return (domain.upper - domain.lower).cwiseQuotient(domain.width()).cwiseMin(1e100);
}

/// Coordinate `i` moved by `move` from `from`. If a bound is in the way, it goes half as far the other way.
inline double moved_along_axis(const region& domain, Eigen::Index i, double from, double move) {
    const double allowed = std::clamp(move, domain.lower[i] - from, domain.upper[i] - from);
    return std::clamp(from + (allowed / move > 0.25 ? allowed : -move / 2), domain.lower[i], domain.upper[i]);
}

/// Any option of choice `i` but the one at `from`.
inline double other_option(const region& domain, Eigen::Index i, double from, random_stream& random) {
    const auto count = static_cast<double>(domain.options[i]);
    const auto ahead = static_cast<double>(1 + random.below(domain.options[i] - 1));
    return std::fmod(std::clamp(std::round(from), 0.0, count - 1) + ahead, count);
}

/// Changes one coordinate, and each other with a probability of up to `rate`: a choice to another option, and a number
/// by a normal step of any size from 0.003 to 0.6 of the window, but at least to its next value.
inline void mutate(Eigen::VectorXd& x, const region& domain, double rate, random_stream& random) {
    const Eigen::Index always = random.below(x.size());
    const double size = 0.6 * std::pow(200, -std::pow(random.uniform(), 1.5));
    rate *= 2 * random.uniform();
    for (Eigen::Index i = 0; i < x.size(); ++i) {
        if (i != always && !(rate > 0 && random.chance(domain.is_choice(i) ? rate / 2 : rate))) continue;
        const double move = size * domain.width(i) * random.normal();
        x[i] = domain.is_choice(i) ? other_option(domain, i, x[i], random)
                                   : x[i] + std::copysign(std::max(std::abs(move), domain.step[i]), move);
    }
    domain.clamp(x);
}

inline Eigen::VectorXd normal_vector(Eigen::Index size, random_stream& random) {
    Eigen::VectorXd z(size);
    for (double& entry : z) entry = random.normal();
    return z;
}

} // namespace starling::asyncopt::detail
