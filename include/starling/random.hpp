#pragma once

#include <boost/random/normal_distribution.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace starling {

namespace detail {

/// Output number `index` of the SplitMix64 sequence that starts at `seed`: unrelated seeds from related ones.
constexpr std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
}

} // namespace detail

/// Blackman and Vigna's xoshiro256++ generator, with draws that are the same under every standard library.
class random_stream {
public:
    using result_type = std::uint64_t;

    explicit constexpr random_stream(std::uint64_t seed = 0)
        : state_{detail::derive_seed(seed, 0), detail::derive_seed(seed, 1), detail::derive_seed(seed, 2),
                 detail::derive_seed(seed, 3)} {}

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

    /// 64 random bits.
    constexpr result_type operator()() {
        const auto [a, b, c, d] = state_;
        state_ = {a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17U), std::rotl(d ^ b, 45)};
        return std::rotl(a + d, 23) + a;
    }

    /// Uniform on [0, 1).
    constexpr double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }

    /// Uniform between `low` and `high`.
    constexpr double uniform(double low, double high) { return low + (high - low) * uniform(); }

    /// A whole number in [0, count), for 0 < count <= 2^53. The bias is below count / 2^53.
    constexpr std::int64_t below(std::int64_t count) {
        return static_cast<std::int64_t>(uniform() * static_cast<double>(count));
    }

    /// True with the given probability.
    constexpr bool chance(double probability) { return uniform() < probability; }

    /// Normal, with mean 0 and deviation 1.
    double normal() { return boost::random::normal_distribution<double>{}(*this); }

private:
    std::array<std::uint64_t, 4> state_;
};

} // namespace starling
