// An updater's own `retract` is used through every wrapper, and reaches each state that was told the false result.

#include <tests/support/optimization.hpp>

#include <asyncopt/detail/search/any_state.hpp>

#include <array>
#include <deque>
#include <memory>
#include <set>
#include <tuple>

namespace {

/// A random search whose states keep their beliefs where the test can see them. A copy would share them, so it is right
/// only if it is never restored from one.
struct shared_beliefs {
    struct record {
        std::deque<std::multiset<double>> states;
        int retractions = 0;
        int unfounded = 0; ///< those of a result that the state did not hold
    };
    std::shared_ptr<record> all = std::make_shared<record>();

    struct state {
        asyncopt::region region;
        record* all;
        std::multiset<double>* believed;

        void ask(Eigen::VectorXd& x, starling::random_stream& random) const { x = region.sample(random); }
        void tell(const Eigen::VectorXd& /*x*/, asyncopt::score result) const { believed->insert(result.value); }
        void retract(const Eigen::VectorXd& /*x*/, asyncopt::score result) const {
            ++all->retractions;
            all->unfounded += believed->extract(result.value) ? 0 : 1;
        }
        static int population() { return 3; }
    };

    [[nodiscard]] state start(const asyncopt::region& region, const asyncopt::run_plan& /*plan*/) const {
        return {region, all.get(), &all->states.emplace_back()};
    }
};

} // namespace

TEST_CASE("a false result is retracted from every island, its migrants included, and at a barrier") {
    using asyncopt::detail::erase_updater;
    const shared_beliefs one;
    const asyncopt::ring ring(3);
    const std::array updaters{
        erase_updater<asyncopt::region>(asyncopt::islands{.updater = one, .topology = ring, .interval = 1}),
        erase_updater<asyncopt::region>(asyncopt::islands{.updater = one, .topology = ring, .interval = 5}),
        erase_updater<asyncopt::region>(
            asyncopt::islands{.updater = std::tuple{one, one}, .topology = ring, .interval = 1}),
        erase_updater<asyncopt::region>(asyncopt::synchronous{one})};
    asyncopt::search search(asyncopt::box(2, 0, 1), updaters.at(GENERATE(0U, 1U, 2U, 3U)),
                            asyncopt::detail::rules_of(asyncopt::optimistic{.pardons = 1000, .verification_rate = 0.5}),
                            {});
    int lies = 0;
    for (int i = 0; i < 600; ++i) {
        const asyncopt::worker_id worker = i % 4;
        const auto job = search.ask(worker);
        const bool lie = worker == 0 && i < 200 && job.purpose == asyncopt::purpose::explore;
        search.tell(job.id, lie ? -++lies : job.x.sum(), worker);
    }
    REQUIRE(lies >= 10);
    CHECK(one.all->retractions > 0);
    CHECK(one.all->unfounded == 0);
    for (const auto& believed : one.all->states) {
        REQUIRE_FALSE(believed.empty());
        CHECK(*believed.begin() >= 0);
    }
}
