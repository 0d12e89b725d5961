#pragma once

#include <asyncopt/detail/search/failures/hangs.hpp>
#include <asyncopt/detail/search/point_proposer.hpp>
#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/detail/search/repeats/worker_bias.hpp>
#include <asyncopt/detail/search/search_notes.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Takes results, and the news of lost jobs, into a `search_state`.
template <std::copy_constructible State>
struct result_intake {
    using open_job = typename State::open_job;
    using proposal = typename State::proposal;

    static receipt tell(State& s, std::uint64_t id, const outcome& result, worker_id worker) {
        if constexpr (State::validated) {
            if (const auto refusal = screen(s, id, worker)) return *refusal;
        }
        if (const auto refused = s.proposer.board().mismatch(result)) [[unlikely]]
            return accept(s, id, *refused, worker);
        return accept(s, id, result, worker);
    }

    static receipt accept(State& s, std::uint64_t id, const outcome& result, worker_id worker) {
        const bool routine = s.routine();
        const open_job* const open = close(s, id);
        if (open == nullptr) return refuse(s, id);
        s.workers.note_worker(answerer(*open, worker));
        const bool failed = result.failed();
        if (routine && !failed && open->purpose == purpose::explore && open->point.patience == 0) [[likely]] {
            if (take_routine(s, *open, result, answerer(*open, worker))) return receipt::accepted;
        } else if (failed) {
            take_failure(s, id, *open, result, worker);
        } else {
            take_success(s, id, *open, result, worker);
        }
        settle(s);
        return receipt::accepted;
    }

    static bool abandon(State& s, std::uint64_t id) {
        const open_job* const open = close(s, id);
        if (open == nullptr) return false;
        switch (open->purpose) {
        case purpose::repeat: s.repeats.lose(id); break;
        case purpose::probe:
        case purpose::recovery: s.failures.end_probe(open->target, open->sent.asker != anonymous); break;
        case purpose::appeal:
            if constexpr (State::validated) s.validation.appellants().lose(open->target);
            break;
        default: lose(s, id, *open);
        }
        settle(s);
        return true;
    }

    /// The result of a job that this search never sent; under a validator, a vote on that claim. A failure may have
    /// been excused later, so the updater is not told of it.
    static void adopt(State& s, proposal point, const outcome& result, worker_id worker, std::uint64_t claim,
                      [[maybe_unused]] bool check) {
        point.seed = s.proposer.seed_of(claim);
        const observation judged = s.proposer.board().count(result);
        if (!judged.failed() && s.proposer.allows(s.proposer.point_of(point))) {
            note_success(s, point, judged, worker);
            if constexpr (State::validated) {
                if (!s.banned(worker)) s.validation.add_foreign_vote(s.proposer, claim, check, point, {worker, judged});
            } else {
                s.proposer.learn(point, judged);
                s.proposer.offer_as_best(point, judged, {&worker, 1});
            }
        }
        settle(s);
    }

    /// Tells the updater of all the failures that are held back.
    static void release_failures(State& s) { apply(s, s.failures.release_all()); }

private:
    static const open_job* close(State& s, std::uint64_t id) {
        const open_job* const open = s.jobs.close(id);
        if (open == nullptr) return nullptr;
        s.free_jobs -= open->free ? 1 : 0;
        if (open->purpose != purpose::recovery) s.failures.restart_wait();
        return open;
    }

    /// A tell that names no worker is taken to come from the one who asked.
    static worker_id answerer(const open_job& open, worker_id worker) {
        return worker != anonymous ? worker : open.sent.asker;
    }

    /// Refuses the results that must not take a job from the worker who has it.
    static std::optional<receipt> screen(State& s, std::uint64_t id, worker_id worker) {
        const open_job* const open = s.jobs.find(id);
        if (s.banned(worker) && !(open != nullptr && open->purpose == purpose::appeal && open->target == worker)) {
            if (open != nullptr && open->sent.asker == worker) abandon(s, id);
            return receipt::shut_out;
        }
        if (open != nullptr && s.validation.intrudes(open->sent, worker)) return receipt::self_check;
        return std::nullopt;
    }

    static receipt refuse(State& s, std::uint64_t id) {
        if (id >= s.next_id) return receipt::unknown;
        if (id >= s.expired_below) return receipt::repeated;
        ++s.late;
        return receipt::expired;
    }

    static void note_success(State& s, const proposal& point, score judged, worker_id worker) {
        s.repeats.note_result(judged);
        if (!s.known_good.empty() && s.known_good.back().first == worker) return;
        if (s.known_good.size() < 3 && std::ranges::count(s.known_good, worker, &State::known_point::first) == 0)
            s.known_good.emplace_back(worker, point);
    }

    /// `take_success` while nothing is amiss. False for a new best.
    static bool take_routine(State& s, const open_job& open, const outcome& result, worker_id worker) {
        const observation judged = s.proposer.board().count(result);
        s.failures.succeed();
        note_success(s, open.point, judged, worker);
        s.proposer.learn(open.point, judged);
        if (!(judged < s.proposer.board().record())) return true;
        s.proposer.offer_as_best(open.point, judged, {&worker, 1});
        return false;
    }

    [[gnu::noinline]] static void take_success(State& s, std::uint64_t id, const open_job& open, const outcome& result,
                                               worker_id worker) {
        const observation judged = open.free ? s.proposer.board().judge(result) : s.proposer.board().count(result);
        const worker_id who = answerer(open, worker);
        if (s.failures.none_failing()) [[likely]] {
            s.failures.succeed();
        } else {
            if (s.failures.is_down(who)) s.repeats.note_recovery(who);
            apply(s, s.failures.succeed(who, 64 + 4 * s.jobs.size()));
        }
        switch (open.purpose) {
        case purpose::repeat: return s.repeats.receive(s.effects(), id, {judged, who, open.point.seed});
        case purpose::probe:
        case purpose::recovery:
            // Where a probe cannot be directed, a long streak beside others' successes has to do.
            if (open.target != who && s.failures.overdue(open.target)) {
                s.notes.note_down(open.target, "it keeps failing while others succeed");
                apply(s, s.failures.set_down(open.target, 0));
            }
            return s.failures.end_probe(open.target, open.target == who);
        case purpose::appeal: return receive_appeal(s, open, result, worker);
        default:
            note_success(s, open.point, judged, who);
            if (open.point.patience > 0 && open.purpose == purpose::explore) s.hangs.note_slow(open.point.patience);
            if (s.hangs.waiting() > 0) retry_hangs(s);
            deliver(s, id, open, judged, worker);
        }
    }

    [[gnu::noinline]] static void take_failure(State& s, std::uint64_t id, const open_job& open, const outcome& result,
                                               worker_id worker) {
        const worker_id who = answerer(open, worker);
        auto& board = s.proposer.board();
        if (open.purpose == purpose::appeal) {
            board.excuse();
            return receive_appeal(s, open, result, worker);
        }
        if (open.purpose > purpose::check) return fail_known_point(s, id, open, result.cause(), who);
        const hang hung = hang_of(result);
        const bool down = s.failures.is_down(who) || (s.failures.in_outage() && !open.point.retried);
        if (down || (hung == hang::cut_short && open.purpose == purpose::check)) {
            board.excuse();
            if (down) apply(s, s.failures.set_down(who, 0));
            return send_again(s, id, open);
        }
        const bool at_longest_limit = hung == hang::presumed && s.known_good.empty(); // it has had the longest limit
        if (!at_longest_limit && open.purpose == purpose::explore && s.hangs.postpone(open.point, hung))
            return board.excuse();
        if (at_longest_limit) board.allow_no_more_failures();
        board.count(result);
        apply(s, s.failures.fail(who, {id, open, result, worker}));
    }

    /// A repeat on the way may have failed with the rest of its batch, so that worker is probed first.
    static void fail_known_point(State& s, std::uint64_t id, const open_job& open, const std::string& cause,
                                 worker_id who) {
        s.proposer.board().excuse();
        if (open.purpose == purpose::repeat) {
            const bool alone = s.rule() || s.repeats.inquires();
            s.repeats.fail(s.effects(), id, who);
            if (!alone && !s.failures.is_down(who)) return s.failures.suspect(who);
        } else {
            s.failures.end_probe(open.target, true);
        }
        s.notes.note_down(who, cause);
        if (!s.failures.is_down(who)) apply(s, s.failures.note_failed_probe(s.budgeted_jobs()));
        apply(s, s.failures.set_down(who, open.delay));
    }

    template <class Decision>
    static void apply(State& s, const Decision& made) {
        s.proposer.board().refund(made.refund);
        if (made.refund > std::ssize(made.excused)) s.proposer.forget_failures();
        for (const auto& held : made.excused) send_again(s, held.id, held.job);
        for (const auto& held : made.genuine) {
            if (held.job.purpose == purpose::explore && hang_of(held.result) == hang::presumed)
                s.hangs.note_failure(held.job.point);
            deliver(s, held.id, held.job, {}, held.worker);
        }
    }

    static void send_again(State& s, std::uint64_t id, const open_job& open) {
        open.purpose == purpose::explore ? s.proposer.retry(open.point) : lose(s, id, open);
    }

    static void lose(State& s, [[maybe_unused]] std::uint64_t id, const open_job& open) {
        if constexpr (State::validated) {
            s.validation.lose(s.proposer, id, open.sent, open.point);
        } else {
            s.proposer.forget(open.point);
        }
    }

    static void retry_hangs(State& s) {
        for (proposal& point : s.hangs.take()) s.proposer.retry(std::move(point));
    }

    /// Passes a result that is its point's on to the validator or the updater.
    static void deliver(State& s, [[maybe_unused]] std::uint64_t id, const open_job& open, const observation& judged,
                        worker_id worker) {
        if constexpr (State::validated) {
            s.validation.receive(s.proposer, id, open.sent, open.point, {worker, judged});
        } else {
            worker = answerer(open, worker);
            if (open.point.from == origin::resampled && !judged.failed())
                compare_workers(s, open.point, {judged, worker});
            s.proposer.learn(open.point, judged);
            s.proposer.offer_as_best(open.point, judged, {&worker, 1});
        }
    }

    /// Under noise, every second sample of a point makes a pair with the one before.
    static void compare_workers(State& s, const proposal& point, const sample& taken) {
        const auto* const candidate = s.proposer.noisy_best()->find(point.candidate);
        if (candidate == nullptr || candidate->values.samples() % 2 == 0 || candidate->values.in_doubt() ||
            s.workers.size() < 2)
            return;
        std::vector<sample> samples = candidate->values.recent();
        const sample other = samples.back();
        samples.push_back(taken);
        auto apart = worker_effect(samples);
        if (s.bias.add(taken, other) || s.bias.add(other, taken)) apart = {taken, other};
        if (!apart) return;
        s.notes.contradict(
            s.notes.different_models(show_point(s.proposer.space(), candidate->x), apart->first, apart->second));
    }

    static void receive_appeal([[maybe_unused]] State& s, [[maybe_unused]] const open_job& open,
                               [[maybe_unused]] const outcome& result, [[maybe_unused]] worker_id worker) {
        if constexpr (State::validated) {
            auto& appellants = s.validation.appellants();
            if (answerer(open, worker) != open.target) return appellants.lose(open.target);
            const auto* const upheld =
                appellants.receive({open.target, s.proposer.board().judge(result)}, s.validation.rules());
            if (upheld == nullptr) return;
            s.notes.contradict(concat(
                "the workers form two camps: at ", show_point(s.proposer.space(), s.proposer.point_of(open.point)),
                " a quorum with ", s.notes.name(upheld->verdict.worker), " gave ",
                s.notes.value(upheld->verdict.judged), ", and one with ", s.notes.name(upheld->outvoted.worker),
                " and ", s.notes.name(open.target), " gave ", s.notes.value(upheld->outvoted.judged),
                ". Find out which runs the right model, and take the others away"));
        }
    }

    /// Nothing stays held back once the search could not go on without it.
    static void settle(State& s) {
        bool stuck = s.budgeted_jobs() == 0 && (!s.proposer.ready() || s.completing());
        if constexpr (State::validated) stuck = stuck || (s.budgeted_jobs() == 0 && s.validation.unsettled());
        if (s.hangs.waiting() > 0 && (stuck || !s.room(s.hangs.waiting() + s.reserve()))) retry_hangs(s);
        if (stuck && s.failures.holds_any()) release_failures(s);
        if constexpr (State::validated) {
            if (s.validation.take_false_best()) s.restart();
        }
        if (s.proposer.required().take_restart()) [[unlikely]] {
            for (std::string& note : s.proposer.required().take_notes()) s.notes.note(std::move(note));
            s.restart();
        }
        s.review();
    }
};

} // namespace starling::asyncopt::detail
