#pragma once

#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// The small steps that population methods share.
namespace starling::asyncopt::detail {

using column = Eigen::MatrixXd::ConstColXpr;

/// Fills `picks`, after its first `given` entries, with indices below `count` that differ from all before them.
inline void pick_distinct(std::span<Eigen::Index> picks, std::size_t given, Eigen::Index count, random_stream& random) {
    for (std::size_t i = given; i < picks.size();) {
        picks[i] = random.below(count);
        bool seen = false;
        for (std::size_t j = 0; j < i; ++j) seen |= picks[j] == picks[i];
        if (!seen) ++i;
    }
}

/// A coordinate that left the region goes halfway from `origin` to the bound that it crossed. Unlike clamping,
/// this cannot collapse a population onto a face of the box, yet it closes in on an optimum there.
inline void keep_inside(Eigen::VectorXd& x, const Eigen::Ref<const Eigen::VectorXd>& origin, const region& domain) {
    for (Eigen::Index i = 0; i < x.size(); ++i) {
        if (x[i] < domain.lower[i]) x[i] = (origin[i] + domain.lower[i]) / 2;
        if (x[i] > domain.upper[i]) x[i] = (origin[i] + domain.upper[i]) / 2;
    }
}

/// Keeps coordinate `forced` of the mutant and each other with probability `rate`; the rest come from `holder`.
inline void binomial_crossover(Eigen::VectorXd& mutant, const column& holder, Eigen::Index forced, double rate,
                               random_stream& random) {
    // One draw decides four coordinates, 16 bits each, and the choice is a look-up: a branch would be unpredictable.
    const auto threshold = static_cast<std::uint64_t>(rate * 0x10000);
    const std::array<const double*, 2> sources{holder.data(), mutant.data()};
    const double kept = mutant[forced];
    std::uint64_t bits = 0;
    for (Eigen::Index i = 0; i < mutant.size(); ++i, bits >>= 16U) {
        if (i % 4 == 0) bits = random();
        mutant[i] = sources[(bits & 0xffffU) < threshold ? 1 : 0][i];
    }
    mutant[forced] = kept;
}

/// A uniform point of the region shrunk about its centre to `share` of its width.
inline Eigen::VectorXd central_sample(const region& domain, double share, random_stream& random) {
    return share * domain.sample(random) + (1 - share) * (domain.lower + domain.upper) / 2;
}

inline Eigen::VectorXd normal_vector(Eigen::Index size, random_stream& random) {
    Eigen::VectorXd z(size);
    for (double& entry : z) entry = random.normal();
    return z;
}

} // namespace starling::asyncopt::detail
