#pragma once

#include <asyncopt/detail/methods/cellular/block_result.hpp>
#include <asyncopt/detail/methods/cellular/cell_evaluator.hpp>
#include <asyncopt/detail/methods/cellular/generation.hpp>
#include <asyncopt/detail/methods/cellular/rules.hpp>
#include <asyncopt/detail/methods/cellular/thread_tuner.hpp>
#include <asyncopt/detail/methods/cellular/word_kernel.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/detail/os/affinity_schedule.hpp>
#include <starling/random.hpp>
#include <starling/support/parallel.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <utility>
#include <variant>
#include <vector>

namespace starling::asyncopt::detail {

/// What one generation of a sweep is to do.
struct generation_plan {
    std::int64_t generation = 0;
    int end = 0; ///< the cells from here on stay as they are
    score best_so_far{};
    double sign = 1;
    std::uint64_t seed = 0;
    int threads = 1;
    std::stop_token stop{};
};

/// The synchronous update of a cellular genetic algorithm: each step breeds a whole generation from the one before, in
/// a second buffer.
///
/// Cells come in fixed blocks, each with a random stream and a `block_result` of its own, so the outcome does not
/// depend on which thread takes which.
template <class Fitness, search_space Space, class Settings>
class synchronous_grid {
    using genome = typename Space::genome_type;
    using domain = domain_of<Space>;
    using rules_type = cellular_rules<domain, Settings>;
    using stored_type = typename stored_score_for<Fitness, genome>::type;
    using cells_type = generation<domain, stored_type>;
    static constexpr bool has_kernel = vectorisable<rules_type> && std::same_as<stored_type, double>;

public:
    synchronous_grid(Fitness fitness, const Space& space, const Settings& settings)
        : fitness_(std::move(fitness)), coding_(space), rules_(settings, coding_.domain()),
          current_(rules_.domain(), rules_.size()), next_(current_) {
        if constexpr (has_kernel) uses_kernel_ = word_kernel<rules_type>::supports(rules_);
        block_results_.resize(support::pieces_in(static_cast<std::size_t>(rules_.size()), block_size()));
    }

    [[nodiscard]] const rules_type& rules() const { return rules_; }

    [[nodiscard]] score member(int cell, genome& x) const {
        const score held = current_.score_of(cell);
        if (held.failed()) return held;
        genome code{};
        current_.x.load(cell, coding_.verbatim() ? x : code);
        if (!coding_.verbatim()) coding_.decode(code, x);
        return held;
    }

    /// Gives the blocks' results, in order.
    const std::vector<block_result<genome>>& step(const generation_plan& plan) {
        const int threads_used = tuner_.next(std::min(plan.threads, static_cast<int>(block_results_.size())));
        const auto start = std::chrono::steady_clock::now();
        starling::detail::affinity_schedule schedule(block_results_.size(), static_cast<std::size_t>(threads_used));
        support::share_pieces(static_cast<std::size_t>(threads_used), 1, threads_used,
                              [&](support::piece_queue& /*unused*/) {
                                  update_blocks(plan, starling::detail::affinity_schedule::cursor(schedule));
                              });
        tuner_.record(threads_used, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        std::swap(current_, next_);
        return block_results_;
    }

private:
    using evaluator_type = cell_evaluator<Fitness, Space>;

    [[nodiscard]] std::size_t block_size() const { return uses_kernel_ ? kernel_block : 16; }

    [[nodiscard]] auto make_kernel([[maybe_unused]] const generation_plan& plan) const {
        if constexpr (has_kernel) {
            const bool breeds = uses_kernel_ && !rules_.refreshes(plan.generation);
            return breeds ? std::make_optional<word_kernel<rules_type>>(rules_) : std::nullopt;
        } else {
            return std::monostate{};
        }
    }

    void update_blocks(const generation_plan& plan, starling::detail::affinity_schedule::cursor queue) {
        const auto number = static_cast<std::uint64_t>(plan.generation);
        evaluator_type evaluator(fitness_, coding_, plan.sign,
                                 {.job_id = number * static_cast<std::uint64_t>(rules_.size()),
                                  .seed = ~plan.seed,
                                  .worker = static_cast<worker_id>(queue.thread()),
                                  .stop = plan.stop,
                                  .site = {.generation = plan.generation}});
        [[maybe_unused]] auto kernel = make_kernel(plan);
        genome child{};
        genome scratch{};
        const std::uint64_t seeds = starling::detail::derive_seed(plan.seed, number);
        for (support::piece blocks; queue.take(blocks);) {
            for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
                const auto first = static_cast<int>(block * block_size());
                const int last = std::min(rules_.size(), first + static_cast<int>(block_size()));
                random_stream random(starling::detail::derive_seed(seeds, block));
                block_result<genome>& totals = block_results_[block];
                totals.reset(plan.best_so_far);
                if constexpr (has_kernel) {
                    totals.by_kernel =
                        kernel && last <= plan.end &&
                        kernel->run(current_, next_, first, last - first, random, evaluator, totals, totals.by_kernel);
                    if (totals.by_kernel) continue;
                }
                for (int cell = first; cell < last; ++cell) {
                    if (cell < plan.end && update_cell(plan, cell, child, scratch, random, evaluator, totals)) continue;
                    current_.x.load(cell, child);
                    next_.put(cell, child, current_.score_of(cell));
                }
            }
        }
    }

    /// Breeds and evaluates a cell's child, or in a refresh evaluates its holder again. False if the cell stays as it
    /// is.
    bool update_cell(const generation_plan& plan, int cell, genome& child, genome& scratch, random_stream& random,
                     evaluator_type& evaluator, block_result<genome>& totals) {
        if (!rules_.alive(cell)) return false;
        const score held = current_.score_of(cell);
        const bool refreshing = rules_.refreshes(plan.generation) && !held.failed();
        if (refreshing) current_.x.load(cell, child);
        const std::optional<score> known =
            refreshing ? std::nullopt : rules_.breed(current_, cell, child, scratch, random);
        const score scored = known ? *known : evaluator(child, cell, totals);
        if (!refreshing && !rules_.replaces(scored, held)) return false;
        next_.put(cell, child, scored);
        return true;
    }

    Fitness fitness_;
    coded_space<Space> coding_;
    rules_type rules_;
    cells_type current_;
    cells_type next_;
    std::vector<block_result<genome>> block_results_;
    thread_tuner tuner_;
    bool uses_kernel_ = false;
};

} // namespace starling::asyncopt::detail
