// What is chosen at run time does what the same choice does at compile time.

#include <tests/support/optimization.hpp>

#include <asyncopt/runtime.hpp>

#include <map>
#include <string>
#include <vector>

namespace {

template <class Search>
std::vector<double> path_of(Search search) {
    std::vector<double> path;
    for (int i = 0; i < 300; ++i) {
        const auto job = search.ask(i % 3);
        path.push_back(job.x.sum());
        search.tell(job.id, bowl(job.x), i % 3);
    }
    return path;
}

template <class Updater, class Validator = asyncopt::no_validator>
bool same_path(const Updater& typed, const asyncopt::any_updater& named, const Validator& typed_validator = {},
               const asyncopt::any_validator& named_validator = {}) {
    const asyncopt::box space(3, -5, 5);
    const auto erased = asyncopt::detail::erase_updater<asyncopt::region>(typed);
    return path_of(asyncopt::search(space, erased, typed_validator, 4)) ==
           path_of(asyncopt::any_search(space, named, named_validator, {.seed = 4}));
}

} // namespace

TEST_CASE("each kind of any_updater, with each setting, is the updater of that name") {
    using namespace asyncopt;
    CHECK(same_path(portfolio{}, {}));
    CHECK(same_path(portfolio{5000}, {"portfolio", {{"budget", 5000.0}}}));
    CHECK(same_path(cma_es{9, 0.1, 3}, {"cma_es", {{"population", 9.0}, {"step", 0.1}, {"growth", 3.0}}}));
    CHECK(same_path(shade{12}, {"shade", {{"population", 12.0}}}));
    CHECK(same_path(l_shade{20, 400}, {"l-shade", {{"population", 20.0}, {"budget", 400.0}}}));
    CHECK(same_path(differential_evolution{15, de_base::current, de_crossover::exponential, 2, 0.7, 0.9},
                    {"differential-evolution",
                     {{"population", 15.0},
                      {"base", "current"},
                      {"crossover", "exponential"},
                      {"pairs", 2.0},
                      {"weight", 0.7},
                      {"crossover-rate", 0.9}}}));
    CHECK(same_path(particle_swarm{11, 0.4, 1, 1.5},
                    {"particle-swarm", {{"population", 11.0}, {"inertia", 0.4}, {"cognitive", 1.0}, {"social", 1.5}}}));
    CHECK(same_path(
        genetic_search{simplex{3, 1.2}, 10, 0.1},
        {"genetic-search", {{"parents", 3.0}, {"reach", 1.2}, {"population", 10.0}, {"mutation_rate", 0.1}}}));
    CHECK(same_path(genetic_search{double_shot{}, 10},
                    {"genetic-search", {{"recombination", "double_shot"}, {"population", 10.0}}}));
    CHECK_FALSE(same_path(shade{12}, {"shade", {{"population", 13.0}}}));
}

TEST_CASE("the populations of any_updater are those of their names") {
    using namespace asyncopt;
    CHECK(same_path(cellular{.topology = x_net(4, 5)}, {"cellular", {{"width", 4.0}, {"height", 5.0}}}));
    CHECK(same_path(cellular{ring(12), local_tournament{3}, uniform{}, gaussian{0.4, 0.2}, always{}, 0.5, true, 3},
                    {"cellular",
                     {{"topology", "ring"},
                      {"cells", 12.0},
                      {"selection", "local_tournament"},
                      {"size", 3.0},
                      {"crossover", "uniform"},
                      {"mutation_rate", 0.4},
                      {"step", 0.2},
                      {"replacement", "always"},
                      {"crossover_rate", 0.5},
                      {"lazy", 1.0},
                      {"refresh", 3.0}}}));
    CHECK(same_path(panmictic{.population = 20}, {"panmictic", {{"population", 20.0}}}));
    CHECK(same_path(
        islands{shade{12}, ring(3), std::int64_t{20}},
        {"islands", {{"updater", "shade"}, {"updater.population", 12.0}, {"cells", 3.0}, {"interval", 20.0}}}));
    CHECK_FALSE(
        same_path(panmictic{.population = 20}, {"panmictic", {{"population", 20.0}, {"replacement", "always"}}}));
    for (const std::string& kind : any_updater::kinds()) {
        const auto all = any_updater{kind}.all_settings();
        CHECK(any_updater{kind, all}.all_settings() == all);
    }
}

TEST_CASE("each kind of any_validator is the validator of that name") {
    using namespace asyncopt;
    using asyncopt::detail::rules_of;
    const any_updater named{"shade", {{"population", 8.0}}};
    CHECK(same_path(shade{8}, named, rules_of(optimistic{.verification_rate = 0.2}),
                    {.kind = "optimistic", .verification_rate = 0.2}));
    CHECK(same_path(shade{8}, named, rules_of(pessimistic{}), {"pessimistic"}));
    CHECK(same_path(shade{8}, named, rules_of(full_quorum{3}), {"full_quorum", 3}));
    CHECK_FALSE(same_path(shade{8}, named, rules_of(full_quorum{3}), {"full_quorum", 2}));
}

TEST_CASE("minimize takes choices that are values") {
    const asyncopt::box space(2, -5, 5);
    const asyncopt::options options{.max_evaluations = 300, .seed = 2, .threads = 1};
    CHECK(minimize(bowl, space, asyncopt::any_updater{"cma-es"}, asyncopt::any_validator{}, options).x ==
          minimize(bowl, space, asyncopt::cma_es{}, options).x);
    const asyncopt::any_validator checking{"full-quorum"};
    CHECK(minimize(bowl, space, asyncopt::any_updater{}, checking, {.max_evaluations = 50, .threads = 2}).audit.checks >
          10);
}

TEST_CASE("an any_search resumes its journal") {
    const support::scratch_folder folder;
    const auto open = [&] {
        return asyncopt::any_search(asyncopt::box(2, -5, 5), {"shade"}, {}, {}, {folder.path / "j"});
    };
    path_of(open());
    CHECK(open().evaluations() == 300);
}

TEST_CASE("a wrong kind or setting is named") {
    const auto refusal = [](const asyncopt::any_updater& updater, const asyncopt::any_validator& validator = {}) {
        return error_of([&] { asyncopt::any_search(asyncopt::box(2, 0, 1), updater, validator); });
    };
    CHECK(has(refusal({"newton"}), "updater = newton is unknown; use one of portfolio, cma-es,"));
    CHECK(has(refusal({"cma-es", {{"sigma", 0.1}}}),
              "sigma = 0.1 is no setting of cma-es, which has growth, population, step"));
    CHECK(has(refusal({"shade", {{"population", 4.5}}}), "population = 4.5 is not a whole number"));
    CHECK(has(refusal({"shade", {{"population", "many"}}}), "population = 'many' is not a number"));
    CHECK(has(refusal({"shade", {{"population", 1.0}}}), "population = 1 is out of range"));
    CHECK(has(refusal({"differential-evolution", {{"base", 1.0}}}), "base = 1 is not one of best, random, current"));
    CHECK(has(refusal({}, {"strict"}), "validator = strict is unknown; use one of full-quorum,"));
    const std::map<std::string, asyncopt::setting_value> all{{"population", 0.0}, {"step", 0.1}, {"growth", 2.0}};
    CHECK((asyncopt::any_updater{"cma-es", {{"step", 0.1}}}.all_settings() == all));
}
