#pragma once

#include <asyncopt/spaces/bit_string.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace bench {

/// The sweep's default algorithm as one would write it by hand: packed words, a table of neighbours, a fast
/// generator, and one cell at a time. It flips one bit half of the time, which is cheaper than a rate per bit.
template <std::invocable<starling::asyncopt::bit_string> Fitness>
class plain_grid {
public:
    plain_grid(Fitness fitness, std::size_t side) : fitness_(fitness), now_(side * side), neighbors_(side * side) {
        for (std::size_t cell = 0; cell < now_.size(); ++cell) {
            now_[cell] = evaluate(random_());
            for (std::size_t k = 0; k < 8; ++k) {
                const std::size_t place = k + k / 4;
                const std::size_t x = (cell % side + side + place % 3 - 1) % side;
                const std::size_t y = (cell / side + side + place / 3 - 1) % side;
                neighbors_[cell][k] = static_cast<std::uint32_t>(y * side + x);
            }
        }
        next_ = now_;
    }

    /// Gives the best value so far.
    double step() {
        for (std::size_t cell = 0; cell < now_.size(); ++cell) {
            const std::size_t first = neighbors_[cell][random_() % 8];
            const std::size_t second = neighbors_[first][random_() % 8];
            const member& mate = now_[second].value < now_[first].value ? now_[second] : now_[first];
            const std::uint64_t from = random_() % 64;
            const std::uint64_t to = random_() % 64;
            std::uint64_t mask = (~std::uint64_t{0} << from) ^ (~std::uint64_t{0} << to);
            if (from > to) mask = ~mask;
            std::uint64_t word = (now_[cell].word & ~mask) | (mate.word & mask);
            if (random_() % 2 == 0) word ^= std::uint64_t{1} << (random_() % 64);
            const member child = evaluate(word);
            next_[cell] = child.value <= now_[cell].value ? child : now_[cell];
            best_ = std::min(best_, child.value);
        }
        now_.swap(next_);
        return best_;
    }

private:
    struct member {
        std::uint64_t word = 0;
        double value = 0;
    };

    [[nodiscard]] member evaluate(std::uint64_t word) const {
        using namespace starling::asyncopt;
        return {word, static_cast<double>(fitness_(bit_string(detail::one_word{64, word})))};
    }

    Fitness fitness_;
    starling::random_stream random_{1};
    std::vector<member> now_;
    std::vector<member> next_;
    std::vector<std::array<std::uint32_t, 8>> neighbors_;
    double best_ = std::numeric_limits<double>::infinity();
};

} // namespace bench
