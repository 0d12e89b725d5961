#pragma once

#include <asyncopt/asyncopt.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>

namespace support {

/// A simulated pool and a model, with a mix of faults that a seed draws.
struct faulty_world {
    using job = starling::asyncopt::job<Eigen::VectorXd>;
    using worker_id = starling::asyncopt::worker_id;
    using outcome = starling::asyncopt::outcome;
    using lie = starling::asyncopt::lie;
    static constexpr double never = std::numeric_limits<double>::infinity();

    starling::random_stream random;
    std::int64_t workers = one_of<std::int64_t>({1, 2, 3, 4, 8, 30, 100});
    int validator = workers >= 3 ? one_of({0, 0, 0, 1, 2, 3}) : 0; ///< 0 for none
    std::int64_t budget = one_of<std::int64_t>({40, 200, 1000});
    bool integers = random.chance(0.15);
    double noise = one_of({0.0, 0.0, 0.0, 0.01, 1.0});
    bool seeded_noise = validator > 0 || random.chance(0.5);
    bool declared = noise > 0 && random.chance(0.3);
    double jitter = validator == 0 && random.chance(0.2) ? 1e-8 : 0;
    bool bad_region = random.chance(0.3);
    bool hanging_region = random.chance(0.2);
    double loss = one_of({0.0, 0.1});
    double span = static_cast<double>(budget) / static_cast<double>(workers); ///< about the run's time
    double outage_from = random.chance(0.4) ? random.uniform(0, span) : never;
    double outage_until = outage_from + one_of({2.0, 20.0, never});
    /// The first workers lie, or run another model, and the last ones break. One or more are sound.
    std::int64_t liars = random.chance(0.4) ? std::min(workers - 1, 1 + random.below(1 + workers / 5)) : 0;
    std::optional<lie> lies = one_of<std::optional<lie>>(
        {std::nullopt, lie::too_good, lie::too_good, lie::too_bad, lie::colluding, lie::not_a_number, lie::stealing});
    double lie_rate = lies ? one_of({1.0, 0.2}) : 1;
    std::int64_t broken = random.chance(0.4) ? std::min(workers - 1 - liars, 1 + workers / 10) : 0;
    double broken_from = one_of({0.0, random.uniform(0, span)});
    std::optional<double> target = random.chance(0.3) ? std::optional(1 + 1e-4 + noise) : std::nullopt;
    double now = 0;

    explicit faulty_world(std::uint64_t seed) : random(seed) {}

    static double truth(const Eigen::VectorXd& x) { return 1 + (x.array() - 1).square().sum(); }

    [[nodiscard]] starling::asyncopt::box space() const {
        using starling::asyncopt::parameter;
        if (integers) return {parameter::integer("a", -5, 5), parameter::integer("b", -5, 5)};
        return {2, -5, 5};
    }

    [[nodiscard]] bool is_down(worker_id worker) const {
        return (now >= outage_from && now < outage_until) || (worker >= workers - broken && now >= broken_from);
    }

    outcome evaluate(const job& next, worker_id worker) {
        using starling::asyncopt::failure;
        if (is_down(worker)) return failure("down");
        if (bad_region && next.x[0] < -1) return failure("bad point");
        if (hanging_region && next.x[1] > 3) return failure(std::string(starling::asyncopt::detail::hung_phrase));
        const double chance = seeded_noise ? starling::random_stream(next.seed).normal() : random.normal();
        const double offset = worker < liars && !lies ? -3 - 30 * noise : 0;
        return truth(next.x) + offset + noise * chance + jitter * random.uniform(-1, 1);
    }

    /// Runs a search to its end. Failures come back ten times sooner than results.
    template <class Search, class Work>
    void run(Search& search, const Work& work) {
        auto delays = [&](worker_id worker, starling::random_stream& chance) {
            return std::exp(0.5 * chance.normal()) * (is_down(worker) ? 0.1 : 1);
        };
        starling::asyncopt::simulator<decltype(delays)> pool{
            .workers = workers, .delays = delays, .loss = loss, .seed = random(), .max_jobs = 100 * budget + 10'000};
        if (lies) pool.liars = {{.count = liars, .kind = *lies, .rate = lie_rate}};
        pool.run(search, work, [&](const starling::asyncopt::simulation& so_far) { now = so_far.time; });
    }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[random.below(std::ssize(choices))];
    }
};

} // namespace support
