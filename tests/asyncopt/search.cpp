#include <tests/support/optimization.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <vector>

using asyncopt::box;
using asyncopt::receipt;
using asyncopt::stop_reason;

TEST_CASE("unknown, repeated and expired tells change nothing") {
    asyncopt::search clean(box(3, -5, 5), asyncopt::portfolio{}, {.seed = 1, .max_in_flight = 4});
    auto abused = clean;
    for (int round = 0; round < 300; ++round) {
        std::vector<asyncopt::job<Eigen::VectorXd>> jobs;
        for (int i = 0; i < 5; ++i) {
            jobs.push_back(clean.ask());
            REQUIRE(abused.ask().x == jobs.back().x);
        }
        REQUIRE(abused.tell(jobs[0].id, -1e9) == receipt::expired);
        REQUIRE(abused.tell(jobs[4].id + 1, -1e9) == receipt::unknown);
        for (const std::size_t i : {3U, 1U, 4U, 2U}) {
            clean.tell(jobs[i].id, bowl(jobs[i].x));
            REQUIRE(abused.tell(jobs[i].id, bowl(jobs[i].x)) == receipt::accepted);
            REQUIRE(abused.tell(jobs[i].id, -1e9) == receipt::repeated);
        }
    }
    CHECK(present(abused.best()).value == present(clean.best()).value);
    CHECK(abused.evaluations() == 1200);
    CHECK(abused.late() == 300);
    CHECK(abused.in_flight() == 0);
}

TEST_CASE("the open jobs match a plain set through random asks and tells") {
    asyncopt::search search(box(1, 0, 1), asyncopt::differential_evolution{}, {.max_in_flight = 20});
    starling::random_stream random(5);
    std::set<std::uint64_t> open;
    std::int64_t asked = 0;
    for (int step = 0; step < 20'000; ++step) {
        if (random.chance(step % 2000 < 1000 ? 0.3 : 0.05)) {
            open.insert(search.ask().id);
            ++asked;
            if (open.size() > 20) open.erase(open.begin());
        } else {
            const auto id = static_cast<std::uint64_t>(asked + 2 - random.below(40));
            REQUIRE((search.tell(id, 1.0) == receipt::accepted) == (open.erase(id) == 1));
        }
        REQUIRE(search.in_flight() == std::ssize(open));
    }
}

TEST_CASE("a job stays open however many others pass it") {
    asyncopt::search search(box(2, -5, 5), asyncopt::differential_evolution{}, {.max_in_flight = 2});
    auto slow = search.ask();
    const Eigen::VectorXd asked = slow.x;
    slow.x.setZero(); // the search has its own copy
    for (int i = 0; i < 1000; ++i) search.tell(search.ask().id, 1.0);
    CHECK(search.tell(slow.id, 0.5) == receipt::accepted);
    CHECK(present(search.best()).x == asked);
}

TEST_CASE("try_ask keeps to the budget, and ask always answers") {
    asyncopt::search search(box(2, -5, 5), asyncopt::portfolio{}, {.max_evaluations = 3});
    const auto first = present(search.try_ask());
    const auto second = present(search.try_ask());
    CHECK(first.seed != second.seed);
    CHECK_FALSE(search.try_ask());
    CHECK_FALSE(search.done());
    CHECK_FALSE(search.best());
    search.tell(second.id, 2.0);
    search.tell(first.id, 1.0);
    const auto repeat = present(search.try_ask());
    CHECK(repeat.x == first.x);
    search.tell(repeat.id, 1.0);
    CHECK(search.reason() == stop_reason::budget);
    CHECK_FALSE(search.try_ask());
    CHECK(search.ask().id == 3);
}

TEST_CASE("at a barrier try_ask gives nothing and ask repeats the open jobs in turn") {
    asyncopt::search search(box(2, -5, 5), asyncopt::synchronous{asyncopt::particle_swarm{.population = 3}}, 1);
    const std::vector jobs{search.ask(), search.ask(), search.ask()};
    search.tell(jobs[1].id, 1.0);
    CHECK_FALSE(search.try_ask());
    for (const std::size_t i : {0U, 2U, 0U}) {
        const auto repeat = search.ask();
        CHECK((repeat.id == jobs[i].id && repeat.x == jobs[i].x && repeat.seed == jobs[i].seed));
    }
    search.tell(jobs[0].id, 1.0);
    search.tell(jobs[2].id, asyncopt::failure("lost"));
    CHECK(present(search.try_ask()).id == 3);
}

TEST_CASE("a failure or an infeasible point never beats a feasible one") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    asyncopt::search search(box(1, 0, 1), asyncopt::portfolio{}, {.target = -1, .maximize = GENERATE(false, true)});
    const std::vector<asyncopt::outcome> failures{std::nan(""), -infinity, infinity,
                                                  asyncopt::constrained(0, {std::nan("")})};
    for (const auto& failed : failures) search.tell(search.ask().id, failed);
    CHECK_FALSE(search.best());
    CHECK(search.failures() == 4);
    CHECK(search.first_failure() == "the fitness returned NaN");
    search.tell(search.ask().id, asyncopt::constrained(-1, {2, -7, 1}));
    CHECK(present(search.best()).violation == 3);
    CHECK_FALSE(search.done());
    search.tell(search.ask().id, asyncopt::constrained(5, {0}));
    search.tell(search.ask().id, asyncopt::constrained(-1, {1e-9}));
    CHECK(present(search.best()).value == 5);
}

namespace {

struct wild_updater {
    struct state {
        void ask(Eigen::VectorXd& x, starling::random_stream& random) const {
            for (double& entry : x) entry = random.chance(0.2) ? std::nan("") : 1e3 * random.normal() / random.normal();
        }
        void tell(const Eigen::VectorXd& /*x*/, asyncopt::score /*result*/) {}
    };
    static state start(const asyncopt::region& /*region*/, const asyncopt::run_plan& /*plan*/) { return {}; }
};

struct words {
    using genome_type = std::string;
    static char letter(starling::random_stream& random) { return static_cast<char>('a' + random.below(26)); }
    static std::string sample(starling::random_stream& random) {
        return {letter(random), letter(random), letter(random)};
    }
    static std::string write(const std::string& word) { return word; }
    static std::string read(std::string_view text) { return std::string(text); }
};

struct speller {
    struct state {
        std::string best = "aaa";
        asyncopt::score record{};
        void ask(std::string& word, starling::random_stream& random) const {
            word = best;
            word[static_cast<std::size_t>(random.below(3))] = words::letter(random);
        }
        void tell(const std::string& word, asyncopt::score result) {
            if (result < record) *this = {word, result};
        }
    };
    static state start(const words& /*space*/, const asyncopt::run_plan& /*plan*/) { return {}; }
};

} // namespace

TEST_CASE("no point leaves the box, whatever an updater proposes") {
    using asyncopt::parameter;
    const box space{parameter::logarithmic("a", 0.1, 0.3),
                    parameter::integer("b", -2, 2),
                    parameter::fixed("c", 7),
                    parameter::real("d", 0, 1),
                    {.name = "e", .lower = 1, .upper = 1000, .log_scale = true, .whole = true}};
    asyncopt::search search(space, wild_updater{}, 1);
    for (int i = 0; i < 2000; ++i) REQUIRE_NOTHROW(space.check(search.ask().x));
}

TEST_CASE("a space may have a genome of its own") {
    const auto distance = [](const std::string& w) {
        return std::abs(w[0] - 'o') + std::abs(w[1] - 'w') + std::abs(w[2] - 'l');
    };
    CHECK(asyncopt::minimize(distance, words{}, speller{}, {.target = 0, .threads = 1}).x == "owl");
}

TEST_CASE("a box of integers is not evaluated twice at a point while others are left") {
    const auto distinct = [](const auto& updater) {
        const box space{asyncopt::parameter::integer("a", 1, 20), asyncopt::parameter::integer("b", -10, 9)};
        asyncopt::search search(space, updater, {.max_evaluations = 300});
        std::set<std::string> seen;
        std::size_t repeats = 0;
        while (const auto job = search.try_ask()) {
            repeats += job->purpose == asyncopt::purpose::repeat ? 1U : 0U;
            seen.insert(space.write(job->x));
            search.tell(job->id, bowl(job->x));
        }
        CHECK(present(search.best()).value == 0);
        return seen.size() + repeats;
    };
    CHECK(distinct(asyncopt::portfolio{}) == 300);
    CHECK(distinct(asyncopt::synchronous{asyncopt::differential_evolution{.population = 10}}) == 300);
}

TEST_CASE("abandoning lost jobs lets try_ask spend the whole budget") {
    asyncopt::search search(box(2, -5, 5), asyncopt::synchronous{asyncopt::particle_swarm{.population = 4}},
                            {.max_evaluations = 90});
    while (const auto job = search.try_ask()) {
        if (job->id % 10 == 0) CHECK(search.abandon(job->id));
        CHECK((search.tell(job->id, bowl(job->x)) == receipt::accepted) == (job->id % 10 != 0));
    }
    CHECK(search.reason() == stop_reason::budget);
    CHECK_FALSE(search.abandon(0));
}

TEST_CASE("an infeasible point needs no value") {
    asyncopt::search search(box(1, 0, 1), asyncopt::portfolio{}, {.maximize = GENERATE(false, true)});
    search.tell(search.ask().id, asyncopt::constrained(std::nan(""), {2}));
    search.tell(search.ask().id,
                asyncopt::constrained(std::numeric_limits<double>::infinity(), Eigen::Vector2d(1, -1)));
    CHECK(search.failures() == 0);
    CHECK(present(search.best()).violation == 1);
    CHECK(std::isnan(present(search.best()).value));
}
