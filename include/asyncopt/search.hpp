#pragma once

#include <asyncopt/detail/breeder.hpp>
#include <asyncopt/detail/coding.hpp>
#include <asyncopt/detail/duel.hpp>
#include <asyncopt/detail/job_table.hpp>
#include <asyncopt/detail/recall.hpp>
#include <asyncopt/detail/scoreboard.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/error.hpp>
#include <starling/random.hpp>

#include <concepts>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>

namespace starling::asyncopt {

/// An optimisation as a state machine: ask for jobs, and tell their results in any order, late, twice or never.
///
/// It has no threads, clock or network. Its state follows from its settings and the ordered calls made to it, and a
/// copy carries on as the original would. Calls must not overlap.
template <search_space Space, class Updater>
class search {
    using domain_type = typename detail::coding<Space>::domain_type;
    static constexpr bool on_box = std::same_as<Space, box>;
    static_assert(detail::explain_updater<Updater, domain_type>());

public:
    using genome_type = typename Space::genome_type;
    using job_type = job<genome_type>;
    using result_type = outcome;

    /// A search that never calls itself done.
    search(Space space, const Updater& updater, std::uint64_t seed = 0)
        : search(std::move(space), updater, search_options{.seed = seed}) {}

    /// Throws argument_error for settings that cannot work, the updater's included.
    search(Space space, const Updater& updater, const search_options& options)
        : board_(options), coding_(std::move(space)),
          breeder_(updater, coding_.domain(), {.budget = options.max_evaluations, .noisy = options.noisy}),
          jobs_(record{.code = coding_.blank()}), random_(options.seed), job_seeds_(random_()) {
        if (options.noisy) duel_.emplace(options.max_evaluations);
        if constexpr (on_box) {
            if (!options.noisy) recall_ = detail::recall::for_box(coding_.space());
        }
    }

    /// Queues a point, such as a starting point, ahead of the updater's. The updater adopts its result.
    void suggest(const genome_type& x) {
        suggested_.push_back({.code = coding_.encode(x), .x = x, .from = origin::suggested});
    }

    /// Always gives a job, also past the budget. At a barrier the open jobs are repeated in turn.
    job_type ask([[maybe_unused]] worker_id worker = anonymous) {
        if (has_fresh_job()) return fresh_job();
        if (jobs_.size() == 0) throw error("asyncopt::search: the updater is not ready, yet it has no job in flight");
        const auto [id, open] = jobs_.next_from(next_repeat_);
        next_repeat_ = id + 1;
        return make_job(id, open);
    }

    /// Gives no job when the search is done, at a barrier, or when the jobs in flight would use up the budget.
    std::optional<job_type> try_ask(worker_id worker = anonymous) {
        if (done() || !board_.affords(in_flight() + 1) || (in_flight() > 0 && !has_fresh_job())) return std::nullopt;
        return ask(worker);
    }

    receipt tell(std::uint64_t id, const outcome& result, [[maybe_unused]] worker_id worker = anonymous) {
        const record* const open = jobs_.close(id);
        if (open == nullptr) return refuse(id);
        const score judged = board_.count(result);
        if (open->from == origin::bred) breeder_.tell(open->code, judged, open->memo, result.constraints());
        if (open->from == origin::suggested) breeder_.adopt(open->code, judged, result.constraints());
        if constexpr (on_box) {
            if (recall_) recall_->keep(open->x, judged);
        }
        if (duel_) {
            weigh(*duel_, *open, judged);
        } else {
            board_.offer(point_of(*open), judged);
        }
        return receipt::accepted;
    }

    /// Gives a job up as lost, which frees its share of the budget for `try_ask`. False if it is not open.
    bool abandon(std::uint64_t id) {
        const record* const open = jobs_.close(id);
        if (open != nullptr && open->from == origin::bred) breeder_.forget(open->memo);
        return open != nullptr;
    }

    /// The best point so far; none until an evaluation succeeds.
    [[nodiscard]] const std::optional<solution<genome_type>>& best() const { return board_.best(); }

    /// True once a stopping rule has been met. When `try_ask` gives nothing and this is false, ask again after a tell.
    [[nodiscard]] bool done() const { return reason().has_value(); }
    [[nodiscard]] std::optional<stop_reason> reason() const { return board_.reason(); }

    /// Accepted results, failures included.
    [[nodiscard]] std::int64_t evaluations() const { return board_.evaluations(); }
    [[nodiscard]] std::int64_t failures() const { return board_.failures(); }
    [[nodiscard]] const std::string& first_failure() const { return board_.first_failure(); }
    [[nodiscard]] std::int64_t in_flight() const { return jobs_.size(); }

    /// Tells that came after their job expired.
    [[nodiscard]] std::int64_t late() const { return late_; }

private:
    using breeder_type = detail::breeder<domain_type, Updater>;

    enum class origin : std::uint8_t { bred, suggested, resampled };

    struct record {
        genome_type code{};
        genome_type x{}; ///< read it through `point_of`
        typename breeder_type::memo memo{};
        origin from = origin::bred;
        std::uint64_t contender = 0;
    };

    [[nodiscard]] const genome_type& point_of(const record& job) const { return coding_.verbatim() ? job.code : job.x; }
    [[nodiscard]] bool has_fresh_job() const { return !suggested_.empty() || breeder_.ready(); }

    [[nodiscard]] job_type make_job(std::uint64_t id, const record& open) const {
        return {.id = id, .x = point_of(open), .seed = starling::detail::derive_seed(job_seeds_, id)};
    }

    job_type fresh_job() {
        record& next = jobs_.draft();
        if (!suggested_.empty()) {
            next = std::move(suggested_.front());
            suggested_.pop_front();
        } else if (!duel_ || !resample(*duel_, next)) {
            breed(next);
            if constexpr (on_box) {
                if (recall_) avoid_repeat(*recall_, next);
            }
        }
        jobs_.open(next_id_);
        if (in_flight() > board_.options().max_in_flight) expire_oldest();
        return make_job(next_id_++, next);
    }

    void breed(record& next) {
        next.from = origin::bred;
        next.memo = breeder_.ask(next.code, random_);
        coding_.decode(next.code, next.x);
    }

    /// Answers from memory while the updater proposes known points, and turns to uniform ones if it goes on doing so.
    void avoid_repeat(const detail::recall& memory, record& next)
        requires on_box
    {
        for (int attempt = 0; attempt < 100; ++attempt) {
            const std::optional<score> known = memory.find(next.x);
            if (!known) return;
            if (next.from == origin::bred) breeder_.tell(next.code, *known, next.memo);
            if (attempt < 30 && breeder_.ready()) {
                breed(next);
            } else {
                next.from = origin::suggested;
                next.x = coding_.space().sample(random_);
                next.code = coding_.encode(next.x);
            }
        }
    }

    void expire_oldest() {
        const std::uint64_t id = jobs_.next_from(expired_below_).first;
        abandon(id);
        expired_below_ = id + 1;
    }

    receipt refuse(std::uint64_t id) {
        if (id >= next_id_) return receipt::unknown;
        if (id >= expired_below_) return receipt::repeated;
        ++late_;
        return receipt::expired;
    }

    bool resample(detail::duel<genome_type>& duel, record& next) {
        const auto* const contender = duel.next(evaluations() + in_flight(), [&] {
            std::optional<genome_type> x = breeder_.estimate();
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
    void weigh(detail::duel<genome_type>& duel, const record& told, score judged) {
        if (told.from == origin::resampled) {
            duel.tell(told.contender, judged);
        } else {
            duel.offer(point_of(told), judged, told.from == origin::suggested);
        }
        if (const auto& champion = duel.champion()) {
            board_.replace(champion->x, champion->mean, champion->samples, champion->doubt());
        } else {
            board_.offer(point_of(told), judged);
        }
    }

    detail::scoreboard<genome_type> board_;
    detail::coding<Space> coding_;
    breeder_type breeder_;
    detail::job_table<record> jobs_;
    std::deque<record> suggested_;
    std::optional<detail::duel<genome_type>> duel_;
    std::optional<detail::recall> recall_;
    random_stream random_;
    std::uint64_t job_seeds_;
    std::uint64_t next_id_ = 0;
    std::uint64_t next_repeat_ = 0;
    std::uint64_t expired_below_ = 0;
    std::int64_t late_ = 0;
};

} // namespace starling::asyncopt
