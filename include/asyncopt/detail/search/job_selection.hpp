#pragma once

#include <asyncopt/detail/validation/pending_claims.hpp>
#include <asyncopt/job.hpp>
#include <starling/error.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// What a worker's next job is. Without the `wait`, it follows from the calls that a journal records.
struct job_choice {
    purpose kind = purpose::explore;
    bool wait = false; ///< it would be better to give this worker no job now
    worker_id target = anonymous;
    std::optional<claim_id> check{};
    bool free = false;
};

/// Chooses and hands out the jobs of a `search_state`. In order of precedence: an appeal, a probe, a repeat of the
/// best, a validator's check, a new point.
template <std::copy_constructible State>
struct job_selection {
    using open_job = typename State::open_job;

    /// It changes nothing, so that a `try_ask` which gives no job needs no place in a journal.
    static job_choice choose(const State& s, worker_id worker) {
        if (s.routine() && s.proposer.updater().ready()) [[likely]]
            return {};
        return choose_fully(s, worker);
    }

    [[gnu::noinline]] static job_choice choose_fully(const State& s, worker_id worker) {
        if constexpr (State::validated) {
            if (const auto appellant = s.validation.appellants().due(worker))
                return {purpose::appeal, !s.room(0), *appellant};
            if (s.banned(worker)) return {.wait = true};
        }
        const auto met = s.rule();
        if (!s.failures.none_failing()) [[unlikely]] {
            if (const auto probe = choose_probe(s, worker, met.has_value())) return *probe;
        }
        if (s.completing()) [[unlikely]]
            return choose_required(s, worker);
        const bool ending = State::reports_best(met);
        if (!s.repeats.wanted(s.proposer, ending)) [[likely]]
            return choose_ordinary(s, worker, met.has_value());

        const bool free = s.repeats.free(s.proposer) || (!ending && s.repeats.is_extra());
        const bool affordable = free || s.room(ending ? 0 : s.repeats.final_reserve(s.proposer));
        // The last of the budget is not spent on a best that a job in flight may yet replace.
        const bool last = ending && s.workers.promised() > 0 && !s.room(s.repeats.final_reserve(s.proposer));
        const bool alone = (s.exclusive || last) && affordable && (ending || s.repeats.inquires());
        const bool due = affordable && !awaits_repeat(s, ending) && suits_repeat(s, worker, ending);
        if (!due && !ending) return choose_ordinary(s, worker, met || alone);
        // A caller who has no budget to keep need not abandon lost jobs, so there the last repeat is never waited for.
        const bool unwatched = ending && s.workers.promised() == 0 && s.proposer.board().options().max_evaluations == 0;
        return {purpose::repeat, !(due || unwatched) || (alone && s.budgeted_jobs() > 0), turn(s, ending), std::nullopt,
                free};
    }

    /// A new point, or a validator's check.
    static job_choice choose_ordinary(const State& s, [[maybe_unused]] worker_id worker, bool wait) {
        // The user's own points go before the repeat of the best.
        wait = wait || !s.room(s.proposer.has_suggestions() ? 0 : s.reserve());
        if constexpr (State::validated) {
            auto [check, idle] = s.validation.choose(s.proposer, worker, s.next_id, s.budgeted_jobs(), s.reserve());
            if (!check && !s.proposer.ready() && s.budgeted_jobs() == 0) check = s.validation.first_waiting();
            return {.kind = check ? purpose::check : purpose::explore, .wait = wait || idle, .check = check};
        } else {
            return {.wait = wait || (s.budgeted_jobs() > 0 && !s.proposer.ready())};
        }
    }

    /// At a barrier the open jobs are repeated in turn.
    static typename State::job_type hand_out(State& s, const job_choice& choice, worker_id worker) {
        if (choice.kind == purpose::explore) {
            if (s.banned(worker)) return unwanted_job(s);
            if (!s.proposer.ready() && (s.budgeted_jobs() > 0 || !s.proposer.can_propose())) return resend(s);
        }
        open_job& next = s.jobs.draft();
        next.sent = {.asker = worker};
        next.delay = 0;
        if (choice.kind == purpose::explore) {
            if (s.completing() && !s.proposer.required().has_unsent()) s.proposer.required().lose_all();
            s.proposer.propose(next.point, s.next_id, s.budgeted_jobs());
        } else {
            fill(s, choice, next);
        }
        if constexpr (State::validated) {
            if (choice.kind <= purpose::check)
                next.sent = s.validation.send(s.proposer, s.next_id, worker, choice.check);
        }
        next.purpose = choice.kind;
        next.target = choice.target;
        next.free = choice.free;
        s.free_jobs += choice.free ? 1 : 0;
        s.jobs.open(s.next_id);
        return s.make_job(s.next_id++, next, std::move(s.spare));
    }

    /// The workers that should not take an open job from a queue.
    static std::vector<worker_id> barred(const State& s, const open_job& open) {
        const bool all_down = s.all_down();
        if (open.target != anonymous && !all_down) return s.workers.all_but(open.target);
        std::vector<worker_id> workers = all_down ? std::vector<worker_id>{} : s.failures.known_down();
        std::vector<worker_id> more;
        if (open.purpose == purpose::repeat) more = to_avoid(s, 1);
        if constexpr (State::validated) {
            if (open.sent.checks) more = s.validation.voters(*open.sent.checks);
        }
        for (const worker_id worker : more) {
            if (worker != anonymous && std::ranges::count(workers, worker) == 0) workers.push_back(worker);
        }
        return workers;
    }

private:
    /// At the end of a run, only the points that it still requires go out, and the checks of their results.
    static job_choice choose_required(const State& s, [[maybe_unused]] worker_id worker) {
        const bool room = s.room(s.repeats.repeat_reserve(s.proposer));
        bool coming = s.budgeted_jobs() > 0;
        if constexpr (State::validated) {
            if (const auto check = s.validation.required_check(worker))
                return {.kind = purpose::check, .wait = !room, .check = check};
            coming = coming || s.validation.required_check(anonymous);
        }
        return {.wait = !room || (coming && !s.proposer.required().has_unsent())};
    }

    static std::optional<job_choice> choose_probe(const State& s, worker_id worker, bool ending) {
        if (s.known_good.empty()) return std::nullopt;
        const bool all_down = s.all_down();
        if (const auto down = s.failures.due_recovery(worker, all_down))
            return job_choice{purpose::recovery, false, *down, std::nullopt, true};
        if (worker == anonymous ? all_down : s.failures.is_down(worker))
            return job_choice{purpose::recovery, true, worker, std::nullopt, true};
        if (ending) return std::nullopt;
        const auto suspect = s.failures.due_probe(worker);
        if (suspect && s.room(s.proposer.board().best() ? s.repeats.final_reserve(s.proposer) : 0))
            return job_choice{purpose::probe, false, *suspect};
        // In a batch, its probe must not fail with another point.
        if (worker != anonymous && s.failures.is_suspect(worker) && s.failures.being_probed(worker))
            return job_choice{purpose::probe, true, worker};
        return std::nullopt;
    }

    /// A repeat that many other jobs have passed is sent again, since its worker may be slow or lost.
    static bool awaits_repeat(const State& s, bool ending) {
        const auto out = s.repeats.awaited(ending);
        if (!out || (ending && s.workers.promised() > 0)) return out.has_value();
        return s.next_id - *out <= static_cast<std::uint64_t>(16 + 4 * s.budgeted_jobs());
    }

    static bool able(const State& s, worker_id worker) {
        return s.workers.has(worker) && !s.failures.is_down(worker) && !s.banned(worker);
    }

    /// The last repeat also serves as the probe of a worker that has been failing.
    static worker_id turn(const State& s, bool ending) {
        if (able(s, s.repeats.turn()) && s.repeats.turn() != anonymous) return s.repeats.turn();
        const worker_id failing = ending ? s.failures.likeliest_broken().value_or(anonymous) : anonymous;
        if (failing == anonymous || !able(s, failing)) return anonymous;
        return s.failures.is_suspect(failing) || std::ranges::count(to_avoid(s, 0), failing) == 0 ? failing : anonymous;
    }

    /// As many as leave some worker, but at least `least`. One that has only just gone down may be back in a moment,
    /// and for a quorum any is worth waiting for.
    static std::vector<worker_id> to_avoid(const State& s, std::size_t least) {
        if (!s.proposer.board().best()) return {};
        std::vector<worker_id> workers = s.repeats.to_avoid(s.proposer);
        const bool patient = s.repeats.needs_witness();
        const std::int64_t all = s.able_workers() + (patient ? s.failures.down() : s.failures.newly_down());
        const auto there = [&](worker_id worker) {
            return able(s, worker) || (patient ? s.failures.is_down(worker) : s.failures.is_newly_down(worker));
        };
        while (workers.size() > least && std::ranges::count_if(workers, there) >= all) workers.pop_back();
        return workers;
    }

    /// A job is kept for others only if they are promised to ask, and on the way not for long.
    static bool suits_repeat(const State& s, worker_id worker, bool ending) {
        if (worker == anonymous || s.workers.promised() == 0) return true;
        const bool deciding = ending || s.repeats.inquires() || s.repeats.needs_witness();
        if (!deciding && s.repeats.lateness(s.proposer) > 2 * s.workers.promised()) return true;
        if (const worker_id wanted = turn(s, ending); s.workers.will_ask(wanted)) return worker == wanted;
        return std::ranges::count(to_avoid(s, 0), worker) == 0;
    }

    static void fill(State& s, const job_choice& choice, open_job& next) {
        if constexpr (State::validated) {
            if (choice.check) next.point = s.validation.point(*choice.check);
            if (choice.kind == purpose::appeal) next.point = s.validation.appellants().send(choice.target);
        }
        if (choice.kind == purpose::repeat)
            next.point = s.repeats.send(s.proposer, s.next_id, State::reports_best(s.rule()));
        if (choice.kind != purpose::probe && choice.kind != purpose::recovery) return;
        // Several points take turns, since the best may work only for a worker that is wrong.
        const auto& bests = s.proposer.incumbents();
        const auto turn = static_cast<std::size_t>(s.failures.tries(choice.target) + (choice.free ? 1 : 0)) %
                          (s.known_good.size() + 1);
        next.point = turn == 0 && !bests.empty() ? bests.back().point : s.known_good[turn % s.known_good.size()].second;
        next.delay = s.failures.send_probe(choice.target);
    }

    /// From now on any worker may answer it.
    static typename State::job_type resend(State& s) {
        if (s.jobs.size() == 0) throw error("asyncopt::search: the updater is not ready, yet it has no job in flight");
        const auto [id, open] = s.jobs.next_from(s.next_resent);
        s.next_resent = id + 1;
        open.sent.asker = anonymous;
        return s.make_job(id, open);
    }

    /// It is never opened, so the updater does not notice it.
    static typename State::job_type unwanted_job(State& s) {
        random_stream random(s.proposer.seed_of(s.next_id));
        return {.id = s.next_id++, .x = s.proposer.any_point(random), .seed = random()};
    }
};

} // namespace starling::asyncopt::detail
