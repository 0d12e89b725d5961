// Every layer passes the whole observation on to the updater.

#include <tests/support/optimization.hpp>

#include <cmath>
#include <memory>
#include <tuple>
#include <vector>

namespace {

asyncopt::outcome fenced(asyncopt::point x) {
    return asyncopt::constrained(x.sum(), {x[0] - 3, -1 - x[1]});
}

/// A random search that compares what it is told with the fitness itself.
struct constraint_reader {
    struct counts {
        int right = 0;
        int wrong = 0;
    };
    std::shared_ptr<counts> told = std::make_shared<counts>();

    struct state {
        asyncopt::region region;
        std::shared_ptr<counts> told;

        void ask(Eigen::VectorXd& x, starling::random_stream& random) const {
            x = region.sample(random).array().round();
        }
        void tell(const Eigen::VectorXd& x, const asyncopt::observation& seen) const {
            const bool right = seen.value == x.sum() && seen.constraints == std::vector{x[0] - 3, -1 - x[1]};
            ++(right ? told->right : told->wrong);
        }
        static int population() { return 5; }
    };

    [[nodiscard]] state start(const asyncopt::region& region, const asyncopt::run_plan& /*plan*/) const {
        return {region, told};
    }
};

template <class Updater, class Validator = asyncopt::no_validator>
void run_fenced(const asyncopt::box& space, const Updater& updater, const Validator& validator = {}) {
    asyncopt::search search(space, asyncopt::detail::erase_updater<asyncopt::region>(updater), validator, {});
    for (int i = 0; i < 60; ++i) {
        const auto job = search.ask(i % 3);
        search.tell(job.id, fenced(job.x), i % 3);
    }
}

} // namespace

TEST_CASE("an updater reads each constraint, behind any wrapper or validator") {
    const asyncopt::box space(2, -9, 9);
    const constraint_reader reader;
    SECTION("alone") {
        run_fenced(space, reader);
    }
    SECTION("synchronous") {
        run_fenced(space, asyncopt::synchronous{reader});
    }
    SECTION("islands, and their migrants") {
        run_fenced(space, asyncopt::islands{.updater = reader, .topology = asyncopt::ring(3), .interval = 2});
    }
    SECTION("islands of several kinds") {
        run_fenced(space, asyncopt::islands{.updater = std::tuple{reader, reader}, .interval = 2});
    }
    SECTION("validated") {
        run_fenced(space, reader,
                   GENERATE(asyncopt::detail::rules_of(asyncopt::optimistic{}),
                            asyncopt::detail::rules_of(asyncopt::full_quorum{})));
    }
    CHECK(reader.told->right >= 20);
    CHECK(reader.told->wrong == 0);
}

TEST_CASE("a repeated integer point is answered from memory with its constraints") {
    const constraint_reader reader;
    run_fenced({asyncopt::parameter::integer("a", 0, 7), asyncopt::parameter::integer("b", 0, 7)}, reader);
    CHECK(reader.told->right > 100); // 60 of them were evaluated
    CHECK(reader.told->wrong == 0);
}

TEST_CASE("the mean with which a search turns to noise has its constraints") {
    struct counter {
        struct state : constraint_reader::state {
            void tell(const Eigen::VectorXd& /*x*/, const asyncopt::observation& seen) const {
                ++(seen.constraints.size() == 2 ? told->right : told->wrong);
            }
        };
        constraint_reader inner;
        [[nodiscard]] state start(const asyncopt::region& region, const asyncopt::run_plan& plan) const {
            return {inner.start(region, plan)};
        }
    };
    const counter updater;
    asyncopt::search search(asyncopt::box(2, -9, 9), asyncopt::detail::erase_updater<asyncopt::region>(updater),
                            {.max_evaluations = 100});
    while (!search.done()) {
        const auto job = search.ask();
        search.tell(job.id, asyncopt::constrained(starling::random_stream(job.seed).normal(), {-1, -2}));
    }
    REQUIRE(search.noisy());
    CHECK(updater.inner.told->right > 50);
    CHECK(updater.inner.told->wrong == 0);
}
