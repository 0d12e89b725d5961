#pragma once

#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <bit>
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

/// A uniform point of the window shrunk about its centre to `share` of its width.
inline Eigen::VectorXd central_sample(const region& domain, double share, random_stream& random) {
    return share * domain.sample(random) + (1 - share) * (domain.low() + domain.high()) / 2;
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

inline Eigen::VectorXd normal_vector(Eigen::Index size, random_stream& random) {
    Eigen::VectorXd z(size);
    for (double& entry : z) entry = random.normal();
    return z;
}

} // namespace starling::asyncopt::detail
