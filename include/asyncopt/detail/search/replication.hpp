#pragma once

#include <asyncopt/detail/planner.hpp>
#include <asyncopt/detail/search/jitter_limit.hpp>
#include <asyncopt/detail/search/notices.hpp>
#include <asyncopt/detail/search/repeat_schedule.hpp>
#include <asyncopt/detail/search/repeat_test.hpp>
#include <asyncopt/detail/search/samples.hpp>
#include <asyncopt/detail/search/worker_bias.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/score.hpp>
#include <starling/detail/text.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Repeats the best point now and then, and at the end of a run, and acts on what a `repeat_test` finds:
///
/// | noise                                     | points are judged by their means from then on |
/// | a false value                             | the best is withdrawn; the third is an error  |
/// | a changed model, or workers that disagree | an error                                      |
template <std::copy_constructible Planner>
class replication {
    using proposal = typename Planner::proposal;

public:
    /// `quorum` is 1 without a validator.
    replication(std::int64_t budget, int quorum) : schedule_(budget), quorum_(quorum) {}

    void plan(std::int64_t budget) { schedule_.plan(budget); }
    void observe(score judged) { limit_.add(judged); }

    /// The model may have changed since the last one.
    void start_sitting(const Planner& plan) {
        round_.reset();
        confirmed_.reset();
        false_values_ = 0;
        steady_ = false;
        waived_ = false;
        began_at_ = plan.board().evaluations();
        if (!plan.board().best()) return;
        earlier_best_ = plan.best_number();
        schedule_.bring_forward();
        if (plan.contest() == nullptr) return;
        // A repeat would shift the seeds, so a noisy run that was interrupted is tested only at its end.
        retest_ = plan.board().reason().has_value();
        const auto& champion = plan.contest()->champion();
        if (!champion || champion->samples < 4 || !champion->mean.feasible() || earlier_mean_.tag == champion->tag)
            return;
        const double deviations = 4 + 16 / static_cast<double>(champion->samples);
        earlier_mean_ = {champion->tag, champion->mean,
                         deviations * std::sqrt(champion->variance()) + limit_.at(champion->mean)};
    }

    /// The run is to end with its best as recorded.
    void waive() { waived_ = true; }

    [[nodiscard]] bool confirmed(const Planner& plan) const { return confirmed_ == plan.best_number() && !round_; }
    [[nodiscard]] bool inquires() const { return round_ && round_->test.inquires(); }
    [[nodiscard]] bool needs_witness() const { return round_ && round_->test.seed(); }
    [[nodiscard]] double tolerance(score judged) const { return limit_.at(judged); }
    [[nodiscard]] double jitter() const { return jitter_; }

    /// Why there is no best any more.
    [[nodiscard]] const std::string& withdrawn() const { return withdrawn_; }

    /// Some result has been shown to be wrong, so from now on it takes three repeats to confirm the best.
    void be_wary() { wary_ = true; }

    /// What confirming the best takes of the budget. Under a validator, a repeat that differs has to be checked.
    [[nodiscard]] std::int64_t final_reserve(const Planner& plan) const {
        const std::int64_t needed = (wary_ && !plan.board().noisy() ? 3 : 1) + (quorum_ > 1 ? quorum_ : 0);
        return std::min(needed,
                        std::max<std::int64_t>(quorum_ > 1 ? 0 : 1, plan.board().options().max_evaluations / 8));
    }

    /// The same, and until the first repeat enough to find out whether there is noise.
    [[nodiscard]] std::int64_t reserve(const Planner& plan) const {
        const std::int64_t budget = plan.board().options().max_evaluations;
        const bool early = !tested_ && !plan.board().noisy() && budget >= 8 * quorum_;
        return final_reserve(plan) + (early ? std::min<std::int64_t>(quorum_ > 1 ? 4 * quorum_ : 7, budget / 4) : 0);
    }

    /// `ending`: a stopping rule is met.
    [[nodiscard]] bool wanted(const Planner& plan, bool ending) const {
        const auto& board = plan.board();
        if (!board.best() || waived_) return false;
        if (round_) return true;
        if (ending) return !confirmed(plan);
        if (!schedule_.due(board.evaluations()) || (board.noisy() && !retest_)) return false;
        // With no stopping rule it is no run, but a source of points for its caller.
        return board.options().max_evaluations > 0 || board.options().target || board.options().stall_evaluations > 0;
    }

    /// Whether a repeat is outside the budget: an earlier sitting's best is not reported untested for want of one.
    [[nodiscard]] bool free(const Planner& plan) const {
        const auto& board = plan.board();
        return !board.affords(1) && (board.evaluations() == began_at_ || (inquires() && round_->earlier));
    }

    /// The same for a resumed run's first repeat, so that its path stays that of the unbroken run.
    [[nodiscard]] bool overdrawn() const { return schedule_.overdrawn() && !inquires(); }

    /// The id of a repeat that is worth waiting for.
    [[nodiscard]] std::optional<std::uint64_t> awaited(bool ending) const {
        return round_ && (round_->final || !ending || inquires() || needs_witness()) ? round_->out : std::nullopt;
    }

    /// The worker that should make the next repeat, if it matters.
    [[nodiscard]] worker_id turn() const { return round_ ? round_->test.turn() : anonymous; }

    /// The workers that should not make the next repeat, with the weaker reasons last.
    [[nodiscard]] std::vector<worker_id> to_avoid(const Planner& plan) const {
        if (round_ && round_->test.seed()) return round_->test.witnesses();
        if (plan.board().noisy()) return {};
        std::vector<worker_id> workers;
        if (!inquires()) workers = plan.incumbents().back().workers;
        for (auto other = repeaters_.rbegin(); other != repeaters_.rend(); ++other) {
            if (std::ranges::count(workers, *other) == 0) workers.push_back(*other);
        }
        return workers;
    }

    proposal send(const Planner& plan, std::uint64_t job, bool ending) {
        const bool stale = round_ && (round_->best_number != plan.best_number() || round_->final != ending);
        if (!round_ || (stale && !inquires() && !needs_witness())) round_ = open_round(plan, job, ending);
        round_->out = job;
        proposal point = round_->point;
        point.seed = round_->test.seed().value_or(plan.seed_of(job));
        return point;
    }

    void lose(std::uint64_t job) {
        if (round_ && round_->out == job) round_->out.reset();
    }

    /// A failure is taken for the worker's, until ten have come from workers that succeed elsewhere.
    template <std::invocable Restart>
    void fail(Planner& plan, std::uint64_t job, worker_id worker, notices& words, const Restart& restart) {
        lose(job);
        if (!round_ || job < round_->first_job) return;
        round_->failed.insert(worker);
        if (round_->unexplained >= 10) {
            correct(plan, close_round(plan), {}, words, restart);
        } else if (++round_->failures >= 3 && round_->unexplained == 0 && !round_->final && !inquires()) {
            close_round(plan); // they may be failing with their batches
        }
    }

    /// A worker that was down has succeeded.
    void note_recovery(worker_id worker) {
        if (!round_ || round_->failed.erase(worker) == 0) return;
        ++round_->unexplained;
        round_->test.insist();
    }

    /// If the updater has been misled, `restart()` is called to start it afresh.
    template <std::invocable Restart>
    void hear(Planner& plan, std::uint64_t job, const sample& taken, bool lone_worker, notices& words,
              const Restart& restart) {
        lose(job);
        if (!round_ || job < round_->first_job) return;
        --round_->unexplained;
        if (round_->final && wary_ && !plan.board().noisy()) round_->test.insist();
        std::erase(repeaters_, taken.worker);
        if (repeaters_.size() == 12) repeaters_.erase(repeaters_.begin());
        repeaters_.push_back(taken.worker);
        const finding found = round_->test.add(taken, lone_worker);
        if (found == finding::noise && round_->unexplained > 0) return; // it may work only for those that are wrong
        const bool first_sample = plan.board().noisy() && !plan.contest()->champion() && inquires();
        if (found != finding::open || first_sample) conclude(plan, found, taken, lone_worker, words, restart);
    }

    /// The budget is spent. If a lone worker has contradicted itself, its fresh value is the one that is not lucky.
    template <std::invocable Restart>
    void run_out(Planner& plan, bool lone_worker, notices& words, const Restart& restart) {
        if (free(plan)) return;
        if (const finding found = round_ ? round_->test.so_far() : finding::open; found != finding::open)
            conclude(plan, found, {}, lone_worker, words, restart);
        const bool doubted = wary_ || (round_ && round_->unexplained > 0);
        if (doubted && !inquires() && quorum_ == 1 && wanted(plan, true) && !plan.board().noisy()) {
            words.contradict(concat("some results have not held, and no budget is left to confirm the best, ",
                                    words.value(plan.board().record()), "; raise it"));
        }
        if (!round_) return;
        const round ended = close_round(plan);
        if (!ended.test.inquires()) return;
        const std::string found = first_difference(plan, ended, words);
        if (!lone_worker || ended.best_number != plan.best_number()) {
            return words.contradict(concat(found, ", and no budget is left to find out why. Raise it; if the value ",
                                           "varies by chance, declare it noisy"));
        }
        words.note(concat(found, ", and no budget is left to find out why; the later value is reported"));
        plan.find_noisy(plan.point_of(ended.point), {&ended.test.dissent(), 1});
    }

private:
    /// A noisy search's champion, as an earlier sitting left it.
    struct champion_record {
        std::uint64_t tag = 0;
        score mean{};
        double tolerance = 0; ///< for one more sample
    };

    /// The repeats of one point.
    struct round {
        proposal point;
        repeat_test test;
        std::uint64_t best_number = 0;
        std::uint64_t first_job = 0;
        bool final = false;
        bool earlier = false; ///< its value is from an earlier sitting
        std::optional<std::uint64_t> out{};
        std::set<worker_id> failed{}; ///< the workers whose latest result is a failure here
        int failures = 0;
        int unexplained = 0; ///< failures of workers that then succeeded elsewhere, less the successes here
    };

    [[nodiscard]] round open_round(const Planner& plan, std::uint64_t job, bool ending) const {
        const auto& board = plan.board();
        const std::uint64_t number = plan.best_number();
        if (!board.noisy()) {
            const auto& best = plan.incumbents().back();
            const sample recorded{best.judged, best.workers.empty() ? anonymous : best.workers.front()};
            const repeat_test test(recorded, {limit_.at(best.judged), quorum_});
            return {best.point, test, number, job, ending, earlier_best_ == number};
        }
        const auto& best = board.best().value(); // NOLINT(bugprone-unchecked-optional-access): one is wanted
        sample recorded{board.judge(best.value, best.violation)};
        proposal point = plan.foreign(best.x);
        double tolerance = best.samples == 1 ? 0 : std::numeric_limits<double>::infinity();
        if (const auto& champion = plan.contest()->champion()) {
            point.from = origin::resampled;
            point.contender = champion->tag;
            tolerance = std::numeric_limits<double>::infinity();
            if (champion->tag == earlier_mean_.tag) {
                recorded = {earlier_mean_.mean};
                tolerance = earlier_mean_.tolerance;
            }
        }
        return {point, {recorded, {tolerance, quorum_, true}}, number, job, ending, true};
    }

    round close_round(const Planner& plan) {
        round ended = std::exchange(round_, std::nullopt).value(); // NOLINT(bugprone-unchecked-optional-access)
        if (!ended.final) schedule_.pass(plan.board().evaluations());
        tested_ = true;
        retest_ = false;
        return ended;
    }

    template <std::invocable Restart>
    void conclude(Planner& plan, finding found, const sample& last, bool lone, notices& words, const Restart& restart) {
        const round ended = close_round(plan);
        if (plan.board().noisy()) return conclude_noisy(plan, ended, found, last, words);
        if (found == finding::noise && steady_ && !lone) {
            const auto [low, high] = ended.test.extremes();
            return words.contradict(concat(words.compare(where(plan, ended), low, high),
                                           ", though elsewhere most repeats agree. Some worker is wrong"));
        }
        steady_ = steady_ || ended.test.inquires();
        if (found == finding::noise) return switch_to_noise(plan, ended, words, restart);
        if (ended.test.inquires()) be_wary();
        if (found == finding::false_value) return correct(plan, ended, ended.test.consensus(), words, restart);
        if (found == finding::workers_differ) {
            const auto [low, high] = ended.test.extremes();
            return words.contradict(words.different_models(where(plan, ended), low, high));
        }
        if (found == finding::unverifiable)
            return words.contradict(concat(words.compare(where(plan, ended), ended.test.recorded(), last),
                                           ", and no quorum agrees on any repeat"));
        if (ended.test.inquires())
            words.note(concat(first_difference(plan, ended, words), "; further repeats gave the first value"));
        jitter_ = std::max(jitter_, ended.test.jitter());
        reproduced_ = ended.best_number;
        if (ended.final) confirmed_ = ended.best_number;
    }

    static std::string where(const Planner& plan, const round& of) {
        return show_point(plan.space(), plan.point_of(of.point));
    }

    static std::string first_difference(const Planner& plan, const round& of, const notices& words) {
        return words.compare(where(plan, of), of.test.recorded(), of.test.dissent());
    }

    static std::string changed(const Planner& plan, const round& of, const sample& now, const notices& words) {
        return concat("the model or its data has changed since the journal was written: at ", where(plan, of),
                      " it gave ", words.value(of.test.recorded().judged), ", and now gives ", words.value(now.judged),
                      ". Restore it, or start a new journal");
    }

    /// The mean is of fresh samples already, so all that is left to find is a model that has changed.
    void conclude_noisy(Planner& plan, const round& ended, finding found, const sample& taken, notices& words) {
        if (found == finding::false_value) return words.contradict(changed(plan, ended, ended.test.consensus(), words));
        const auto& champion = plan.contest()->champion();
        if (champion && champion->tag == earlier_mean_.tag &&
            difference(champion->mean, earlier_mean_.mean) > earlier_mean_.tolerance)
            return words.contradict(changed(plan, ended, {champion->mean}, words));
        if (!champion && ended.test.inquires()) {
            plan.find_noisy(plan.point_of(ended.point), {&ended.test.dissent(), 1}); // the one value so far is lucky
        } else if (quorum_ == 1 && !ended.test.inquires() && plan.board().evaluations() > began_at_) {
            plan.credit(ended.point, taken.judged, {&taken.worker, 1});
        }
        if (ended.final) confirmed_ = plan.best_number();
    }

    template <std::invocable Restart>
    void switch_to_noise(Planner& plan, const round& ended, notices& words, const Restart& restart) {
        const auto [low, high] = ended.test.extremes();
        words.note(concat("the fitness is noisy: at ", where(plan, ended), " it gave from ", words.value(low.judged),
                          " to ", words.value(high.judged), ". Points are now judged by their means"));
        const auto latest = plan.incumbents().back();
        if (auto biased = worker_effect(ended.test.samples()))
            return words.contradict(words.different_models(where(plan, ended), biased->first, biased->second));
        plan.find_noisy(plan.point_of(ended.point), ended.test.samples());
        restart();
        plan.learn(plan.foreign(plan.point_of(ended.point)), plan.board().record(), {});
        if (ended.best_number + 1 != plan.best_number()) plan.suggest(plan.point_of(latest.point));
    }

    /// Other results may be false too, so the earlier bests are evaluated again.
    template <std::invocable Restart>
    void correct(Planner& plan, const round& ended, const sample& truth, notices& words, const Restart& restart) {
        be_wary();
        const bool spent = !plan.board().affords(8);
        if (ended.earlier && (reproduced_ == ended.best_number || spent || quorum_ > 1))
            return words.contradict(changed(plan, ended, truth, words));
        const std::string found =
            concat("at ", where(plan, ended), " ", words.name(ended.test.recorded().worker), " gave ",
                   words.value(ended.test.recorded().judged), ", but ",
                   ended.earlier ? "the model now gives " : "each repeat gives ", words.value(truth.judged));
        if (++false_values_ == 3 || spent || quorum_ > 1 || plan.board().noisy()) {
            return words.contradict(concat(found, ". Evaluations that run at once may share files or state, or a ",
                                           "worker may be wrong; if the value varies by chance, declare it noisy"));
        }
        words.note(concat(found, "; that value is withdrawn, and the search starts again"));
        withdrawn_ = concat(found, ", and nothing has succeeded since");
        for (const auto& other : plan.incumbents()) {
            if (other.point.seed != ended.point.seed) plan.suggest(plan.point_of(other.point));
        }
        plan.board().withdraw();
        restart();
        proposal point = ended.point;
        point.detach();
        plan.learn(point, truth.judged, {});
        plan.credit(point, truth.judged, {&truth.worker, 1});
        schedule_.add_soon(plan.board().evaluations());
    }

    repeat_schedule schedule_;
    jitter_limit limit_;
    int quorum_;
    std::optional<round> round_;
    std::vector<worker_id> repeaters_; ///< the latest last
    // These three are numbers of bests.
    std::optional<std::uint64_t> confirmed_; ///< at the end of this sitting
    std::optional<std::uint64_t> reproduced_;
    std::optional<std::uint64_t> earlier_best_;
    champion_record earlier_mean_;
    bool retest_ = false;
    std::int64_t began_at_ = 0;
    std::string withdrawn_;
    int false_values_ = 0;
    bool wary_ = false;
    bool steady_ = false; ///< an inquiry has found no noise
    double jitter_ = 0;
    bool tested_ = false;
    bool waived_ = false;
};

} // namespace starling::asyncopt::detail
