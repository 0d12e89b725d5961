#pragma once

#include "sampler.hpp"

#include <asyncopt/job.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <utility>

namespace gibbs {

/// Many Gibbs walks as a job source. A job is a leg of one walk, and a lost one is handed out again. The random
/// numbers travel with the walk, so the tallies are the same on any executor.
class walks {
public:
    static constexpr int steps_per_leg = 50;

    struct plan {
        int walks = 32;
        int burn_in_legs = 10; ///< these are not tallied
        int sampling_legs = 20;
        std::uint64_t seed = 0;
    };

    struct walk {
        sites at;
        starling::random_stream random;
        int legs = 0; ///< those that it has behind it
    };

    struct job_type {
        std::uint64_t id = 0;
        walk start;
    };

    struct result_type {
        walk end;
        tallies visits;
    };

    /// What a worker does.
    static result_type walk_leg(const sampler& model, const job_type& job) {
        result_type leg{job.start, model.no_tallies()};
        for (int step = 0; step < steps_per_leg; ++step) {
            model.step(leg.end.at, leg.end.random);
            for (std::size_t i = 0; i < leg.visits.size(); ++i) ++leg.visits[i][leg.end.at[i]];
        }
        ++leg.end.legs;
        return leg;
    }

    walks(const sampler& model, const plan& settings) : plan_(settings), visits_(model.no_tallies()) {
        starling::random_stream random(settings.seed);
        for (int i = 0; i < settings.walks; ++i)
            waiting_.push_back({model.random_sites(random), starling::random_stream(random())});
    }

    std::optional<job_type> try_ask(starling::asyncopt::worker_id /*worker*/) {
        if (waiting_.empty()) return std::nullopt;
        job_type job{next_id_++, std::move(waiting_.front())};
        waiting_.pop_front();
        out_.emplace(job.id, job.start);
        return job;
    }

    void tell(std::uint64_t id, result_type leg, starling::asyncopt::worker_id /*worker*/) {
        if (out_.erase(id) == 0) return; // late, or told twice
        for (std::size_t i = 0; i < visits_.size() && leg.end.legs > plan_.burn_in_legs; ++i) {
            for (std::size_t p = 0; p < visits_[i].size(); ++p) visits_[i][p] += leg.visits[i][p];
        }
        if (leg.end.legs < plan_.burn_in_legs + plan_.sampling_legs) waiting_.push_back(std::move(leg.end));
    }

    void abandon(std::uint64_t id) {
        if (auto lost = out_.extract(id)) waiting_.push_back(std::move(lost.mapped()));
    }

    [[nodiscard]] bool done() const { return waiting_.empty() && out_.empty(); }
    [[nodiscard]] const tallies& visits() const { return visits_; }

    /// The most visited place of sequence `i`.
    [[nodiscard]] std::size_t top_site(std::size_t i) const {
        return static_cast<std::size_t>(std::ranges::max_element(visits_[i]) - visits_[i].begin());
    }

private:
    plan plan_;
    tallies visits_;
    std::deque<walk> waiting_;
    std::map<std::uint64_t, walk> out_;
    std::uint64_t next_id_ = 0;
};

} // namespace gibbs
