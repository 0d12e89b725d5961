#pragma once

#include <asyncopt/detail/search/point_proposer.hpp>
#include <asyncopt/detail/search/repeats/jitter_limit.hpp>
#include <asyncopt/detail/search/repeats/repeat_schedule.hpp>
#include <asyncopt/detail/search/repeats/repeat_test.hpp>
#include <asyncopt/detail/search/repeats/repeat_verdicts.hpp>
#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/score.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Repeats the best point now and then, and at the end of a run. A *round* is the repeats of one best, which a
/// `repeat_test` judges. Under noise a round is one more sample for the best's mean.
template <std::copy_constructible Proposer>
class replication {
    using proposal = typename Proposer::proposal;
    using verdicts = repeat_verdicts<Proposer>;

public:
    using effects = typename verdicts::effects;

    /// `quorum` is 1 without a validator.
    replication(std::int64_t budget, int quorum) : schedule_(budget), verdicts_(quorum > 1), quorum_(quorum) {}

    void plan(std::int64_t budget) { schedule_.plan(budget); }
    void note_result(score judged) { limit_.add(judged); }

    /// The model may have changed since the last one.
    void start_sitting(const Proposer& proposer) {
        round_.reset();
        confirmed_.reset();
        verdicts_.start_sitting();
        waived_ = false;
        began_at_ = proposer.board().evaluations();
        if (!proposer.board().best()) return;
        earlier_best_ = proposer.best_number();
        schedule_.make_due();
        // A repeat would shift the seeds, so a noisy run that was interrupted is tested only at its end.
        retest_ = proposer.board().reason().has_value();
    }

    /// The run is to end with its best as recorded.
    void waive() { waived_ = true; }
    [[nodiscard]] bool waived() const { return waived_; }

    [[nodiscard]] bool confirmed(const Proposer& proposer) const {
        return confirmed_ == proposer.best_number() && !round_;
    }
    [[nodiscard]] bool inquires() const { return round_ && round_->test.inquires(); }
    [[nodiscard]] bool needs_witness() const { return round_ && round_->test.needs_witness(); }
    [[nodiscard]] double tolerance(score judged) const { return limit_.at(judged); }
    [[nodiscard]] double jitter() const { return jitter_; }

    /// Why there is no best any more.
    [[nodiscard]] const std::string& withdrawn() const { return verdicts_.withdrawn(); }

    /// Some result has been shown to be wrong, so from now on it takes three repeats to confirm the best.
    void require_three_repeats() { needs_three_ = true; }

    /// What confirming the best takes of the budget. Under a validator, a repeat that differs has to be checked.
    [[nodiscard]] std::int64_t repeat_reserve(const Proposer& proposer) const {
        const std::int64_t needed = (needs_three_ && !proposer.board().noisy() ? 3 : 1) + (quorum_ > 1 ? quorum_ : 0);
        return std::min(needed,
                        std::max<std::int64_t>(quorum_ > 1 ? 0 : 1, proposer.board().options().max_evaluations / 8));
    }

    /// The same, and a Jacobian at the best if that takes at most a third of the budget.
    [[nodiscard]] std::int64_t final_reserve(const Proposer& proposer) const {
        const std::int64_t jacobian = quorum_ * proposer.jacobian_cost();
        return repeat_reserve(proposer) + (3 * jacobian <= proposer.board().options().max_evaluations ? jacobian : 0);
    }

    /// The same, and until the first repeat enough to find out whether there is noise.
    [[nodiscard]] std::int64_t reserve(const Proposer& proposer) const {
        const std::int64_t budget = proposer.board().options().max_evaluations;
        const bool early = !tested_ && !proposer.board().noisy() && budget >= std::int64_t{8} * quorum_;
        return final_reserve(proposer) +
               (early ? std::min<std::int64_t>(quorum_ > 1 ? 4 * quorum_ : 7, budget / 4) : 0);
    }

    /// `ending`: a stopping rule is met.
    [[nodiscard]] bool wanted(const Proposer& proposer, bool ending) const {
        const auto& board = proposer.board();
        if (!board.best() || waived_) return false;
        if (round_) return true;
        if (ending) return !confirmed(proposer) || in_doubt(proposer);
        if (!schedule_.due(board.evaluations()) || (board.noisy() && !retest_)) return false;
        return is_run(proposer);
    }

    /// The evaluations before which none is wanted on the way.
    [[nodiscard]] std::int64_t idle_until(const Proposer& proposer) const {
        if (round_) return 0;
        return is_run(proposer) ? schedule_.next() : std::numeric_limits<std::int64_t>::max();
    }

    /// Whether a repeat is outside the budget: an earlier sitting's best is not reported untested for want of one, nor
    /// a mean that is in doubt.
    [[nodiscard]] bool free(const Proposer& proposer) const {
        const auto& board = proposer.board();
        return !board.affords(1) && (board.evaluations() == began_at_ ||
                                     (round_ && round_->test.inquires() && round_->earlier) || in_doubt(proposer));
    }

    /// The same for a resumed run's first repeat, so that its path stays that of the unbroken run.
    [[nodiscard]] bool is_extra() const { return schedule_.is_extra() && !inquires(); }

    /// The evaluations that have been made since the repeat on the way became due.
    [[nodiscard]] std::int64_t lateness(const Proposer& proposer) const {
        return proposer.board().evaluations() - std::max(began_at_, schedule_.next());
    }

    /// The id of a repeat that is worth waiting for.
    [[nodiscard]] std::optional<std::uint64_t> awaited(bool ending) const {
        return round_ && (round_->final || !ending || inquires() || needs_witness()) ? round_->out : std::nullopt;
    }

    /// The worker that should make the next repeat, if it matters.
    [[nodiscard]] worker_id turn() const { return round_ ? round_->test.turn() : anonymous; }

    /// The workers that should not make the next repeat, with the weaker reasons last.
    [[nodiscard]] std::vector<worker_id> to_avoid(const Proposer& proposer) const {
        if (round_ && round_->test.seed()) return round_->test.witnesses();
        if (proposer.board().noisy()) return {};
        std::vector<worker_id> workers;
        if (!inquires()) workers = proposer.incumbents().back().workers;
        for (const worker_id other : repeaters_) {
            if (std::ranges::count(workers, other) == 0) workers.push_back(other);
        }
        return workers;
    }

    proposal send(const Proposer& proposer, std::uint64_t job, bool ending) {
        const bool stale = round_ && (round_->best_number != proposer.best_number() || round_->final != ending);
        if (!round_ || (stale && !inquires() && !needs_witness())) round_ = open_round(proposer, job, ending);
        round_->out = job;
        proposal point = round_->point;
        point.seed = round_->test.seed().value_or(proposer.seed_of(job));
        return point;
    }

    void lose(std::uint64_t job) {
        if (round_ && round_->out == job) round_->out.reset();
    }

    /// A failure is taken for the worker's, until ten have come from workers that succeed elsewhere.
    void fail(const effects& on, std::uint64_t job, worker_id worker) {
        lose(job);
        if (!round_ || job < round_->first_job) return;
        round_->failed.insert(worker);
        if (round_->unexplained >= 10) {
            verdicts_.withdraw(on, close_round(*on.proposer), {});
            note_false_value(*on.proposer);
        } else if (++round_->failures >= 3 && round_->unexplained == 0 && !round_->final && !inquires()) {
            close_round(*on.proposer); // they may be failing with their batches
        }
    }

    /// A worker that was down has succeeded.
    void note_recovery(worker_id worker) {
        if (!round_ || round_->failed.erase(worker) == 0) return;
        ++round_->unexplained;
        round_->test.insist();
    }

    void receive(const effects& on, std::uint64_t job, const sample& taken) {
        lose(job);
        if (!round_ || job < round_->first_job) return;
        --round_->unexplained;
        // Where different points have tied, noise may well give the same value twice.
        if (round_->final ? needs_three_ : limit_.coarse()) round_->test.insist();
        std::erase(repeaters_, taken.worker);
        if (repeaters_.size() == 12) repeaters_.pop_back();
        repeaters_.insert(repeaters_.begin(), taken.worker);
        const finding found = round_->test.add(taken, on.lone_worker);
        if (on.proposer->board().noisy() && found != finding::unverifiable) {
            if (!needs_witness() && (inquires() || round_->test.so_far() == finding::reproduced))
                add_sample(*on.proposer, inquires() ? round_->test.dissent() : taken);
            return;
        }
        if (found == finding::noise && round_->unexplained > 0) return; // it may work only for those that are wrong
        if (found != finding::open) conclude(on, found, taken);
    }

    /// The budget is spent.
    void run_out(const effects& on) {
        const Proposer& proposer = *on.proposer;
        if (free(proposer)) return;
        if (const finding found = round_ ? round_->test.so_far() : finding::open; found != finding::open)
            conclude(on, found, {});
        const bool doubted = needs_three_ || (round_ && round_->unexplained > 0);
        if (doubted && !inquires() && quorum_ == 1 && wanted(proposer, true) && !proposer.board().noisy()) {
            on.notes->contradict(concat("some results have not held, and no budget is left to confirm the best, ",
                                        on.notes->value(proposer.board().record()), "; raise it"));
        }
        if (!round_) return;
        if (const round ended = close_round(proposer); ended.test.inquires()) verdicts::leave_open(on, ended, jitter_);
    }

private:
    struct round : verdicts::trial {
        std::uint64_t first_job = 0;
        bool final = false;
        std::optional<std::uint64_t> out{};
        std::set<worker_id> failed{}; ///< the workers whose latest result is a failure here
        int failures = 0;
        int unexplained = 0; ///< failures of workers that then succeeded elsewhere, less the successes here
    };

    /// With no stopping rule a search is no run, but a source of points for its caller.
    static bool is_run(const Proposer& proposer) {
        const auto& limits = proposer.board().options();
        return limits.max_evaluations > 0 || limits.target || limits.stall_evaluations > 0;
    }

    static bool in_doubt(const Proposer& proposer) {
        if (proposer.noisy_best() == nullptr) return false;
        const auto& champion = proposer.noisy_best()->champion();
        return champion && champion->values.in_doubt();
    }

    [[nodiscard]] round open_round(const Proposer& proposer, std::uint64_t job, bool ending) const {
        const auto& board = proposer.board();
        const std::uint64_t number = proposer.best_number();
        if (!board.noisy()) {
            const auto& best = proposer.incumbents().back();
            const sample recorded{best.judged, best.workers.empty() ? anonymous : best.workers.front(),
                                  best.point.seed};
            return {{best.point, {recorded, limit_.at(best.judged), quorum_}, number, earlier_best_ == number},
                    job,
                    ending};
        }
        const auto& best = board.best().value(); // NOLINT(bugprone-unchecked-optional-access): one is wanted
        proposal point = proposer.foreign(best.x);
        if (const auto& champion = proposer.noisy_best()->champion()) {
            point.from = origin::resampled;
            point.candidate = champion->tag;
        }
        return {{point, {{board.judge(best.value, best.violation)}, 0, quorum_}, number}, job, ending};
    }

    round close_round(const Proposer& proposer) {
        round ended = std::exchange(round_, std::nullopt).value(); // NOLINT(bugprone-unchecked-optional-access)
        if (!ended.final) schedule_.pass(proposer.board().evaluations());
        tested_ = true;
        retest_ = false;
        return ended;
    }

    void note_false_value(const Proposer& proposer) {
        require_three_repeats();
        schedule_.add_soon(proposer.board().evaluations());
    }

    void conclude(const effects& on, finding found, const sample& last) {
        const round ended = close_round(*on.proposer);
        const bool held = verdicts_.apply(on, ended, found, last);
        if (found == finding::false_value) note_false_value(*on.proposer);
        if (!held) return;
        if (ended.test.inquires()) require_three_repeats();
        jitter_ = std::max(jitter_, ended.test.jitter());
        if (ended.final) confirmed_ = ended.best_number;
    }

    /// The sample takes the place of a single value, which is a lucky one.
    void add_sample(Proposer& proposer,
                    sample taken) { // NOLINT(performance-unnecessary-value-param): it may be the round's
        const round ended = close_round(proposer);
        if (ended.point.from == origin::resampled) {
            proposer.offer_as_best(ended.point, taken.judged, {&taken.worker, 1});
        } else if (const auto& best = proposer.board().best(); best && best->samples == 1) {
            proposer.find_noisy(proposer.point_of(ended.point), {&taken, 1});
        }
        if (!in_doubt(proposer)) {
            if (ended.final) confirmed_ = proposer.best_number();
        } else if (!ended.final) {
            retest_ = true;
            schedule_.make_due();
        }
    }

    repeat_schedule schedule_;
    jitter_limit limit_;
    verdicts verdicts_;
    int quorum_;
    std::optional<round> round_;
    std::vector<worker_id> repeaters_;          ///< the latest first
    std::optional<std::uint64_t> confirmed_;    ///< the number of the best that has held at this sitting's end
    std::optional<std::uint64_t> earlier_best_; ///< that of the one with which it began
    std::int64_t began_at_ = 0;
    double jitter_ = 0;
    bool retest_ = false; ///< a noisy run is to repeat its best on the way
    bool needs_three_ = false;
    bool tested_ = false;
    bool waived_ = false;
};

} // namespace starling::asyncopt::detail
