#pragma once

#include <asyncopt/detail/coding.hpp>
#include <asyncopt/detail/duel.hpp>
#include <asyncopt/detail/judging.hpp>
#include <asyncopt/detail/recall.hpp>
#include <asyncopt/detail/scoreboard.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/site.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/random.hpp>

#include <concepts>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>

namespace starling::asyncopt::detail {

enum class origin : std::uint8_t { bred, suggested, resampled };

/// The part of a search that knows nothing of jobs and workers: it proposes points and takes in their scores.
/// `Breeder` is a `breeder`, or a `rewinder` under a validator.
template <search_space Space, std::copy_constructible Breeder>
class planner {
    static constexpr bool on_box = std::same_as<Space, box>;

public:
    using genome = typename Space::genome_type;

    struct proposal {
        genome code{};
        genome x{}; ///< read it through `point_of`
        typename Breeder::memo memo{};
        origin from = origin::bred;
        std::uint64_t contender = 0;
    };

    template <class Updater>
    planner(Space space, const Updater& updater, const search_options& options)
        : board_(options), coding_(std::move(space)),
          breeder_(updater, coding_.domain(), {.budget = options.max_evaluations, .noisy = options.noisy}),
          random_(options.seed), job_seeds_(random_()) {
        if (options.noisy) duel_.emplace(options.max_evaluations);
        clear_memory();
    }

    [[nodiscard]] const scoreboard<genome>& board() const { return board_; }
    [[nodiscard]] scoreboard<genome>& board() { return board_; }
    [[nodiscard]] const Breeder& updater() const { return breeder_; }
    [[nodiscard]] Breeder& updater() { return breeder_; }
    [[nodiscard]] const Space& space() const { return coding_.space(); }

    [[nodiscard]] proposal blank() const { return {.code = coding_.blank()}; }
    [[nodiscard]] const genome& point_of(const proposal& p) const { return coding_.verbatim() ? p.code : p.x; }
    [[nodiscard]] std::uint64_t seed_of(std::uint64_t job) const {
        return starling::detail::derive_seed(job_seeds_, job);
    }

    [[nodiscard]] site site_of(const proposal& p) const {
        return p.from == origin::bred ? breeder_.live().site(p.memo) : site{};
    }

    [[nodiscard]] std::optional<solution<genome>> member(int index) const {
        proposal held = blank();
        const score judged = breeder_.live().member(index, held.code);
        if (judged.failed()) return std::nullopt;
        coding_.decode(held.code, held.x);
        return solution_of(point_of(held), judged, board_.sign());
    }

    /// A point that the updater did not ask for.
    [[nodiscard]] proposal foreign(const genome& x) const {
        return {.code = coding_.encode(x), .x = x, .from = origin::suggested};
    }

    void suggest(const genome& x) { suggested_.push_back(foreign(coding_.rounded(x))); }
    [[nodiscard]] bool ready() const { return !suggested_.empty() || breeder_.ready(); }

    void set_limits(const search_options& limits) {
        board_.set_limits(limits);
        if (duel_) duel_->plan(limits.max_evaluations);
    }

    void propose(proposal& next, std::int64_t in_flight) {
        if (!suggested_.empty()) {
            next = std::move(suggested_.front());
            suggested_.pop_front();
        } else if (!duel_ || !resample(*duel_, next, board_.evaluations() + in_flight)) {
            breed(next);
            if constexpr (on_box) {
                if (recall_) avoid_repeat(*recall_, next);
            }
        }
    }

    /// Tells the updater.
    void learn(const proposal& told, score judged, std::span<const double> constraints) {
        if (told.from == origin::bred) breeder_.tell(told.code, judged, told.memo, constraints);
        if (told.from == origin::suggested) breeder_.adopt(told.code, judged, constraints);
    }

    /// Tells the updater that no result will come.
    void forget(const proposal& lost) {
        if (lost.from == origin::bred) breeder_.forget(lost.memo);
    }

    /// Keeps a point with integers from being evaluated again.
    void remember([[maybe_unused]] const proposal& told, [[maybe_unused]] score judged) {
        if constexpr (on_box) {
            if (recall_) recall_->keep(told.x, judged);
        }
    }

    void clear_memory() {
        if constexpr (on_box) {
            if (!duel_) recall_ = recall::for_box(space());
        }
    }

    /// Lets a result that is beyond doubt become the best.
    void credit(const proposal& told, score judged) {
        remember(told, judged);
        if (duel_) {
            weigh(*duel_, told, judged);
        } else {
            board_.offer(point_of(told), judged);
        }
    }

private:
    void breed(proposal& next) {
        next.from = origin::bred;
        next.memo = breeder_.ask(next.code, random_);
        coding_.decode(next.code, next.x);
    }

    /// Answers from memory while the updater proposes known points, and turns to uniform ones if it goes on doing so.
    void avoid_repeat(const recall& memory, proposal& next)
        requires on_box
    {
        for (int attempt = 0; attempt < 100; ++attempt) {
            const std::optional<score> known = memory.find(next.x);
            if (!known) return;
            if (next.from == origin::bred) breeder_.tell(next.code, *known, next.memo);
            if (attempt < 30 && breeder_.ready()) {
                breed(next);
            } else {
                next = foreign(space().sample(random_));
            }
        }
    }

    bool resample(duel<genome>& contest, proposal& next, std::int64_t job) {
        const auto* const contender = contest.next(job, [&] {
            std::optional<genome> x = breeder_.estimate();
            if (!x) return x;
            coding_.decode(next.code = *x, next.x);
            return std::optional(point_of(next));
        });
        if (contender == nullptr) return false;
        (coding_.verbatim() ? next.code : next.x) = contender->x;
        next.from = origin::resampled;
        next.contender = contender->tag;
        return true;
    }

    /// Under noise the best is the duel's champion, and a single value only until there is one.
    void weigh(duel<genome>& contest, const proposal& told, score judged) {
        if (told.from == origin::resampled) {
            contest.tell(told.contender, judged);
        } else {
            contest.offer(point_of(told), judged, told.from == origin::suggested);
        }
        if (const auto& champion = contest.champion()) {
            board_.replace(champion->x, champion->mean, champion->samples, champion->doubt());
        } else {
            board_.offer(point_of(told), judged);
        }
    }

    scoreboard<genome> board_;
    coding<Space> coding_;
    Breeder breeder_;
    std::deque<proposal> suggested_;
    std::optional<duel<genome>> duel_;
    std::optional<recall> recall_;
    random_stream random_;
    std::uint64_t job_seeds_;
};

} // namespace starling::asyncopt::detail
