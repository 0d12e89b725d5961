#pragma once

#include <asyncopt/detail/backends/mpi/migration_mailbox.hpp>
#include <asyncopt/detail/search/best_mark.hpp>
#include <asyncopt/job.hpp>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The island model over a run controller: after every `interval` results it sends its best, if that is new, to its
/// neighbours, and it suggests the migrants that arrive to its own search.
template <class Controller>
class island_source {
public:
    using job_type = typename Controller::job_type;
    using result_type = typename Controller::result_type;

    island_source(Controller& controller, migration_mailbox& mailbox, std::set<int> neighbors, std::int64_t interval)
        : controller_(&controller), mailbox_(&mailbox), neighbors_(std::move(neighbors)), interval_(interval) {}

    void abandon(std::uint64_t id) { controller_->abandon(id); }
    [[nodiscard]] bool done() const { return controller_->done(); }
    [[nodiscard]] bool shut_out(worker_id worker) const { return controller_->shut_out(worker); }
    void set_pool_size(std::int64_t workers) { controller_->set_pool_size(workers); }
    std::optional<job_type> try_ask(worker_id worker) { return controller_->try_ask(worker); }

    void tell(std::uint64_t id, const result_type& told, worker_id worker) {
        controller_->tell(id, told, worker);
        // A quicker neighbour must not fill this island's whole time with its migrants.
        const std::vector<std::string> points = mailbox_->migrants();
        for (auto point = points.rbegin(); point != points.rend() && ++arrivals_ <= 4 * std::ssize(neighbors_) + 4;
             ++point)
            controller_->suggest(controller_->space().read(*point));
        const auto& best = controller_->search().best();
        if (controller_->search().evaluations() % interval_ != 0) return;
        arrivals_ = 0;
        if (!best || std::exchange(sent_, mark_of(best)) == mark_of(best)) return;
        for (const int rank : neighbors_) mailbox_->send(rank, std::string(controller_->space().write(best->x)));
    }

private:
    Controller* controller_;
    migration_mailbox* mailbox_;
    std::set<int> neighbors_;
    std::int64_t interval_;
    std::int64_t arrivals_ = 0; ///< since the last migration
    best_mark sent_;
};

} // namespace starling::asyncopt::detail
