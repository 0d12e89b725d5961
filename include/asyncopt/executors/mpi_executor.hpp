#pragma once

#include <asyncopt/detail/backends/mpi/rank_roles.hpp>
#include <asyncopt/detail/backends/mpi/summary.hpp>
#include <asyncopt/detail/backends/remote/text_fitness.hpp>
#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/detail/run/backend_traits.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/executors/job_source.hpp>
#include <asyncopt/executors/thread_executor.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/minimize.hpp>
#include <asyncopt/options.hpp>

#include <concepts>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace starling::asyncopt {

/// Runs a job source on the ranks of a communicator, with no barrier. Rank 0 coordinates, and rank r is worker r - 1.
/// Where the MPI has ULFM, the job of a worker that dies goes to another. A lone rank does the work itself.
struct mpi_executor {
    MPI_Comm communicator = MPI_COMM_WORLD;

    /// Collective. Only rank 0's source is asked and told; the others' read jobs and write results. An exception on
    /// any rank is thrown on all.
    template <job_source Source, std::invocable<const typename Source::job_type&, worker_id> Work>
    void run(Source& source, Work&& work) const { // NOLINT(*-missing-std-forward): it is called many times
        const detail::rank_roles roles(communicator, 1);
        if (roles.ranks().size() == 1) return thread_executor{1}.run(source, work);
        detail::source_as_text as_text(source);
        const auto coordinate = [&](detail::dispatcher& jobs) {
            jobs.drive(as_text);
            return std::string();
        };
        roles.run(coordinate, as_text.space(), [&](worker_id worker, MPI_Comm /*group*/) {
            return [&, worker](std::string_view text) {
                const auto& codec = detail::codec_of(source);
                return std::string(codec.write_result(work(codec.read_job(text), worker)));
            };
        });
    }
};

namespace detail {

template <std::copy_constructible Factory>
struct rank_fitness {
    Factory factory; ///< from a group's communicator to its fitness
    int group_size;
    MPI_Comm communicator;
};

template <class Fitness>
struct held_fitness {
    template <class Factory>
    held_fitness(const Factory& factory, MPI_Comm group) : fitness(factory(group)) {}
    Fitness fitness; // NOLINT(*-ref-data-members)
};

template <std::copy_constructible Factory>
struct backend_traits<rank_fitness<Factory>> {
    template <class Request>
    static auto run(const rank_fitness<Factory>& given, const Request& request, const options& settings) {
        const rank_roles roles(given.communicator, given.group_size);
        roles.ranks().together([&] { check(request.call, settings); });
        std::optional<held_fitness<decltype(given.factory(MPI_COMM_SELF))>> held;
        const auto fitness_of = [&](MPI_Comm group) -> auto& { return held.emplace(given.factory, group).fitness; };
        std::optional<result<typename Request::genome>> found;
        support::alarm_clock own_alarms;
        // A rank of a group that gave up alone would leave the others waiting for it.
        watchdog guard({}, given.group_size == 1 ? hang_floor(settings.timeout, settings.hang_after) : std::nullopt);
        std::mutex making;
        const auto make = [&](worker_id worker, MPI_Comm group) {
            return text_fitness(fitness_of(group), *request.space, {&guard, settings.timeout, &own_alarms}, worker,
                                making, disclosure::whole);
        };
        const auto coordinate = [&](dispatcher& jobs) {
            run_controller<Request> controller(request, settings);
            if (roles.ranks().size() == 1) {
                evaluate_on_threads(controller, controller,
                                    factory_of<typename Request::genome>(fitness_of(MPI_COMM_SELF)), 1);
            } else {
                source_as_text as_text(controller);
                jobs.drive(as_text);
            }
            found = controller.finish();
            return write_summary(*request.space, *found);
        };
        const std::string summary = roles.run(coordinate, describe(*request.space), make, &guard);
        return found ? std::move(*found) : read_summary(*request.space, summary);
    }
};

} // namespace detail

/// In the place of the fitness, has `minimize` evaluate it on the ranks of a communicator, as `mpi_executor` does. The
/// call is then collective, and gives its result on every rank. The search, its journal and any observer are rank 0's.
template <std::move_constructible Fitness>
auto on_ranks(Fitness fitness, MPI_Comm communicator = MPI_COMM_WORLD) {
    auto factory = [own = std::make_shared<Fitness>(std::move(fitness))](MPI_Comm /*group*/) -> Fitness& {
        return *own;
    };
    return detail::rank_fitness<decltype(factory)>{factory, 1, communicator};
}

/// The same, with each evaluation spread over `group_size` ranks. `factory(group)` is called once on each of them, and
/// gives a fitness that they all call with the same point. The value is that of the group's rank 0.
template <std::invocable<MPI_Comm> Factory>
auto on_groups(Factory factory, int group_size, MPI_Comm communicator = MPI_COMM_WORLD) {
    return detail::rank_fitness<Factory>{std::move(factory), group_size, communicator};
}

} // namespace starling::asyncopt
