#pragma once

#include <asyncopt/detail/methods/cellular/examiner.hpp>
#include <asyncopt/detail/methods/cellular/generation.hpp>
#include <asyncopt/detail/methods/cellular/rules.hpp>
#include <asyncopt/detail/methods/cellular/tally.hpp>
#include <asyncopt/detail/methods/cellular/team_size.hpp>
#include <asyncopt/detail/methods/cellular/word_kernel.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/detail/os/steady_shares.hpp>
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
struct marching_orders {
    std::int64_t generation = 0;
    int end = 0; ///< the cells from here on stay as they are
    score record{};
    double sign = 1;
    std::uint64_t seed = 0;
    int threads = 1;
    std::stop_token stop{};
};

/// Two generations of cells, of which each step makes one from the other.
///
/// Cells come in fixed blocks, each with random numbers and a tally of its own, so it does not matter which thread
/// takes which.
template <class Fitness, search_space Space, class Settings>
class lockstep {
    using genome = typename Space::genome_type;
    using domain = domain_of<Space>;
    using rules_type = cellular_rules<domain, Settings>;
    using rank_type = typename rank_for<Fitness, genome>::type;
    using cells_type = generation<domain, rank_type>;
    static constexpr bool has_kernel = vectorisable<rules_type> && std::same_as<rank_type, double>;

public:
    lockstep(Fitness fitness, const Space& space, const Settings& settings)
        : fitness_(std::move(fitness)), coding_(space), rules_(settings, coding_.domain()),
          now_(rules_.domain(), rules_.size()), next_(now_) {
        if constexpr (has_kernel) in_words_ = word_kernel<rules_type>::suits(rules_);
        tallies_.resize(support::pieces_in(static_cast<std::size_t>(rules_.size()), block_size()));
    }

    [[nodiscard]] const rules_type& rules() const { return rules_; }

    [[nodiscard]] score member(int cell, genome& x) const {
        const score held = now_.score_of(cell);
        if (held.failed()) return held;
        genome code{};
        now_.x.load(cell, coding_.verbatim() ? x : code);
        if (!coding_.verbatim()) coding_.decode(code, x);
        return held;
    }

    /// Gives the blocks' tallies, in order.
    const std::vector<tally<genome>>& step(const marching_orders& orders) {
        const int team = team_.next(std::min(orders.threads, static_cast<int>(tallies_.size())));
        const auto start = std::chrono::steady_clock::now();
        starling::detail::steady_shares shares(tallies_.size(), static_cast<std::size_t>(team));
        support::share_pieces(static_cast<std::size_t>(team), 1, team, [&](support::piece_queue& /*unused*/) {
            work(orders, starling::detail::steady_shares::cursor(shares));
        });
        team_.record(team, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        std::swap(now_, next_);
        return tallies_;
    }

private:
    using examiner_type = examiner<Fitness, Space>;

    [[nodiscard]] std::size_t block_size() const { return in_words_ ? word_block : 16; }

    [[nodiscard]] auto make_kernel([[maybe_unused]] const marching_orders& orders) const {
        if constexpr (has_kernel) {
            const bool breeds = in_words_ && !rules_.refreshes(orders.generation);
            return breeds ? std::make_optional<word_kernel<rules_type>>(rules_) : std::nullopt;
        } else {
            return std::monostate{};
        }
    }

    void work(const marching_orders& orders, starling::detail::steady_shares::cursor queue) {
        const auto number = static_cast<std::uint64_t>(orders.generation);
        examiner_type examine(fitness_, coding_, orders.sign,
                              {.job_id = number * static_cast<std::uint64_t>(rules_.size()),
                               .seed = ~orders.seed,
                               .worker = static_cast<worker_id>(queue.thread()),
                               .stop = orders.stop,
                               .site = {.generation = orders.generation}});
        [[maybe_unused]] auto kernel = make_kernel(orders);
        genome child{};
        genome scratch{};
        const std::uint64_t seeds = starling::detail::derive_seed(orders.seed, number);
        for (support::piece blocks; queue.take(blocks);) {
            for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
                const auto first = static_cast<int>(block * block_size());
                const int last = std::min(rules_.size(), first + static_cast<int>(block_size()));
                random_stream random(starling::detail::derive_seed(seeds, block));
                tally<genome>& sum = tallies_[block];
                sum.reset(orders.record);
                if constexpr (has_kernel) {
                    sum.by_kernel = kernel && last <= orders.end &&
                                    kernel->run(now_, next_, first, last - first, random, examine, sum, sum.by_kernel);
                    if (sum.by_kernel) continue;
                }
                for (int cell = first; cell < last; ++cell) {
                    if (cell < orders.end && renew(orders, cell, child, scratch, random, examine, sum)) continue;
                    now_.x.load(cell, child);
                    next_.put(cell, child, now_.score_of(cell));
                }
            }
        }
    }

    /// False if the cell is to stay as it is.
    bool renew(const marching_orders& orders, int cell, genome& child, genome& scratch, random_stream& random,
               examiner_type& examine, tally<genome>& sum) {
        if (!rules_.alive(cell)) return false;
        const score held = now_.score_of(cell);
        const bool again = rules_.refreshes(orders.generation) && !held.failed();
        if (again) now_.x.load(cell, child);
        const std::optional<score> known = again ? std::nullopt : rules_.breed(now_, cell, child, scratch, random);
        const score judged = known ? *known : examine(child, cell, sum);
        if (!again && !rules_.admits(judged, held)) return false;
        next_.put(cell, child, judged);
        return true;
    }

    Fitness fitness_;
    coded_space<Space> coding_;
    rules_type rules_;
    cells_type now_;
    cells_type next_;
    std::vector<tally<genome>> tallies_;
    team_size team_;
    bool in_words_ = false;
};

} // namespace starling::asyncopt::detail
