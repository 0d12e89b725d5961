// Outages, broken workers, hangs, noise and liars at once.

#include <tests/support/faulty_world.hpp>
#include <tests/support/optimization.hpp>

#include <cmath>
#include <cstdint>
#include <set>
#include <utility>

namespace {

using support::faulty_world;

/// The cases that the manual exempts. `witnessed`: a sound worker has given a value at the best point.
bool is_exempt(const faulty_world& world, bool witnessed) {
    if (world.liars == 0 || world.lies == asyncopt::lie::not_a_number) return false;
    const bool collude = world.liars > 1 && (!world.lies || world.lies == asyncopt::lie::colluding);
    // A simulated liar gives a number even in an outage, and is then the only worker that answers.
    const bool answer_alone = world.lies && std::isfinite(world.outage_from);
    return answer_alone || (collude && !witnessed) || (world.noise > 0 && world.validator == 0);
}

/// Gives how it ended.
template <class Search>
asyncopt::stop_reason check_run(faulty_world& world, Search search) {
    using enum asyncopt::stop_reason;
    std::set<std::pair<double, double>> witnessed;
    world.run(search, [&](const faulty_world::job& job, asyncopt::worker_id worker) {
        asyncopt::outcome result = world.evaluate(job, worker);
        if (worker >= world.liars && !result.failed()) witnessed.emplace(job.x[0], job.x[1]);
        return result;
    });
    REQUIRE(search.done());
    REQUIRE(search.evaluations() <= world.budget);
    const auto reason = present(search.reason());
    if (reason != budget && reason != target && reason != exhausted) return reason;
    const auto best = present(search.best());
    if (!is_exempt(world, witnessed.contains({best.x[0], best.x[1]})))
        REQUIRE(std::abs(best.value - faulty_world::truth(best.x)) <=
                world.jitter + 1e-9 + 5 * world.noise / std::sqrt(best.samples));
    return budget;
}

} // namespace

TEST_CASE("under any mix of faults a run ends, and never well on a value that the model does not give") {
    int sound = 0;
    int ended_well = 0;
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        CAPTURE(seed);
        faulty_world world(seed);
        const asyncopt::search_options options{
            .max_evaluations = world.budget, .target = world.target, .seed = seed, .noisy = world.declared};
        auto rules = asyncopt::detail::rules_of(asyncopt::optimistic{});
        rules.kind = static_cast<asyncopt::detail::validator_kind>(world.validator % 3);
        const auto reason =
            world.validator == 0
                ? check_run(world, asyncopt::search(world.space(), asyncopt::portfolio{}, options))
                : check_run(world, asyncopt::search(world.space(), asyncopt::portfolio{}, rules, options));
        if (world.liars > 0 || (std::isfinite(world.outage_from) && !std::isfinite(world.outage_until))) continue;
        ++sound;
        ended_well += reason == asyncopt::stop_reason::budget ? 1 : 0;
    }
    // An error is always safe, so it must also be rare where nobody lies and the model comes back.
    REQUIRE(sound > 200);
    CHECK(ended_well >= 0.98 * sound);
}
