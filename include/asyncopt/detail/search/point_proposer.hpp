#pragma once

#include <asyncopt/detail/search/allowed_points.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/detail/search/evaluation_cache.hpp>
#include <asyncopt/detail/search/pareto_archive.hpp>
#include <asyncopt/detail/search/repeats/noisy_incumbent.hpp>
#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/detail/search/required_evaluations.hpp>
#include <asyncopt/detail/search/scoreboard.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/site.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

enum class origin : std::uint8_t { bred, suggested, resampled, required };

/// The part of a search that knows nothing of open jobs: it proposes points and takes in their scores.
/// `Adapter` is an `updater_adapter`, or a `rollback_updater` under a validator.
template <search_space Space, std::copy_constructible Adapter>
class point_proposer {
    using domain_type = domain_of<Space>;

    static constexpr bool on_box = std::same_as<Space, box>;

public:
    using genome = typename Space::genome_type;
    using code_type = typename domain_type::genome_type;

    struct proposal {
        code_type code{};
        genome x{}; ///< read it through `point_of`
        typename Adapter::memo memo{};
        origin from = origin::bred;
        std::uint64_t candidate = 0; ///< the tag of a resampled or required point
        std::uint64_t seed = 0;
        asyncopt::site site{};
        int patience = 0;
        bool retried = false;

        /// Its memo is no longer valid, so its result will be adopted.
        void detach() {
            if (from == origin::bred) from = origin::suggested;
        }
    };

    /// The evaluation behind a best.
    struct incumbent {
        proposal point;
        observation judged;
        std::vector<worker_id> workers; ///< one, or a quorum
    };

    template <class Updater>
    point_proposer(Space space, const Updater& updater, const search_options& options)
        : board_(options), coding_(std::move(space)),
          start_([updater](const domain_type& domain, const run_plan& plan) {
              return Adapter(updater.start(domain, plan));
          }),
          updater_(start_(coding_.domain(), {.budget = options.max_evaluations, .noisy = options.noisy})),
          random_(options.seed), job_seeds_(random_()) {
        if (options.noisy) noisy_.emplace(options.max_evaluations);
        clear_memory();
    }

    [[nodiscard]] const scoreboard<genome>& board() const { return board_; }
    [[nodiscard]] scoreboard<genome>& board() { return board_; }
    [[nodiscard]] const Adapter& updater() const { return *updater_; } // NOLINT(bugprone-unchecked-optional-access)
    [[nodiscard]] Adapter& updater() { return *updater_; }             // NOLINT(bugprone-unchecked-optional-access)
    [[nodiscard]] const Space& space() const { return coding_.space(); }

    [[nodiscard]] const coding<Space>& rules() const { return coding_.rules(); }
    [[nodiscard]] proposal blank() const { return {.code = coding_.blank()}; }
    [[nodiscard]] const genome& point_of(const proposal& p) const { return coding_.genome_of(p.code, p.x); }
    [[nodiscard]] std::uint64_t seed_of(std::uint64_t job) const {
        return starling::detail::derive_seed(job_seeds_, job);
    }

    /// The latest few single results that have been the best, the last of them at the back.
    [[nodiscard]] const std::deque<incumbent>& incumbents() const { return incumbents_; }

    /// Counts the changes of the best point; under noise it stands still.
    [[nodiscard]] std::uint64_t best_number() const { return best_number_; }

    /// Null unless the search is noisy.
    [[nodiscard]] const noisy_incumbent<genome>* noisy_best() const { return noisy_ ? &*noisy_ : nullptr; }

    [[nodiscard]] const pareto_archive<genome>& front() const { return front_; }
    [[nodiscard]] const required_evaluations<>& required() const { return required_; }
    [[nodiscard]] required_evaluations<>& required() { return required_; }

    /// As `required_evaluations` has it; 0 in any space but a box.
    [[nodiscard]] std::int64_t jacobian_cost() const {
        if constexpr (on_box) return required_.jacobian_cost(space(), board_);
        return 0;
    }

    void plan_jacobian([[maybe_unused]] bool ending) {
        if constexpr (on_box) required_.plan_jacobian(space(), board_, ending);
    }

    /// Whether a point may be evaluated, or become the best.
    [[nodiscard]] bool allows(const genome& x) const { return allowed_.contains(space(), x); }

    /// For a job whose result is not wanted.
    [[nodiscard]] genome any_point(random_stream& random) const { return allowed_.any(coding_, random); }

    [[nodiscard]] std::optional<solution<genome>> member(int index) const {
        proposal held = blank();
        const score judged = updater().live().member(index, held.code);
        if (judged.failed()) return std::nullopt;
        coding_.decode(held.code, held.x);
        return solution_of(point_of(held), judged, board_.sign());
    }

    /// A point that the updater did not ask for.
    [[nodiscard]] proposal foreign(const genome& x) const {
        return {.code = coding_.encode(x), .x = x, .from = origin::suggested};
    }

    /// Whether the domain has changed by it. `restart` then follows.
    bool suggest(const genome& x) {
        proposal start = foreign(coding_.nearest(x));
        allowed_.add_known(space(), start.x);
        suggested_.push_back(std::move(start));
        return !begun_ && coding_.take_start(suggested_.back().x);
    }

    /// False for a failure, and for a point that is not one of the space.
    bool add_old(const genome& x, const outcome& result)
        requires on_box
    {
        const std::optional<genome> admitted = coding_.rules().admitted(x);
        if (!admitted || result.failed()) return false;
        required_.add_old(*admitted, board_.judge(result));
        allowed_.add_known(space(), *admitted);
        return old_due_ = true;
    }

    [[nodiscard]] bool has_suggestions() const { return !suggested_.empty() || required_.old().round_due(); }

    /// Puts a point whose evaluation has said nothing about it ahead of all others. It keeps its seed.
    void retry(proposal point) { retries_.push_back(std::move(point)); }

    /// Whether a point can be had, if only a repeated one.
    [[nodiscard]] bool can_propose() const { return queued() || updater().ready(); }
    [[nodiscard]] bool ready() const { return queued() || (!(cache_ && cache_->full()) && updater().ready()); }

    [[nodiscard]] bool caches() const { return cache_.has_value(); }

    /// Whether every point has been proposed.
    [[nodiscard]] bool exhausted() const { return cache_ && cache_->full() && !queued(); }

    void set_limits(const search_options& limits) {
        board_.set_limits(limits);
        if (noisy_) noisy_->plan(limits.max_evaluations);
        const auto before = std::exchange(cache_, std::nullopt);
        clear_memory();
        if (before && cache_) cache_->absorb(*before);
    }

    void propose(proposal& next, std::uint64_t job, std::int64_t in_flight) {
        if (!retries_.empty()) [[unlikely]] {
            next = std::move(retries_.front());
            retries_.pop_front();
            next.retried = true;
            return;
        }
        if (!suggested_.empty()) {
            next = std::move(suggested_.front());
            suggested_.pop_front();
        } else if (!(required_.awaited() && take_required(next, job, in_flight)) &&
                   !(noisy_ && resample(*noisy_, next, board_.evaluations() + in_flight))) {
            breed(next);
            if (cache_ && !cache_->full()) avoid_repeat(*cache_, next);
        }
        if (cache_) cache_->reserve(point_of(next));
        next.seed = seed_of(job);
        next.patience = 0;
        next.retried = false;
    }

    /// Tells the updater.
    void learn(const proposal& told, const observation& seen) {
        if (!allowed_.restricted(space()) || seen.failed()) [[likely]]
            return pass_on(told, seen);
        observation whole = seen;
        allowed_.add_values(coding_, point_of(told), whole);
        pass_on(told, whole);
    }

    /// Tells the updater that no result will come.
    void forget(const proposal& lost) {
        if (lost.from == origin::bred) updater().forget(lost.memo);
        if (lost.from == origin::required) required_.lose(lost.candidate);
        if (cache_) cache_->release(point_of(lost));
    }

    /// Keeps a point of a discrete space from being evaluated again.
    void remember(const proposal& told, const observation& seen) {
        if (cache_) cache_->keep(point_of(told), seen);
    }

    void forget_failures() {
        if (cache_) cache_->forget_failures();
    }

    void clear_memory() {
        if (!noisy_) cache_ = evaluation_cache<Space>::start(space(), board_.options().max_evaluations);
        if constexpr (on_box) {
            if (cache_ && allowed_.restricted(space()))
                cache_->exclude(space(), [&](const genome& x) { return !allows(x); });
        }
    }

    /// Lets a result that is beyond doubt become the best. `workers` have given it.
    void offer_as_best(const proposal& told, const observation& judged, std::span<const worker_id> workers) {
        remember(told, judged);
        if constexpr (on_box) {
            if (told.from == origin::required)
                required_.receive(space(), board_, told.candidate, point_of(told), judged);
        }
        if (judged.parts && front_.offer(point_of(told), judged, workers)) board_.note_progress();
        if (noisy_) {
            if (told.from == origin::resampled) {
                noisy_->tell(told.candidate, {judged,
                                              workers.empty() ? anonymous : workers.front(),
                                              told.seed,
                                              {workers.begin(), workers.end()}});
            } else {
                noisy_->offer(point_of(told), judged, told.from == origin::suggested);
            }
            if (report_champion(*noisy_)) return;
        }
        if (!board_.offer(point_of(told), judged)) return;
        if (incumbents_.size() == 4) incumbents_.pop_front();
        incumbents_.push_back({told, judged, {workers.begin(), workers.end()}});
        best_number_ += noisy_ ? 0U : 1U;
    }

    /// The best stays, with another score.
    void revise_best(const observation& judged) {
        incumbent& best = incumbents_.back();
        if (std::exchange(best.judged, judged) == judged) return;
        board_.withdraw();
        board_.offer(point_of(best.point), judged);
    }

    /// Takes the points that a worker has vouched for off the front, or all for `anonymous`, to be evaluated again.
    void doubt_front(worker_id worker) {
        for (const genome& x : front_.withdraw(worker)) suggested_.push_back(foreign(x));
    }

    /// Under noise, the means lose the samples that a worker has vouched for.
    void retract_samples(worker_id worker) {
        if (!noisy_ || !noisy_->retract(worker)) return;
        board_.withdraw();
        report_champion(*noisy_);
    }

    /// Under noise, a point whose values have shifted since the last call.
    auto take_change() { return noisy_ ? noisy_->take_change() : std::nullopt; }

    /// Starts the updater afresh on what is left of the budget. The caller detaches the proposals that are out.
    void restart() {
        const std::int64_t budget = board_.options().max_evaluations;
        const std::int64_t left = budget > 0 ? std::max<std::int64_t>(1, budget - board_.evaluations()) : 0;
        updater_.emplace(start_(coding_.domain(), {.budget = left, .noisy = board_.noisy()}));
        for (proposal& point : retries_) point.detach();
        old_due_ = !required_.old().entries().empty();
        clear_memory();
    }

    /// From now on points are judged by their means, beginning with `x` if it has been sampled. `restart` follows.
    void find_noisy(const genome& x, std::span<const sample> taken) {
        board_.find_noisy();
        cache_.reset();
        ++best_number_;
        noisy_incumbent<genome>& noisy_best = noisy_ ? *noisy_ : noisy_.emplace(board_.options().max_evaluations);
        if (taken.empty()) return;
        board_.withdraw();
        noisy_best.start_from(x, taken);
        report_champion(noisy_best);
    }

private:
    [[nodiscard]] bool queued() const { return !suggested_.empty() || !retries_.empty() || required_.has_unsent(); }

    void pass_on(const proposal& told, const observation& seen) {
        if (told.from == origin::bred) updater().tell(told.code, seen, told.memo);
        if (told.from == origin::suggested) updater().adopt(told.code, seen);
    }

    bool take_required([[maybe_unused]] proposal& next, [[maybe_unused]] std::uint64_t job,
                       [[maybe_unused]] std::int64_t in_flight) {
        if constexpr (on_box) {
            if (const auto due = required_.next(board_, job, in_flight)) {
                next = foreign(due->first);
                next.from = origin::required;
                next.candidate = due->second;
                return true;
            }
        }
        return false;
    }

    [[gnu::noinline]] void pass_on_old_results() {
        if constexpr (on_box) {
            for (const auto& [rank, old] : required_.old().entries()) {
                const proposal point = foreign(old.x);
                learn(point, old.judged);
                // Only fresh values may show that a space is exhausted, or stand on a front.
                if (old.fresh || (cache_ && !cache_->complete() && old.judged.objectives().empty()))
                    remember(point, old.judged);
            }
            if (board_.best() && !noisy_) learn(foreign(point_of(incumbents_.back().point)), incumbents_.back().judged);
        }
    }

    void breed(proposal& next) {
        if (!begun_) [[unlikely]]
            begin();
        if (std::exchange(old_due_, false)) [[unlikely]]
            pass_on_old_results();
        ask_updater(next);
        if (allowed_.restricted(space())) [[unlikely]]
            meet_cheap_constraints(next);
    }

    [[gnu::noinline]] void begin() {
        if (coding_.awaits_start()) require_bounded("asyncopt::search", space());
        allowed_.begin(coding_, random_);
        begun_ = true;
    }

    void ask_updater(proposal& next) {
        next.from = origin::bred;
        next.memo = updater().ask(next.code, random_);
        next.site = updater().live().site(next.memo);
        coding_.decode(next.code, next.x);
    }

    /// A point that cannot be moved within them is told as an infeasible one without a value.
    [[gnu::noinline]] void meet_cheap_constraints(proposal& next) {
        for (int attempt = 0; !allowed_.move_within(coding_, next.code); ++attempt) {
            updater().tell(next.code, score{no_value, no_value}, next.memo);
            if (attempt == 10 || !updater().ready()) {
                next = foreign(allowed_.sample(coding_, random_));
                return;
            }
            ask_updater(next);
        }
        coding_.decode(next.code, next.x);
    }

    /// Answers from memory while the updater proposes known points, and turns to uniform ones if it goes on doing so.
    void avoid_repeat(evaluation_cache<Space>& memory, proposal& next) {
        for (int attempt = 0; attempt < 100; ++attempt) {
            if (!memory.taken(point_of(next))) return;
            if (next.from == origin::bred) {
                const observation* const known = memory.find(point_of(next));
                known != nullptr ? updater().tell(next.code, *known, next.memo) : updater().forget(next.memo);
            }
            if (attempt < 30 && updater().ready()) {
                breed(next);
            } else {
                next = foreign(allowed_.sample(coding_, random_));
            }
        }
        if (const auto rest = memory.first_free(space())) next = foreign(*rest);
    }

    bool resample(noisy_incumbent<genome>& noisy_best, proposal& next, std::int64_t job) {
        const auto* const candidate = noisy_best.next(job, [&] {
            const std::optional<code_type> code = updater().estimate();
            if (!code) return std::optional<genome>();
            coding_.decode(next.code = *code, next.x);
            return allows(point_of(next)) ? std::optional(point_of(next)) : std::nullopt;
        });
        if (candidate == nullptr) return false;
        coding_.genome_of(next.code, next.x) = candidate->x;
        next.from = origin::resampled;
        next.candidate = candidate->tag;
        next.site = {};
        return true;
    }

    /// Under noise the best is the champion of `noisy_incumbent`, and a single value only until there is one.
    bool report_champion(const noisy_incumbent<genome>& noisy_best) {
        const auto& champion = noisy_best.champion();
        if (!champion) return false;
        board_.replace(champion->x, champion->values.mean_observation(), champion->values.samples(),
                       champion->values.doubt());
        return true;
    }

    scoreboard<genome> board_;
    coded_space<Space> coding_;
    std::function<Adapter(const domain_type&, const run_plan&)> start_;
    std::optional<Adapter> updater_; ///< never empty; a state need not be assignable
    std::deque<proposal> suggested_;
    std::deque<proposal> retries_;
    std::deque<incumbent> incumbents_;
    std::uint64_t best_number_ = 0;
    std::optional<noisy_incumbent<genome>> noisy_;
    std::optional<evaluation_cache<Space>> cache_;
    pareto_archive<genome> front_;
    required_evaluations<> required_;
    [[no_unique_address]] allowed_points<Space> allowed_;
    random_stream random_;
    std::uint64_t job_seeds_;
    bool begun_ = false;   ///< the updater has been asked
    bool old_due_ = false; ///< it has yet to be given the old results
};

} // namespace starling::asyncopt::detail
