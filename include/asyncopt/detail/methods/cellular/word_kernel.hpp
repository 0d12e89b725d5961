#pragma once

#include <asyncopt/crossover/crossover.hpp>
#include <asyncopt/crossover/one_point.hpp>
#include <asyncopt/crossover/two_point.hpp>
#include <asyncopt/crossover/uniform.hpp>
#include <asyncopt/detail/methods/cellular/block_array.hpp>
#include <asyncopt/detail/methods/cellular/block_result.hpp>
#include <asyncopt/detail/methods/cellular/block_selection.hpp>
#include <asyncopt/detail/methods/cellular/generation.hpp>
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

/// Breeds a block of cells whose genomes fit one 64-bit word. Each operator is a vectorised loop over the whole block,
/// with no branch in it, and draws from the same distribution as the policy itself.
template <vectorisable Rules>
class word_kernel {
    using cells = generation<bits, double>;
    static constexpr double failed = std::numeric_limits<double>::infinity();

public:
    /// Whether these rules can be run here.
    static bool supports(const Rules& rules) {
        return rules.domain().size() <= 64 && !rules.settings().lazy && flip_rate(rules) <= 0.25;
    }

    /// Mutation flips a Poisson number of uniformly chosen bits of the block. With a mean of m flips per bit, a bit
    /// ends up changed with the chance p = (1 - e^(-2m)) / 2, so m = -ln(1 - 2 p) / 2.
    explicit word_kernel(const Rules& rules) // NOLINT(*-member-init): each array is written before it is read
        : rules_(&rules), size_(static_cast<std::uint32_t>(rules.domain().size())),
          flip_count_(std::max(1e-300, -std::log1p(-2 * flip_rate(rules)) / 2 * size_ * kernel_block)) {}

    /// False, with nothing done, if one of the cells is empty. `known_full` spares that check: a block that the kernel
    /// has bred has no empty cell.
    template <class Evaluator>
    bool run(const cells& parents, cells& next, int first, int count, random_stream& random, Evaluator& evaluator,
             block_result<bit_string>& totals, bool known_full) {
        const double* const scores = parents.scores.data() + first;
        if (!known_full && std::find(scores, scores + count, failed) != scores + count) return false;
        first_ = first;
        count_ = count;
        mates_.choose(rules_->settings().selection, rules_->settings().topology, parents.scores.data(), first, count,
                      random);
        if (size_ == 64) {
            cross(parents.x.words(), random, std::integral_constant<std::uint32_t, 64>{});
        } else {
            cross(parents.x.words(), random, size_);
        }
        mutate(random);
        evaluate(evaluator, totals);
        if (replace(parents, next, totals.best.value) > 0) {
            record_outliers(totals);
            replace(parents, next, totals.best.value);
        }
        return true;
    }

private:
    static double flip_rate(const Rules& rules) { return gene_rate(rules.mutation().rate, rules.domain().size()); }

    static std::uint64_t from_bit(std::uint64_t word, std::uint64_t first) { return (word >> first) << first; }

    /// Those of the bits in which its parents differ that a child takes from the mate.
    static std::uint64_t crossover_mask(const one_point& /*kind*/, std::uint64_t differ, std::uint64_t random_bits,
                                        std::uint32_t size) {
        return from_bit(differ, ((static_cast<std::uint32_t>(random_bits) & 0xffffU) * size) >> 16U);
    }

    static std::uint64_t crossover_mask(const two_point& /*kind*/, std::uint64_t differ, std::uint64_t random_bits,
                                        std::uint32_t size) {
        const std::uint64_t first = ((static_cast<std::uint32_t>(random_bits) & 0xffffU) * size) >> 16U;
        const std::uint64_t last = ((static_cast<std::uint32_t>(random_bits) >> 16U) * size) >> 16U;
        return from_bit(differ, first) ^ from_bit(differ, last) ^ (first > last ? differ : 0);
    }

    static std::uint64_t crossover_mask(const uniform& /*kind*/, std::uint64_t differ, std::uint64_t random_bits,
                                        std::uint32_t /*size*/) {
        return differ & random_bits;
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
            std::uint64_t random_bits = hashed_bits(key, i);
            if constexpr (std::same_as<typename Rules::crossover_type, uniform>)
                random_bits |= std::uint64_t{hashed_bits(key, i + kernel_block)} << 32U;
            child[i] = own[i] ^ crossover_mask(kind, own[i] ^ child[i], random_bits, size);
        }
        if (rules_->settings().crossover_rate == 1) return;
        const auto limit = static_cast<std::uint32_t>(rules_->settings().crossover_rate * 0x1p32);
        const std::uint64_t other_key = random();
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i)
            child[i] = select_bits(own[i], child[i], hashed_bits(other_key, i) < limit ? ~std::uint64_t{0} : 0);
    }

    void mutate(random_stream& random) {
        std::fill(child_.all.begin() + count_, child_.all.end(), 0);
        const std::uint32_t size = size_;
        for (int left = flip_count_(random); left > 0; left -= kernel_block) {
            const int count = std::min(left, kernel_block);
            const std::uint64_t key = random();
            const int padded = (count + 15) & ~15;
            STARLING_SIMD_LOOP
            for (int i = 0; i < padded; ++i) {
                const std::uint32_t drawn = hashed_bits(key, i);
                places_[i] = (((drawn >> 8U) * size) >> 24U) * kernel_block + drawn % kernel_block;
            }
            for (int i = 0; i < count; ++i)
                child_.all[places_[i] % kernel_block] ^= std::uint64_t{1} << (places_[i] / kernel_block);
        }
    }

    template <class Evaluator>
    void evaluate(Evaluator& evaluator, block_result<bit_string>& totals) {
        const int first = first_;
        const int count = count_;
        const auto size = static_cast<int>(size_);
        const double sign = evaluator.sign();
        totals.evaluations += count;
        for (int i = 0; i < count; ++i) {
            try {
                // Knowing that the size fits one word, the compiler drops the fitness's loops over further words.
                if (size == 64) {
                    for (; i < count; ++i) value_[i] = sign * value_of(evaluator, 64, child_[i], first + i);
                } else {
                    for (; i < count; ++i) value_[i] = sign * value_of(evaluator, size & 63, child_[i], first + i);
                }
            } catch (...) {
                std::string cause = cause_of_exception();
                if (totals.first_failure.empty()) totals.first_failure = std::move(cause);
                value_[i] = failed;
            }
        }
    }

    template <class Evaluator>
    static double value_of(Evaluator& evaluator, int size, std::uint64_t word, int cell) {
        return static_cast<double>(evaluator.call(bit_string(one_word{size, word}), cell));
    }

    static bool replaces(if_not_worse /*policy*/, double child, double holder) { return child <= holder; }
    static bool replaces(if_better /*policy*/, double child, double holder) { return child < holder; }

    template <replacement Policy>
    static bool replaces(const Policy& policy, double child, double holder) {
        return child < failed && policy(score{child, 0}, score{holder, 0});
    }

    /// Writes the survivors to `next`. Gives how many children have failed or beaten `best_so_far`; if any has, it must
    /// be called again after `record_outliers`.
    std::int64_t replace(const cells& parents, cells& next, double best_so_far) {
        const int count = count_;
        std::int64_t outliers = 0;
        const std::uint64_t* const words = parents.x.words() + first_;
        const double* const scores = parents.scores.data() + first_;
        std::uint64_t* const next_words = next.x.words() + first_;
        double* const next_scores = next.scores.data() + first_;
        const auto& policy = rules_->settings().replacement;
        STARLING_SIMD_SUM(outliers)
        for (int i = 0; i < count; ++i) {
            const double child = value_[i];
            const double holder = scores[i];
            const std::uint64_t takes = replaces(policy, child, holder) ? ~std::uint64_t{0} : 0;
            next_words[i] = select_bits(words[i], child_[i], takes);
            next_scores[i] = takes != 0 ? child : holder;
            outliers += (child >= best_so_far ? 0 : 1) + (child == failed ? 1 : 0);
        }
        return outliers;
    }

    /// Adds the failures and the new best to `totals`, and gives every failure the value `failed`.
    void record_outliers(block_result<bit_string>& totals) {
        for (int i = 0; i < count_; ++i) {
            if (std::isfinite(value_[i])) {
                totals.offer(bit_string(one_word{static_cast<int>(size_), child_[i]}), {value_[i]});
                continue;
            }
            ++totals.failures;
            if (totals.first_failure.empty()) totals.first_failure = "the fitness returned no finite number";
            value_[i] = failed;
        }
    }

    const Rules* rules_;
    std::uint32_t size_;
    boost::random::poisson_distribution<int> flip_count_;
    int first_ = 0;
    int count_ = 0;
    block_selection mates_;
    block_array<std::uint32_t> places_;
    block_array<double> value_;
    block_array<std::uint64_t> child_;
};

} // namespace starling::asyncopt::detail
