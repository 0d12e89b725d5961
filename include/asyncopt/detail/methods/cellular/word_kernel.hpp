#pragma once

#include <asyncopt/crossover/crossover.hpp>
#include <asyncopt/crossover/one_point.hpp>
#include <asyncopt/crossover/two_point.hpp>
#include <asyncopt/crossover/uniform.hpp>
#include <asyncopt/detail/methods/cellular/block_selection.hpp>
#include <asyncopt/detail/methods/cellular/generation.hpp>
#include <asyncopt/detail/methods/cellular/lanes.hpp>
#include <asyncopt/detail/methods/cellular/tally.hpp>
#include <asyncopt/detail/run/evaluator.hpp>
#include <asyncopt/mutation/bit_flip.hpp>
#include <asyncopt/mutation/mutation.hpp>
#include <asyncopt/replacement.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/selection/best_on_walk.hpp>
#include <asyncopt/selection/local_tournament.hpp>
#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <starling/detail/simd/gather.hpp>
#include <starling/detail/simd/loop.hpp>
#include <starling/random.hpp>

#include <boost/random/poisson_distribution.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace starling::asyncopt::detail {

template <class T, class... Kinds>
concept one_of = (std::same_as<T, Kinds> || ...);

/// Whether `word_kernel` has a form of each of these rules.
template <class Rules>
concept vectorisable = std::same_as<typename Rules::domain_type, bits> &&
                       one_of<typename Rules::selection_type, best_on_walk, local_tournament> &&
                       one_of<typename Rules::crossover_type, one_point, two_point, uniform> &&
                       std::same_as<typename Rules::mutation_type, bit_flip>;

/// A generation of a block of cells whose genomes fit one word. Each operator is a loop over the whole block with no
/// branch in it, and draws from the same distribution as the policy itself.
template <vectorisable Rules>
class word_kernel {
    using cells = generation<bits, double>;
    static constexpr double failed = std::numeric_limits<double>::infinity();

public:
    /// Whether these rules can be run here.
    static bool suits(const Rules& rules) {
        return rules.domain().size() <= 64 && !rules.settings().lazy && flip_rate(rules) <= 0.25;
    }

    /// A bit that a Poisson number of darts hit, with mean m, is flipped an odd number of times with the chance
    /// (1 - e^(-2m)) / 2.
    explicit word_kernel(const Rules& rules) // NOLINT(*-member-init): each array is written before it is read
        : rules_(&rules), size_(static_cast<std::uint32_t>(rules.domain().size())),
          darts_(std::max(1e-300, -std::log1p(-2 * flip_rate(rules)) / 2 * size_ * word_block)) {}

    /// False, with nothing done, if one of the cells is empty. None that it has run on is.
    template <class Examiner>
    bool run(const cells& parents, cells& next, int first, int count, random_stream& random, Examiner& examine,
             tally<bit_string>& sum, bool known_full) {
        const double* const ranks = parents.ranks.data() + first;
        if (!known_full && std::find(ranks, ranks + count, failed) != ranks + count) return false;
        first_ = first;
        count_ = count;
        mates_.choose(rules_->settings().selection, rules_->settings().topology, parents.ranks.data(), first, count,
                      random);
        if (size_ == 64) {
            cross(parents.x.words(), random, std::integral_constant<std::uint32_t, 64>{});
        } else {
            cross(parents.x.words(), random, size_);
        }
        mutate(random);
        evaluate(examine, sum);
        if (replace(parents, next, sum.best.value) > 0) {
            take_note(sum);
            replace(parents, next, sum.best.value);
        }
        return true;
    }

private:
    static double flip_rate(const Rules& rules) { return gene_rate(rules.mutation().rate, rules.domain().size()); }

    static std::uint64_t from_bit(std::uint64_t word, std::uint64_t first) { return (word >> first) << first; }

    /// Those of the bits in which its parents differ that a child takes from the mate.
    static std::uint64_t taken(const one_point& /*kind*/, std::uint64_t differ, std::uint64_t luck,
                               std::uint32_t size) {
        return from_bit(differ, ((static_cast<std::uint32_t>(luck) & 0xffffU) * size) >> 16U);
    }

    static std::uint64_t taken(const two_point& /*kind*/, std::uint64_t differ, std::uint64_t luck,
                               std::uint32_t size) {
        const std::uint64_t first = ((static_cast<std::uint32_t>(luck) & 0xffffU) * size) >> 16U;
        const std::uint64_t last = ((static_cast<std::uint32_t>(luck) >> 16U) * size) >> 16U;
        return from_bit(differ, first) ^ from_bit(differ, last) ^ (first > last ? differ : 0);
    }

    static std::uint64_t taken(const uniform& /*kind*/, std::uint64_t differ, std::uint64_t luck,
                               std::uint32_t /*size*/) {
        return differ & luck;
    }

    template <std::convertible_to<std::uint32_t> Size>
    void cross(const std::uint64_t* words, random_stream& random, Size size) {
        const std::uint64_t* const own = words + first_;
        const int count = count_;
        starling::detail::simd::gather(&child_[0], words, mates_.chosen(), count);
        const std::uint64_t key = random();
        const auto& kind = rules_->crossover();
        std::uint64_t* const child = &child_[0];
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            std::uint64_t luck = draw(key, i);
            if constexpr (std::same_as<typename Rules::crossover_type, uniform>)
                luck |= std::uint64_t{draw(key, i + word_block)} << 32U;
            child[i] = own[i] ^ taken(kind, own[i] ^ child[i], luck, size);
        }
        if (rules_->settings().crossover_rate == 1) return;
        const auto limit = static_cast<std::uint32_t>(rules_->settings().crossover_rate * 0x1p32);
        const std::uint64_t other_key = random();
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i)
            child[i] = mix(own[i], child[i], draw(other_key, i) < limit ? ~std::uint64_t{0} : 0);
    }

    void mutate(random_stream& random) {
        std::fill(child_.all.begin() + count_, child_.all.end(), 0);
        const std::uint32_t size = size_;
        for (int left = darts_(random); left > 0; left -= word_block) {
            const int count = std::min(left, word_block);
            const std::uint64_t key = random();
            const int padded = (count + 15) & ~15;
            STARLING_SIMD_LOOP
            for (int i = 0; i < padded; ++i) {
                const std::uint32_t drawn = draw(key, i);
                places_[i] = (((drawn >> 8U) * size) >> 24U) * word_block + drawn % word_block;
            }
            for (int i = 0; i < count; ++i)
                child_.all[places_[i] % word_block] ^= std::uint64_t{1} << (places_[i] / word_block);
        }
    }

    template <class Examiner>
    void evaluate(Examiner& examine, tally<bit_string>& sum) {
        const int first = first_;
        const int count = count_;
        const auto size = static_cast<int>(size_);
        const double sign = examine.sign();
        sum.evaluations += count;
        for (int i = 0; i < count; ++i) {
            try {
                // With its size in sight, the fitness sheds its loops over further words.
                if (size == 64) {
                    for (; i < count; ++i) value_[i] = sign * value_of(examine, 64, child_[i], first + i);
                } else {
                    for (; i < count; ++i) value_[i] = sign * value_of(examine, size & 63, child_[i], first + i);
                }
            } catch (...) {
                std::string cause = cause_of_exception();
                if (sum.first_failure.empty()) sum.first_failure = std::move(cause);
                value_[i] = failed;
            }
        }
    }

    template <class Examiner>
    static double value_of(Examiner& examine, int size, std::uint64_t word, int cell) {
        return static_cast<double>(examine.call(bit_string(one_word{size, word}), cell));
    }

    static bool replaces(if_not_worse /*policy*/, double child, double holder) { return child <= holder; }
    static bool replaces(if_better /*policy*/, double child, double holder) { return child < holder; }

    template <replacement Policy>
    static bool replaces(const Policy& policy, double child, double holder) {
        return child < failed && policy(score{child, 0}, score{holder, 0});
    }

    /// Gives how many children have failed or beaten the record. If any has, it must be called again after `take_note`.
    std::int64_t replace(const cells& parents, cells& next, double record) {
        const int count = count_;
        std::int64_t notable = 0;
        const std::uint64_t* const words = parents.x.words() + first_;
        const double* const ranks = parents.ranks.data() + first_;
        std::uint64_t* const next_words = next.x.words() + first_;
        double* const next_ranks = next.ranks.data() + first_;
        const auto& policy = rules_->settings().replacement;
        STARLING_SIMD_SUM(notable)
        for (int i = 0; i < count; ++i) {
            const double child = value_[i];
            const double holder = ranks[i];
            const std::uint64_t takes = replaces(policy, child, holder) ? ~std::uint64_t{0} : 0;
            next_words[i] = mix(words[i], child_[i], takes);
            next_ranks[i] = takes != 0 ? child : holder;
            notable += (child >= record ? 0 : 1) + (child == failed ? 1 : 0);
        }
        return notable;
    }

    /// Of the failures, and of the children that beat the record.
    void take_note(tally<bit_string>& sum) {
        for (int i = 0; i < count_; ++i) {
            if (std::isfinite(value_[i])) {
                sum.offer(bit_string(one_word{static_cast<int>(size_), child_[i]}), {value_[i]});
                continue;
            }
            ++sum.failures;
            if (sum.first_failure.empty()) sum.first_failure = "the fitness returned no finite number";
            value_[i] = failed;
        }
    }

    const Rules* rules_;
    std::uint32_t size_;
    boost::random::poisson_distribution<int> darts_;
    int first_ = 0;
    int count_ = 0;
    block_selection mates_;
    lanes<std::uint32_t> places_;
    lanes<double> value_;
    lanes<std::uint64_t> child_;
};

} // namespace starling::asyncopt::detail
