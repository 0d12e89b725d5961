// What a validator believes, told by hand.

#include <tests/support/optimization.hpp>
#include <tests/support/recorder.hpp>

#include <cmath>
#include <limits>
#include <set>
#include <vector>

namespace {

using asyncopt::receipt;
using asyncopt::detail::rules_of;
using asyncopt::detail::validation_rules;
using support::recorder;
using judged_search = asyncopt::search<asyncopt::box, recorder, validation_rules>;

auto each_validator() {
    return Catch::Generators::values(
        {rules_of(asyncopt::full_quorum{}), rules_of(asyncopt::pessimistic{}), rules_of(asyncopt::optimistic{})});
}

/// Has `worker` answer honestly with a poor value until it is asked to check `claimed`.
template <class Search>
auto check_of(Search& search, const asyncopt::job<Eigen::VectorXd>& claimed, asyncopt::worker_id worker) {
    for (int turn = 0; turn < 200; ++turn) {
        auto job = search.ask(worker);
        if (job.x == claimed.x) return job;
        search.tell(job.id, 1000, worker);
    }
    throw std::logic_error("the claim was never checked");
}

} // namespace

TEST_CASE("a claim becomes the best when a second worker agrees, with the same seed and the worse value") {
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, GENERATE(each_validator()));
    const auto job = search.ask(0);
    search.tell(job.id, 1, 0);
    CHECK(!search.best());
    const auto check = check_of(search, job, 1);
    CHECK(check.seed == job.seed);
    CHECK(check.id != job.id);
    search.tell(check.id, 1 + 1e-11, 1);
    CHECK(present(search.best()).value == 1 + 1e-11);
    CHECK(search.audit().checks == 1);
    CHECK(search.audit().confirmed == 1);
    CHECK(search.record_of(1).confirmed == 1);
}

TEST_CASE("a quorum of three needs three") {
    auto rules = GENERATE(each_validator());
    rules.quorum = 3;
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, rules);
    const auto job = search.ask(0);
    search.tell(job.id, 1, 0);
    search.tell(check_of(search, job, 1).id, 1, 1);
    CHECK(!search.best());
    search.tell(check_of(search, job, 2).id, 1, 2);
    CHECK(present(search.best()).value == 1);
}

TEST_CASE("no worker confirms itself, by telling twice, by taking the check or by leaving its name out") {
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, GENERATE(each_validator()));
    const auto job = search.ask(0);
    search.tell(job.id, -5, 0);
    CHECK(search.tell(job.id, -5, 0) == receipt::repeated);
    CHECK(search.tell(job.id, -5, 7) == receipt::repeated);
    const auto check = check_of(search, job, 1);
    CHECK(search.tell(check.id, -5, 0) == receipt::self_check);
    CHECK(search.tell(check.id, -5) == receipt::accepted);
    CHECK(!search.best());
}

TEST_CASE("one disagreement blames nobody; then only the worker outside the quorum loses trust") {
    auto rules = GENERATE(each_validator());
    rules.pardons = 0;
    const bool liar_first = GENERATE(true, false);
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, rules);
    const auto job = search.ask(0);
    search.tell(job.id, liar_first ? -5 : 1, 0);
    search.tell(check_of(search, job, 1).id, liar_first ? 1 : -5, 1);
    CHECK(search.audit().wrong == 0);
    search.tell(check_of(search, job, 2).id, 1, 2);

    const asyncopt::worker_id liar = liar_first ? 0 : 1;
    CHECK(present(search.best()).value == 1);
    CHECK(search.record_of(liar).wrong == 1);
    CHECK(search.shut_out(liar));
    CHECK(!search.shut_out(1 - liar));
    CHECK(!search.try_ask(liar));
    CHECK(search.tell(search.ask(liar).id, -5, liar) == receipt::shut_out);
}

TEST_CASE("constraints are part of a claim") {
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, GENERATE(each_validator()));
    const auto job = search.ask(0);
    search.tell(job.id, asyncopt::constrained(1, {-1.0}), 0);
    for (const int worker : {1, 2})
        search.tell(check_of(search, job, worker).id, asyncopt::constrained(1, {2.0}), worker);
    CHECK(present(search.best()).violation == 2);
    CHECK(search.record_of(0).wrong == 1);
}

TEST_CASE("only an optimistic updater hears a claim before its check, and then forgets a false one") {
    const auto rules = GENERATE(each_validator());
    const recorder updater;
    judged_search search(asyncopt::box(2, 0, 1), updater, rules);
    const auto job = search.ask(0);
    search.tell(job.id, -5, 0);
    const auto check = check_of(search, job, 1);
    search.ask(5);
    CHECK(updater.at_last_ask->contains(-5) == (rules.kind == asyncopt::detail::validator_kind::optimistic));
    search.tell(check.id, 1, 1);
    search.tell(check_of(search, job, 2).id, 1, 2);
    while (search.ask(3).x == job.x) {}
    search.ask(3);
    CHECK(*updater.at_last_ask == std::multiset<double>{1});
}

TEST_CASE("an updater with retract is not rewound, and adopts the true result") {
    struct retracting {
        struct state : recorder::state {
            int* retractions = nullptr;
            int adoptions = 0;
            void adopt(const Eigen::VectorXd& x, asyncopt::score result) { tell(x, {result.value + ++adoptions}); }
            void retract(const Eigen::VectorXd& /*x*/, asyncopt::score result) {
                believed.erase(believed.find(result.value));
                ++*retractions;
            }
        };
        recorder inner;
        int* retractions = nullptr;
        [[nodiscard]] state start(const asyncopt::region& region, const asyncopt::run_plan& plan) const {
            return {inner.start(region, plan), retractions};
        }
    };
    int retractions = 0;
    const retracting updater{{}, &retractions};
    asyncopt::search search(asyncopt::box(2, 0, 1), updater, asyncopt::optimistic{});
    const auto job = search.ask(0);
    search.tell(job.id, -5, 0);
    for (const int worker : {1, 2}) search.tell(check_of(search, job, worker).id, 1, worker);
    search.ask(3);
    CHECK(retractions == 1);
    CHECK(*updater.inner.at_last_ask == std::multiset<double>{2});
}

TEST_CASE("a lone worker's loop ends for want of a quorum") {
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, GENERATE(each_validator()));
    const asyncopt::worker_id worker = GENERATE(asyncopt::anonymous, 0);
    for (int turn = 0; turn < 5000 && !search.done(); ++turn) {
        const auto job = search.ask(worker == asyncopt::anonymous ? turn % 5 : worker);
        search.tell(job.id, bowl(job.x), worker);
    }
    CHECK(search.reason() == asyncopt::stop_reason::no_quorum);
    CHECK(!search.best());
}

TEST_CASE("a quorum that is lost after a first confirmation ends the run too") {
    asyncopt::search search(asyncopt::box(2, 0, 1), asyncopt::differential_evolution{}, GENERATE(each_validator()));
    const bool leaves = GENERATE(true, false);
    for (int turn = 0; turn < 100'000 && !search.done(); ++turn) {
        const int worker = turn > 100 && leaves ? 0 : turn % 2;
        const auto job = search.ask(worker);
        search.tell(job.id, bowl(job.x) + (turn > 100 ? worker : 0), worker);
    }
    CHECK(search.reason() == asyncopt::stop_reason::no_quorum);
    CHECK(search.best());
}

TEST_CASE("workers that are shut out do not count against a pool that they are not in") {
    auto rules = rules_of(asyncopt::optimistic{.pardons = 0});
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, rules);
    const auto job = search.ask(7);
    search.tell(job.id, -5, 7);
    for (const int worker : {0, 1}) search.tell(check_of(search, job, worker).id, 1, worker);
    REQUIRE(search.shut_out(7));
    search.set_pool_size(2);
    CHECK(!search.done());
}

TEST_CASE("validators refuse settings that cannot work") {
    CHECK(has(error_of([] { rules_of(asyncopt::optimistic{.quorum = 1}); }), "asyncopt::optimistic: quorum = 1"));
    CHECK(has(error_of([] { rules_of(asyncopt::full_quorum{.tolerance = -1}); }), "tolerance = -1"));
    CHECK(has(error_of([] { rules_of(asyncopt::pessimistic{.verification_rate = 0}); }), "verification_rate = 0"));
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, rules_of(asyncopt::optimistic{.quorum = 3}));
    CHECK(has(error_of([&] { search.set_pool_size(2); }), "quorum = 3 needs as many workers, but the pool has 2"));
}

TEST_CASE("a best whose confirmer is shut out is confirmed anew") {
    auto rules = GENERATE(each_validator());
    rules.pardons = 0;
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, rules);
    const auto shared_bug = search.ask(0);
    search.tell(shared_bug.id, -5, 0);
    search.tell(check_of(search, shared_bug, 1).id, -5, 1);
    REQUIRE(present(search.best()).value == -5);

    const auto caught = search.ask(0);
    search.tell(caught.id, -9, 0);
    for (const int worker : {2, 3}) search.tell(check_of(search, caught, worker).id, 7, worker);
    REQUIRE(search.shut_out(0));
    CHECK(!search.best());
    for (const int worker : {2, 3}) search.tell(check_of(search, shared_bug, worker).id, 1, worker);
    CHECK(present(search.best()).value == 1);
}

TEST_CASE("workers that only round differently near 0 agree") {
    judged_search search(asyncopt::box(2, 0, 1), recorder{}, GENERATE(each_validator()));
    const auto first = search.ask(0);
    search.tell(first.id, asyncopt::constrained(20, {-3.0}), 0);
    search.tell(check_of(search, first, 1).id, asyncopt::constrained(20, {-3.0}), 1);
    const auto job = search.ask(0);
    search.tell(job.id, asyncopt::constrained(4e-16, {-1e-16}), 0);
    search.tell(check_of(search, job, 1).id, asyncopt::constrained(-3e-15, {0.0}), 1);
    CHECK(present(search.best()).value == 4e-16);
}
