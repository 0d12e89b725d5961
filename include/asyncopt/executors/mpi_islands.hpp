#pragma once

#include <asyncopt/detail/backends/mpi/island_source.hpp>
#include <asyncopt/detail/backends/mpi/summary.hpp>
#include <asyncopt/detail/backends/remote/text_fitness.hpp>
#include <asyncopt/detail/run/backend_traits.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/detail/search/pareto_archive.hpp>
#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/detail/search/search_notes.hpp>
#include <asyncopt/fitness_error.hpp>
#include <asyncopt/minimize.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/detail/mpi/communicator.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>
#include <starling/support/threads.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

template <class Fitness>
struct island_fitness {
    std::shared_ptr<Fitness> fitness;
    std::function<std::set<int>(const mpi::communicator&)> neighbors;
    std::int64_t interval = 0;
    MPI_Comm communicator = MPI_COMM_NULL;
};

template <topology Topology>
std::set<int> neighbors_among(const mpi::communicator& ranks, const Topology& graph) {
    require(graph.size() == ranks.size(), "asyncopt::on_islands: the topology has ", graph.size(), " cells for ",
            ranks.size(), " ranks");
    check_user_topology("asyncopt::on_islands", graph);
    std::set<int> found;
    for (int k = 0; k < graph.degree(ranks.rank()); ++k) found.insert(graph.neighbor(ranks.rank(), k));
    found.erase(ranks.rank());
    return found;
}

/// The islands' results by rank; none for one that has died.
template <search_space Space>
auto read_summaries(const Space& space, const std::vector<std::string>& final_messages) {
    std::vector<std::optional<result<typename Space::genome_type>>> results;
    for (const std::string_view message : final_messages) {
        if (message.starts_with('x')) mpi::raise(message.substr(2), static_cast<int>(results.size()));
        results.push_back(message == "-" ? std::nullopt : std::optional(read_summary(space, message.substr(2))));
    }
    return results;
}

/// The ranks that have a best, in the order of those.
template <std::semiregular Genome>
std::vector<int> ranking(const std::vector<std::optional<result<Genome>>>& results, double sign) {
    std::vector<std::pair<score, int>> scored;
    for (int rank = 0; const auto& one : results) {
        if (one && one->samples > 0) scored.emplace_back(judge(one->value, one->violation, sign), rank);
        ++rank;
    }
    std::ranges::sort(scored);
    std::vector<int> ranks(scored.size());
    std::ranges::transform(scored, ranks.begin(), &std::pair<score, int>::second);
    return ranks;
}

/// The first island's result, with all the counts added up. Beside islands that work, one that only failed is excused.
template <std::semiregular Genome>
result<Genome> merged(const std::vector<std::optional<result<Genome>>>& results, int first) {
    result<Genome> all = results.at(static_cast<std::size_t>(first)).value(); // NOLINT(*-unchecked-optional-access)
    for (int rank = 0; const auto& one : results) {
        if (rank++ == first || !one) continue;
        all.excused += one->excused;
        if (all.samples > 0 && one->reason == stop_reason::failures) {
            all.excused += one->failures;
            continue;
        }
        if (all.failures == 0) all.first_failure = one->first_failure;
        all.seconds = std::max(all.seconds, one->seconds);
        all.jitter = std::max(all.jitter, one->jitter);
        all.evaluations += one->evaluations;
        all.failures += one->failures;
        all.resumed += one->resumed;
        for (const auto count :
             {&audit::checks, &audit::confirmed, &audit::wrong, &audit::undecided, &audit::pending, &audit::shut_out})
            all.audit.*count += one->audit.*count;
    }
    return all;
}

/// The points of the islands' fronts that no other dominates.
template <std::semiregular Genome>
std::vector<solution<Genome>> merged_front(const std::vector<std::optional<result<Genome>>>& results, double sign) {
    pareto_archive<solution<Genome>> archive;
    for (const auto& one : results) {
        if (!one) continue;
        for (const solution<Genome>& point : one->front)
            archive.offer(point, judge(objectives(point.objectives), sign), {});
    }
    std::vector<solution<Genome>> front;
    for (const auto& member : archive.members()) front.push_back(member.x);
    return front;
}

template <class Fitness>
struct backend_traits<island_fitness<Fitness>> {
    template <class Request>
    static auto run(const island_fitness<Fitness>& given, const Request& request, const options& settings) {
        const mpi::communicator ranks("asyncopt::on_islands", given.communicator);
        const std::string space = describe(*request.space);
        std::string first = space;
        ranks.broadcast(first, 0);
        ranks.together([&] {
            require(space == first, "asyncopt::on_islands: its space is '", space.substr(0, 120),
                    "', but rank 0's is '", first.substr(0, 120), "'");
        });
        migration_mailbox mailbox(ranks);
        const std::stop_callback forward_stop(settings.stop, [&] { mailbox.stop().request_stop(); });
        std::vector<improvement> history;
        std::string final_message;
        std::string repeat; // "TOLERANCE JOB"
        try {
            const options own = share_of(settings, ranks, mailbox.stop().get_token());
            require_at_least("asyncopt::on_islands", "interval", given.interval, 0);
            run_controller<Request> source(request, own);
            island_source island(source, mailbox, given.neighbors(ranks),
                                 given.interval > 0 ? given.interval
                                                    : std::max<std::int64_t>(20, own.max_evaluations / 20));
            evaluate_on_threads(island, source, factory_of<typename Request::genome>(*given.fitness), own.threads);
            if (source.search().best() && !source.search().noisy()) {
                const auto [job, tolerance] = source.best_as_job();
                repeat = concat(tolerance, " ", write_job(*request.space, job));
            }
            auto found = source.finish();
            const bool ends_all = found.reason == stop_reason::target || found.reason == stop_reason::requested;
            final_message = concat(ends_all ? "s " : "d ", write_summary(*request.space, found));
            history = std::move(found.history);
        } catch (...) {
            final_message = concat("x ", mpi::describe(std::current_exception()));
        }
        const auto results = read_summaries(*request.space, mailbox.close(final_message));
        const double sign = request.maximize ? -1 : 1;
        const std::vector<int> order = ranking(results, sign);
        auto all = merged(results, order.empty() ? ranks.rank() : order.front());
        all.history = std::move(history);
        all.front = merged_front(results, sign);
        if (const auto& own = results[static_cast<std::size_t>(ranks.rank())];
            own && own->reason == stop_reason::failures && !order.empty())
            support::note("rank ", ranks.rank(), " has only failed, while others work: ", own->first_failure);
        if (order.size() < 2 || !all.confirmed || all.noisy || all.evaluations >= settings.max_evaluations) return all;

        // An island has repeated its best only on its own rank.
        ranks.broadcast(repeat, order[0]);
        std::string_view job = repeat;
        const auto tolerance = take_number<double>(job);
        std::string answer;
        ranks.together([&] {
            std::mutex making;
            if (ranks.rank() == order[1])
                answer =
                    text_fitness(*given.fitness, *request.space, {}, 0, making, disclosure::whole)(job).value_or("");
        });
        ranks.broadcast(answer, order[1]);
        const outcome again = read_outcome(answer);
        const sample claimed{judge(all.value, all.violation, sign), order[0]};
        const sample seen{again.failed() ? score{} : judge(again.value(), again.violation(), sign), order[1]};
        if (again.failed() || difference(claimed.judged, seen.judged) <= tolerance) {
            ++(again.failed() ? all.excused : all.evaluations);
            return all;
        }
        search_notes notes(sign);
        notes.name_workers([](worker_id rank) { return concat("rank ", rank); });
        throw fitness_error(concat(request.call, ": ", notes.compare(show_point(*request.space, all.x), claimed, seen),
                                   ". They do not run the same model on the same data"));
    }

private:
    static options share_of(options settings, const mpi::communicator& ranks, std::stop_token stop) {
        constexpr std::string_view call = "asyncopt::on_islands";
        require_at_least(call, "max_evaluations", settings.max_evaluations, ranks.size());
        settings.threads = support::thread_count(call, settings.threads == 0 ? 1 : settings.threads);
        int level = 0;
        mpi::check(MPI_Query_thread(&level));
        support::require_setting(settings.threads == 1 || level >= MPI_THREAD_SERIALIZED, call, "threads",
                                 settings.threads, " needs MPI_Init_thread with MPI_THREAD_SERIALIZED");
        // One evaluation is kept for repeating the best on another rank.
        if (ranks.size() > 1 && settings.max_evaluations > std::int64_t{2} * ranks.size()) --settings.max_evaluations;
        settings.max_evaluations = (settings.max_evaluations + ranks.size() - 1 - ranks.rank()) / ranks.size();
        settings.seed = starling::detail::derive_seed(settings.seed, static_cast<std::uint64_t>(ranks.rank()));
        settings.stop = std::move(stop);
        settings.progress = settings.progress && ranks.rank() == 0;
        std::filesystem::path& path = settings.journal.path;
        if (!path.empty()) path.replace_extension(concat(ranks.rank(), path.extension().string()));
        return settings;
    }
};

} // namespace detail

/// In the place of the fitness, has `minimize` run a whole search on each rank, with its share of the budget. Each
/// sends its best to its neighbours now and then, and none waits. The call is collective, and gives the best on every
/// rank.
///
/// `graph` has a cell for each rank. `interval` is an island's results between migrations; 0: a twentieth of its
/// budget.
template <std::move_constructible Fitness, class Topology>
auto on_islands(Fitness fitness, const Topology& graph, std::int64_t interval = 0,
                MPI_Comm communicator = MPI_COMM_WORLD) {
    static_assert(detail::explain_topology<Topology>());
    detail::island_fitness<Fitness> made{std::make_shared<Fitness>(std::move(fitness)), {}, interval, communicator};
    if constexpr (topology<Topology>)
        made.neighbors = [graph](const detail::mpi::communicator& ranks) {
            return detail::neighbors_among(ranks, graph);
        };
    return made;
}

} // namespace starling::asyncopt
