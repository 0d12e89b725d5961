// What the manual shows of asyncopt. A line is added with what the manual gains, and none is changed. Fields are named
// in their order, which designated initialisers check. Nothing here is run.

#include <asyncopt/asyncopt.hpp>

#include <array>
#include <chrono>
#include <concepts>
#include <iostream>
#include <string>
#include <tuple>
#include <vector>

namespace surface_asyncopt {

using namespace starling::asyncopt;
using namespace std::chrono_literals;
using Eigen::VectorXd;
using starling::random_stream;

void use(const auto&... /*all*/) {}

static_assert(std::derived_from<fitness_error, starling::error> && std::same_as<box::genome_type, VectorXd>);
static_assert(search_space<box> && search_space<bits> && updater_for<cma_es, box> && updater_for<cellular<>, bits>);
static_assert(recombination<average> && topology<ring>);
static_assert(selection_on<best_on_walk, torus> && crossover_of<uniform, bit_string> && mutation_on<gaussian, region>);
static_assert(replacement<always> && migrant_choice<best_migrants>);
static_assert(job_source<search<box, shade>>);

inline void spaces(random_stream& random, const region& domain, VectorXd& x, bit_string& b) {
    use(random(), random.uniform(), random.uniform(0, 1), random.below(2), random.chance(0.5), random.normal());
    const box space{parameter::real("a", 0, 1),
                    parameter::logarithmic("b", 1, 2),
                    parameter::integer("c", 1, 2),
                    parameter::fixed("d", 1),
                    {.name = "e", .lower = 1, .upper = 2, .log_scale = true, .whole = true}};
    use(parameter{.decimals = 3}, parameter{.significant_digits = 6});
    use(box(2, 0, 1), box({0, 0}, {1, 1}), box(x, x), box(std::vector<parameter>{}));
    use(space.index("a"), space.sample(random), space.read(space.write(x)));
    use(domain.lower, domain.upper, domain.step, domain.dimension(), domain.width(), domain.sample(random));
    domain.clamp(x);
    use(bits(8).sample(random), bits(8).read(bits(8).write(b)));
    use(b.size(), b[0], b.count(), b.text(), b.words(), b.word(0), b == bit_string("01"), std::cout << b);
    use(hamming_distance(b, bit_string(8)));
    b.flip(0);
    b.set(0, true);
    b.set_word(0, 1);
}

inline void fitnesses(point x, points rows, const context& job, const score& s, const run_plan& plan) {
    use(job.job_id, job.seed, job.worker, job.stop, job.site.cell, job.site.generation);
    const outcome told = constrained(1, {2, 3});
    use(told.value(), failure("why"), outcome(1));
    use(s.value, s.violation, s.failed(), s.feasible(), s < score{}, plan.budget, plan.noisy);
    use(per_worker([] { return functions::sphere{}; }), batch(functions::ackley{}, 8));
    use(partial_evaluation([](point, std::int64_t) { return 1.0; }, 10, 0.5));
    use(functions::griewank{.optimum = x, .rotation = rows}, functions::rastrigin::space(2));
    use(functions::rosenbrock::shifted(2, 1), functions::rosenbrock::rotated(2, 1));
    use(functions::graph_partition{}({}));
}

inline void policies() {
    use(portfolio{.budget = 1}, cma_es{.population = 1, .step = 1, .growth = 1}, shade{.population = 1});
    use(l_shade{.population = 1, .budget = 1}, synchronous{.updater = shade{}, .generation = 1});
    use(differential_evolution{.population = 1,
                               .base = de_base::best,
                               .crossover = de_crossover::binomial,
                               .pairs = 1,
                               .weight = 1,
                               .crossover_rate = 1});
    use(de_base::random, de_base::current, de_crossover::exponential);
    use(particle_swarm{.population = 1, .inertia = 1, .cognitive = 1, .social = 1}, double_shot{});
    use(genetic_search{.recombination = simplex{.parents = 3, .reach = 1}, .population = 1, .mutation_rate = 1});
    use(cellular{.topology = torus{2, 2},
                 .selection = best_on_walk{.steps = 1},
                 .crossover = one_point{},
                 .mutation = bit_flip{.rate = 1},
                 .replacement = if_better{},
                 .crossover_rate = 1,
                 .lazy = true,
                 .refresh = 1,
                 .dead = {.share = 0, .seed = 1, .cells = {1}}});
    use(panmictic{.population = 1,
                  .selection = local_tournament{.size = 1},
                  .crossover = blend{.reach = 1},
                  .mutation = gaussian{.rate = 1, .step = 1},
                  .replacement = if_not_worse{},
                  .crossover_rate = 1,
                  .lazy = true,
                  .refresh = 1},
        two_point{});
    use(islands{.updater = std::tuple(cma_es{}, shade{}),
                .topology = hypercube{4},
                .interval = 1,
                .migrants = 1,
                .choice = random_migrants{}});
    const x_net grid{2, 2};
    use(grid.size(), grid.degree(0), grid.neighbor(0, 0));
    use(binary_tree{3}, random_graph{5, 1}, complete{2}, graph{{1}, {0}});
    use(full_quorum{.quorum = 2, .tolerance = 0, .absolute_tolerance = 0, .pardons = 1});
    use(optimistic{.quorum = 2, .tolerance = 0, .absolute_tolerance = 0, .pardons = 1, .verification_rate = 1});
    use(pessimistic{.quorum = 2, .tolerance = 0, .absolute_tolerance = 0, .pardons = 1, .verification_rate = 1});
}

inline void settings_and_results(const result<VectorXd>& r, const evaluation<VectorXd>& e, const job<VectorXd>& j,
                                 const simulation& run) {
    use(options{.max_evaluations = 1,
                .target = 0,
                .seed = 1,
                .threads = 1,
                .max_time = 1s,
                .stall_evaluations = 1,
                .stop = {},
                .timeout = 1s,
                .max_initial_failures = 1,
                .starts = {{1, 2}},
                .noisy = true,
                .history = true,
                .progress = true,
                .journal = {.path = "run.csv", .name = "model"}});
    use(search_options{.max_evaluations = 1,
                       .target = 0,
                       .seed = 1,
                       .stall_evaluations = 1,
                       .max_initial_failures = 1,
                       .noisy = true,
                       .maximize = true,
                       .max_in_flight = 1});
    use(r.x, r.value, r.violation, r.samples);
    use(r.evaluations, r.failures, r.first_failure, r.reason, r.seconds, r.history, r.audit, r.resumed, std::cout << r);
    use(r.history[0].evaluations, r.history[0].seconds, r.history[0].value, r.history[0].violation);
    use(r.audit.checks, r.audit.confirmed, r.audit.wrong, r.audit.undecided, r.audit.pending, r.audit.shut_out);
    use(e.number, e.job_id, e.worker, e.x, e.result, e.best, e.improved, j.id, j.x, j.seed, j.site);
    use(stop_reason::budget, stop_reason::target, stop_reason::stall, stop_reason::time, stop_reason::requested,
        stop_reason::failures, stop_reason::no_quorum);
    use(receipt::accepted, receipt::repeated, receipt::expired, receipt::unknown, receipt::shut_out,
        receipt::self_check);
    use(simulator{.workers = 1,
                  .delays = volunteer_like{.worker_spread = 1, .job_spread = 1},
                  .loss = 0,
                  .liars = {{.count = 1, .kind = lie::too_good, .rate = 1, .repeats = 1}},
                  .seed = 1,
                  .timeout = 1,
                  .max_time = 1,
                  .max_jobs = 1});
    use(lie::too_bad, lie::colluding, lie::not_a_number, lie::minus_infinity, lie::stealing);
    use(sampled_delays{.samples = {1}}, homogeneous{}, run.time, run.jobs, run.lost, run.lies, run.busy);
}

template <class Cost>
concept optimizes = requires(Cost f, box b, options o, void (*see)(const evaluation<VectorXd>&)) {
    use(minimize(f, b), minimize(f, b, o, see), minimize(f, b, shade{}), minimize(f, b, shade{}, o, see));
    use(maximize(f, b), maximize(f, b, o, see), maximize(f, b, shade{}), maximize(f, b, shade{}, o, see));
    use(minimize(f, b, shade{}, optimistic{}), minimize(f, b, shade{}, optimistic{}, o, see));
    use(maximize(f, b, shade{}, optimistic{}), maximize(f, b, shade{}, optimistic{}, o, see));
};
static_assert(optimizes<functions::sphere>);

template <class Run>
concept asks_and_tells = requires(Run s, worker_id w, double (*work)(const job<VectorXd>&, worker_id)) {
    use(s.ask(), s.ask(w), s.try_ask(), s.try_ask(w), s.tell(0, 1.0), s.tell(0, 1.0, w), s.abandon(0), s.done());
    use(simulator{}.run(s, work, [](const simulation&) {}));
    s.suggest(VectorXd());
    s.set_pool_size(1);
    thread_executor{.threads = 1}.run(s, work);
};
static_assert(asks_and_tells<search<box, shade>> && asks_and_tells<journal<box, shade>>);

template <class Search, class Journal>
concept reports = requires(Search s, Journal j, box b, search_options o) {
    use(search(b, shade{}), search(b, shade{}, 1), search(b, shade{}, o), search(b, shade{}, optimistic{}, o));
    use(s.best(), s.reason(), s.evaluations(), s.failures(), s.first_failure(), s.in_flight(), s.population());
    use(s.member(0), s.late(), s.audit(), s.options());
    use(s.record_of(0).results, s.record_of(0).confirmed, s.record_of(0).wrong, s.record_of(0).shut_out);
    use(journal({"run.csv"}, b, shade{}, o), journal({"run.csv"}, b, shade{}, optimistic{}, o), j.search(), j.notes());
};
static_assert(reports<search<box, shade>, journal<box, shade>>);

template <class Sweep>
concept sweeps = requires(Sweep s) {
    use(sweep(functions::graph_partition{}, bits{64}, cellular{},
              {.max_evaluations = 1,
               .target = 0,
               .seed = 1,
               .threads = 1,
               .maximize = true,
               .stop = {},
               .max_initial_failures = 1}));
    use(s.step(), s.run(), s.best(), s.done(), s.reason(), s.generations(), s.evaluations(), s.population());
    use(s.member(0), hamming_map(s, s.topology()), hamming_map(s, bit_string()), time_space_map(s, 1), diversity(s));
};
static_assert(sweeps<sweep<functions::graph_partition, bits, cellular<>>>);

} // namespace surface_asyncopt
