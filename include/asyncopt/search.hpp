#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/detail/breeder.hpp>
#include <asyncopt/detail/coding.hpp>
#include <asyncopt/detail/job_table.hpp>
#include <asyncopt/detail/planner.hpp>
#include <asyncopt/detail/validation/rewinder.hpp>
#include <asyncopt/detail/validation/validation.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/detail/require.hpp>
#include <starling/error.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace starling::asyncopt {

namespace detail {
template <class Search>
class replayer;
} // namespace detail

/// An optimisation as a state machine: ask for jobs, and tell their results in any order, late, twice or never.
///
/// It has no threads, clock or network. Its state follows from its settings and the ordered calls made to it, and a
/// copy carries on as the original would. Calls must not overlap.
template <search_space Space, class Updater, validator Validator = no_validator>
class search {
    using domain_type = typename detail::coding<Space>::domain_type;
    static constexpr bool validated = !std::same_as<Validator, no_validator>;
    static_assert(detail::explain_updater<Updater, domain_type>());

public:
    using space_type = Space;
    using genome_type = typename Space::genome_type;
    using job_type = job<genome_type>;
    using result_type = outcome;

    /// With only a seed, a search has no budget and no target.
    search(Space space, const Updater& updater, std::uint64_t seed = 0)
        : search(std::move(space), updater, Validator{}, search_options{.seed = seed}) {}

    search(Space space, const Updater& updater, const search_options& options)
        : search(std::move(space), updater, Validator{}, options) {}

    search(Space space, const Updater& updater, const Validator& validator, std::uint64_t seed = 0)
        : search(std::move(space), updater, validator, search_options{.seed = seed}) {}

    /// Throws argument_error for settings that cannot work, the policies' included.
    search(Space space, const Updater& updater, const Validator& validator, const search_options& options)
        : plan_(std::move(space), updater, options), jobs_(open_job{.point = plan_.blank()}),
          validation_(start(validator)) {}

    /// Queues a point, such as a starting point, ahead of the updater's. The updater adopts its result.
    void suggest(const genome_type& x) { plan_.suggest(x); }

    /// Promises that the workers from 0 to `workers` - 1 will keep asking, and that lost jobs will be abandoned.
    /// No job of theirs then expires, and `try_ask` may keep a check for another worker than the one who asks.
    /// Throws argument_error if they are too few for the quorum. 0 takes the promise back.
    void set_pool_size(std::int64_t workers) {
        starling::detail::require_between("asyncopt::search", "the pool's size", workers, 0, 1'000'000'000);
        if constexpr (validated) validation_.set_pool_size(workers);
        pool_size_ = workers;
    }

    /// Always gives a job, also past the budget. At a barrier the open jobs are repeated in turn. A worker that is shut
    /// out gets a job whose result is not wanted.
    job_type ask(worker_id worker = anonymous) {
        if constexpr (validated) {
            if (shut_out(worker)) return decoy();
            auto check = validation_.choose(plan_, worker, next_id_, in_flight()).check;
            if (!check && !plan_.ready() && in_flight() == 0) check = validation_.first_waiting();
            if (check) return send(worker, check);
        }
        if (plan_.ready()) return send(worker, std::nullopt);
        if (in_flight() == 0) throw error("asyncopt::search: the updater is not ready, yet it has no job in flight");
        const auto [id, open] = jobs_.next_from(next_repeat_);
        next_repeat_ = id + 1;
        disown(open);
        return make_job(id, open);
    }

    /// Gives no job when the search is done, at a barrier, or when the jobs in flight would use up the budget; nor to
    /// a worker that is shut out, or when only checks are needed and this worker cannot make them.
    std::optional<job_type> try_ask(worker_id worker = anonymous) {
        if (done() || !plan_.board().affords(in_flight() + 1)) return std::nullopt;
        if constexpr (validated) {
            if (shut_out(worker) || validation_.choose(plan_, worker, next_id_, in_flight()).wait) return std::nullopt;
        } else {
            if (in_flight() > 0 && !plan_.ready()) return std::nullopt;
        }
        return ask(worker);
    }

    /// A validator holds the worker named here to the result, whoever asked for the job.
    receipt tell(std::uint64_t id, const outcome& result, [[maybe_unused]] worker_id worker = anonymous) {
        if constexpr (validated) {
            if (const auto refusal = screen(id, worker)) return *refusal;
        }
        const open_job* const open = jobs_.close(id);
        if (open == nullptr) return refuse(id);
        const score judged = plan_.board().count(result);
        if constexpr (validated) {
            validation_.hear(plan_, id, open->sent, open->point, {worker, result, judged});
        } else {
            plan_.learn(open->point, judged, result.constraints());
            plan_.credit(open->point, judged);
        }
        review();
        return receipt::accepted;
    }

    /// Gives a job up as lost, which frees its share of the budget for `try_ask`. False if it is not open.
    bool abandon(std::uint64_t id) {
        const open_job* const open = jobs_.close(id);
        if (open == nullptr) return false;
        if constexpr (validated) {
            validation_.lose(plan_, id, open->sent, open->point);
        } else {
            plan_.forget(open->point);
        }
        return true;
    }

    /// The best point so far; none until an evaluation succeeds and any validator has confirmed it.
    [[nodiscard]] const std::optional<solution<genome_type>>& best() const { return plan_.board().best(); }

    /// True once a stopping rule has been met. When `try_ask` gives nothing and this is false, ask again after a tell.
    [[nodiscard]] bool done() const { return reason().has_value(); }

    [[nodiscard]] std::optional<stop_reason> reason() const {
        if constexpr (validated) return validation_.reason(plan_);
        return plan_.board().reason();
    }

    [[nodiscard]] const Space& space() const { return plan_.space(); }
    [[nodiscard]] const search_options& options() const { return plan_.board().options(); }

    /// Accepted results, failures and checks included.
    [[nodiscard]] std::int64_t evaluations() const { return plan_.board().evaluations(); }
    [[nodiscard]] std::int64_t failures() const { return plan_.board().failures(); }
    [[nodiscard]] const std::string& first_failure() const { return plan_.board().first_failure(); }
    [[nodiscard]] std::int64_t in_flight() const { return jobs_.size(); }

    /// The updater's; 0 if it does not say.
    [[nodiscard]] std::int64_t population() const { return plan_.updater().live().population(); }

    /// What a cell of a `cellular` or `panmictic` population holds, validated or not. Nothing if it is dead or empty,
    /// or the updater does not show its members.
    [[nodiscard]] std::optional<solution<genome_type>> member(std::int64_t cell) const {
        starling::detail::require_between("asyncopt::search", "cell", cell, 0, population() - 1);
        return plan_.member(static_cast<int>(cell));
    }

    /// Tells that came after their job expired.
    [[nodiscard]] std::int64_t late() const { return late_; }

    [[nodiscard]] asyncopt::audit audit() const {
        if constexpr (validated) return validation_.audit();
        return {};
    }

    /// Empty without a validator.
    [[nodiscard]] worker_record record_of([[maybe_unused]] worker_id worker) const {
        if constexpr (validated) return validation_.record(worker);
        return {};
    }

    [[nodiscard]] bool shut_out(worker_id worker) const { return record_of(worker).shut_out; }

    /// The workers that should not get an open job, since it checks a result of theirs. It is for a queue, whose jobs
    /// are asked for with no worker.
    [[nodiscard]] std::vector<worker_id> barred([[maybe_unused]] std::uint64_t id) const {
        if constexpr (validated) {
            const open_job* const open = jobs_.find(id);
            if (const auto claim = open != nullptr ? open->checks() : std::nullopt) return validation_.voters(*claim);
        }
        return {};
    }

private:
    friend class detail::replayer<search>;

    using usable = std::conditional_t<detail::updater_on<Updater, domain_type>, Updater, detail::stand_in_updater>;
    using planner_type = detail::planner<Space, std::conditional_t<validated, detail::rewinder<domain_type, usable>,
                                                                   detail::breeder<domain_type, usable>>>;
    using validation_type = std::conditional_t<validated, detail::validation<planner_type>, std::monostate>;

    struct open_job {
        typename planner_type::proposal point;
        [[no_unique_address]] std::conditional_t<validated, detail::errand, std::monostate> sent{};

        [[nodiscard]] std::optional<detail::claim_id> checks() const {
            if constexpr (validated) return sent.checks;
            return std::nullopt;
        }
    };

    validation_type start([[maybe_unused]] const Validator& validator) {
        if constexpr (validated) {
            return {plan_, detail::rules_of(validator)};
        } else {
            return {};
        }
    }

    [[nodiscard]] job_type make_job(std::uint64_t id, const open_job& open) const {
        return {.id = id,
                .x = plan_.point_of(open.point),
                .seed = plan_.seed_of(open.checks().value_or(id)),
                .site = plan_.site_of(open.point)};
    }

    job_type send([[maybe_unused]] worker_id worker, [[maybe_unused]] std::optional<detail::claim_id> check) {
        open_job& next = jobs_.draft();
        if (!check) plan_.propose(next.point, in_flight());
        if constexpr (validated) {
            if (check) next.point = validation_.point(*check);
            next.sent = validation_.send(plan_, next_id_, worker, check);
        }
        jobs_.open(next_id_);
        if (in_flight() > std::max(options().max_in_flight, 2 * pool_size_)) expire_oldest();
        return make_job(next_id_++, next);
    }

    /// It is never opened, so the updater does not notice it.
    job_type decoy() {
        random_stream random(plan_.seed_of(next_id_));
        return {.id = next_id_++, .x = plan_.space().sample(random), .seed = random()};
    }

    /// From now on any worker may answer this job.
    static void disown([[maybe_unused]] open_job& open) {
        if constexpr (validated) open.sent.asker = anonymous;
    }

    /// Refuses the results that must not take a job from the worker who has it.
    std::optional<receipt> screen(std::uint64_t id, worker_id worker)
        requires validated
    {
        const open_job* const open = jobs_.find(id);
        if (shut_out(worker)) {
            if (open != nullptr && open->sent.asker == worker) abandon(id);
            return receipt::shut_out;
        }
        if (open != nullptr && validation_.intrudes(open->sent, worker)) return receipt::self_check;
        return std::nullopt;
    }

    void review() {
        if constexpr (validated) {
            plan_.board().review(validation_.unsettled());
        } else {
            plan_.board().review(false);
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

    planner_type plan_;
    detail::job_table<open_job> jobs_;
    validation_type validation_;
    std::uint64_t next_id_ = 0;
    std::uint64_t next_repeat_ = 0;
    std::uint64_t expired_below_ = 0;
    std::int64_t pool_size_ = 0;
    std::int64_t late_ = 0;
};

} // namespace starling::asyncopt
