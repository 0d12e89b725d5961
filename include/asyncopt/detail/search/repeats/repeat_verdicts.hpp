#pragma once

#include <asyncopt/detail/search/point_proposer.hpp>
#include <asyncopt/detail/search/repeats/repeat_test.hpp>
#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/detail/search/repeats/worker_bias.hpp>
#include <asyncopt/detail/search/search_notes.hpp>
#include <starling/support/text.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace starling::asyncopt::detail {

/// Acts on what the repeats of a best have found:
///
/// | noise                                     | points are judged by their means from then on |
/// | a false value                             | the best is withdrawn; the third is an error  |
/// | a changed model, or workers that disagree | an error                                      |
template <std::copy_constructible Proposer>
class repeat_verdicts {
public:
    /// A best and its repeats.
    struct trial {
        typename Proposer::proposal point;
        repeat_test<> test;
        std::uint64_t best_number = 0;
        bool earlier = false; ///< its value is from an earlier sitting
    };

    /// The parts of a search that a verdict changes.
    struct effects {
        Proposer* proposer = nullptr;
        search_notes* notes = nullptr;
        std::function<void()> restart; ///< starts the updater afresh
        bool lone_worker = false;
    };

    explicit repeat_verdicts(bool validated) : validated_(validated) {}

    void start_sitting() {
        false_values_ = 0;
        steady_ = false;
    }

    /// Why there is no best any more.
    [[nodiscard]] const std::string& withdrawn() const { return withdrawn_; }

    /// True if the best has held. `last` is the latest repeat.
    bool apply(const effects& on, const trial& ended, finding found, const sample& last) {
        const repeat_test<>& test = ended.test;
        switch (found) {
        case finding::noise: find_noise(on, ended); return false;
        case finding::false_value: withdraw(on, ended, test.consensus()); break;
        case finding::workers_differ:
            on.notes->contradict(
                on.notes->different_models(where(on, ended), test.extremes().first, test.extremes().second));
            break;
        case finding::unverifiable:
            on.notes->contradict(concat(on.notes->compare(where(on, ended), test.recorded(), last),
                                        ", and no quorum agrees on any repeat"));
            break;
        default: uphold(on, ended, last);
        }
        steady_ = steady_ || test.inquires();
        return found == finding::reproduced;
    }

    /// Other results may be false too, so the earlier bests are evaluated again. `truth` may be a failure.
    void withdraw(const effects& on, const trial& ended, const sample& truth) {
        Proposer& proposer = *on.proposer;
        const sample& recorded = ended.test.recorded();
        const bool spent = !proposer.board().affords(8);
        if (ended.earlier && (reproduced_ == ended.best_number || spent || validated_))
            return on.notes->contradict(on.notes->changed_model(where(on, ended), recorded.judged, truth.judged));
        // With one worker nothing else can have been in the way, so values that keep proving false are rare noise.
        if ((++false_values_ > 1 || spent) && on.lone_worker && !truth.judged.failed() && !proposer.board().noisy())
            return switch_to_noise(on, ended, recorded, truth);
        const std::string found = concat(
            "at ", where(on, ended), " ", on.notes->name(recorded.worker), " gave ", on.notes->value(recorded.judged),
            ", but ", ended.earlier ? "the model now gives " : "each repeat gives ", on.notes->value(truth.judged));
        if (false_values_ == 3 || spent || validated_ || proposer.board().noisy()) {
            return on.notes->contradict(concat(found, ". Evaluations that run at once may share files or state, or a ",
                                               "worker may be wrong; if the value varies by chance, declare it noisy"));
        }
        on.notes->note(concat(found, "; that value is withdrawn, and the search starts again"));
        withdrawn_ = concat(found, ", and nothing has succeeded since");
        for (const auto& other : proposer.incumbents()) {
            if (other.point.seed != ended.point.seed) proposer.suggest(proposer.point_of(other.point));
        }
        proposer.board().withdraw();
        proposer.doubt_front(anonymous);
        on.restart();
        auto point = ended.point;
        point.detach();
        proposer.learn(point, truth.judged);
        proposer.offer_as_best(point, truth.judged, {&truth.worker, 1});
    }

    /// The budget has ended within an inquiry. It is taken for noise if there is no other worker to blame, or there has
    /// been `jitter` of nearly that size. The fresh value is then the one that is not lucky.
    static void leave_open(const effects& on, const trial& ended, double jitter) {
        const bool noise = on.lone_worker || difference(ended.test.recorded(), ended.test.dissent()) < 30 * jitter;
        const std::string found =
            concat(on.notes->compare(where(on, ended), ended.test.recorded(), ended.test.dissent()),
                   ", and no budget is left to find out why");
        if (!noise || ended.best_number != on.proposer->best_number()) {
            return on.notes->contradict(concat(found, ". Raise it, and see that all workers run the same model; if ",
                                               "the value varies by chance, declare it noisy"));
        }
        on.notes->note(concat(found, "; the later value is reported"));
        on.proposer->find_noisy(on.proposer->point_of(ended.point), {&ended.test.dissent(), 1});
    }

private:
    static std::string where(const effects& on, const trial& of) {
        return show_point(on.proposer->space(), on.proposer->point_of(of.point));
    }

    /// A small difference that lasts is an edit of the model and no jitter, so the best takes today's value.
    void uphold(const effects& on, const trial& ended, const sample& last) {
        const repeat_test<>& test = ended.test;
        Proposer& proposer = *on.proposer;
        reproduced_ = ended.best_number;
        if (test.inquires()) {
            on.notes->note(concat(on.notes->compare(where(on, ended), test.recorded(), test.dissent()),
                                  "; further repeats gave the first value"));
        } else if (!validated_ && (ended.earlier || test.lasts()) && !last.judged.failed() &&
                   last.judged.feasible() == test.recorded().judged.feasible() &&
                   ended.best_number == proposer.best_number()) {
            proposer.revise_best(last.judged);
        }
    }

    void find_noise(const effects& on, const trial& ended) const {
        const auto [low, high] = ended.test.extremes();
        if (steady_ && !on.lone_worker && !has_ties(ended.test.samples())) {
            on.notes->contradict(concat(on.notes->compare(where(on, ended), low, high),
                                        ", though elsewhere most repeats agree. Some worker is wrong"));
        } else if (const auto biased = worker_effect(ended.test.samples())) {
            on.notes->contradict(on.notes->different_models(where(on, ended), biased->first, biased->second));
        } else {
            switch_to_noise(on, ended, low.judged == high.judged ? ended.test.recorded() : low, high);
        }
    }

    static void switch_to_noise(const effects& on, const trial& ended, const sample& one, const sample& other) {
        Proposer& proposer = *on.proposer;
        on.notes->note(concat("the fitness is noisy: at ", where(on, ended), " it gave ", on.notes->value(one.judged),
                              " and ", on.notes->value(other.judged), ". Points are now judged by their means"));
        if (ended.best_number != proposer.best_number())
            proposer.suggest(proposer.point_of(proposer.incumbents().back().point));
        proposer.find_noisy(proposer.point_of(ended.point), ended.test.samples());
        on.restart();
        const auto& champion = proposer.noisy_best()->champion();
        proposer.learn(proposer.foreign(proposer.point_of(ended.point)),
                       champion ? champion->values.mean_observation() : other.judged);
    }

    bool validated_;
    std::optional<std::uint64_t> reproduced_; ///< the number of the latest best that has held
    std::string withdrawn_;
    int false_values_ = 0;
    bool steady_ = false; ///< an inquiry has found no noise
};

} // namespace starling::asyncopt::detail
