#pragma once

#include <asyncopt/job.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::asyncopt {

/// Gives the virtual time that a worker takes for its next job. An optional third argument is the simulator's seed,
/// for what is to stay the same through a run. An optional `check()` throws for bad settings.
template <class Delays>
concept delay_model = requires(const Delays& delays, worker_id worker, random_stream& random) {
    { delays(worker, random) } -> std::convertible_to<double>;
};

/// Every job takes 1.
struct homogeneous {
    double operator()(worker_id /*worker*/, random_stream& /*random*/) const { return 1; }
};

/// Each worker has a pace of its own, and each job varies around it. Both are log-normal with a mean of 1.
struct volunteer_like {
    double worker_spread = 1; ///< the deviation of the logarithm of a worker's pace
    double job_spread = 0.5;  ///< and of a job's time around that

    void check() const {
        support::require_between("asyncopt::volunteer_like", "worker_spread", worker_spread, 0, 10);
        support::require_between("asyncopt::volunteer_like", "job_spread", job_spread, 0, 10);
    }

    double operator()(worker_id worker, random_stream& random, std::uint64_t seed = 0) const {
        random_stream own(starling::detail::derive_seed(seed, ~static_cast<std::uint64_t>(worker)));
        const double pace = worker_spread * own.normal();
        const double variance = worker_spread * worker_spread + job_spread * job_spread;
        return std::exp(pace + job_spread * random.normal() - variance / 2);
    }
};

/// Each job takes one of the times that you have measured, drawn at random. Virtual time is in their unit.
struct sampled_delays {
    std::vector<double> samples{};

    void check() const {
        using support::require;
        require(!samples.empty(), "asyncopt::sampled_delays: samples is empty; give at least one time");
        for (std::size_t i = 0; i < samples.size(); ++i) {
            require(samples[i] >= 0 && std::isfinite(samples[i]), "asyncopt::sampled_delays: samples[", i,
                    "] = ", samples[i], " is no duration; give finite times of 0 or more");
        }
    }

    double operator()(worker_id /*worker*/, random_stream& random) const {
        return samples[static_cast<std::size_t>(random.below(std::ssize(samples)))];
    }
};

} // namespace starling::asyncopt
