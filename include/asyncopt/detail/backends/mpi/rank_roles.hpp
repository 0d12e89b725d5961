#pragma once

#include <asyncopt/detail/backends/mpi/dispatcher.hpp>
#include <asyncopt/detail/backends/remote/text_fitness.hpp>
#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/detail/run/watchdog.hpp>
#include <asyncopt/job.hpp>
#include <starling/detail/mpi/communicator.hpp>
#include <starling/detail/mpi/mailbox.hpp>
#include <starling/error.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::asyncopt::detail {

/// The coordinator-worker pattern on a communicator. Rank 0 coordinates. The others are workers, alone or in groups
/// whose first rank exchanges the messages. Each call is collective.
class rank_roles {
public:
    /// Makes this rank's work, given its worker's number and its group.
    using work_factory = std::function<text_work(worker_id, MPI_Comm)>;

    rank_roles(MPI_Comm given, int group_size) : ranks_(call, given), group_size_(group_size) {
        ranks_.together([&] {
            support::require(group_size >= 1 && (ranks_.size() - 1) % group_size == 0 &&
                                 (group_size == 1 || ranks_.size() > 1),
                             call, ": ", ranks_.size(), " ranks are not one to coordinate and groups of ", group_size,
                             "; start a multiple of that, and one more");
        });
        if (group_size > 1) group_.emplace(call, ranks_.get(), (ranks_.rank() + group_size - 1) / group_size);
    }

    [[nodiscard]] const mpi::communicator& ranks() const { return ranks_; }

    /// Rank 0 calls `coordinate`, whose summary of the run is returned on all ranks. An error on any is thrown on all.
    /// A worker's `guard` is told how long the others' jobs take.
    std::string run(const std::function<std::string(dispatcher&)>& coordinate, const std::string& space,
                    const work_factory& make, watchdog* guard = nullptr) const {
        if (ranks_.rank() != 0) return run_worker(space, make, guard);
        dispatcher jobs(ranks_, group_size_);
        try {
            std::string summary = coordinate(jobs);
            jobs.shut_down(support::concat("d ", summary));
            return summary;
        } catch (const rank_error& problem) {
            jobs.shut_down(support::concat("x ", problem.rank, " ", problem.what()));
            mpi::raise(problem.what(), problem.rank);
        } catch (...) {
            jobs.shut_down(support::concat("x 0 ", mpi::describe(std::current_exception())));
            throw;
        }
    }

private:
    static constexpr std::string_view call = "asyncopt::mpi_executor";

    /// The message "KIND TEXT" with the text of `action`, or else "x ERROR"; in a group, the error of any member.
    std::string reply_from(std::string_view kind, const std::function<std::string()>& action) const {
        try {
            std::string text;
            const auto act = [&] { text = action(); };
            group_ ? group_->together(act) : act();
            return support::concat(kind, " ", text);
        } catch (...) {
            return support::concat("x ", mpi::describe(std::current_exception()));
        }
    }

    /// An evaluation has failed if it has on any rank of the group.
    [[nodiscard]] std::string group_result(std::string result) const {
        if (!group_) return result;
        int first = result.starts_with("r failed") ? group_->rank() : group_->size();
        mpi::check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, group_->get()));
        if (first < group_->size()) group_->broadcast(result, first);
        return result;
    }

    /// A worker's loop: answers each job until rank 0 ends the run. Gives the run's summary.
    [[nodiscard]] std::string run_worker(const std::string& space, const work_factory& make, watchdog* guard) const {
        std::optional<mpi::mailbox> mailbox;
        if (!group_ || group_->rank() == 0) mailbox.emplace(ranks_, std::vector{0});
        text_work work;
        std::string message = reply_from("h", [&] {
            work = make((ranks_.rank() - 1) / group_size_, group_ ? group_->get() : MPI_COMM_SELF);
            return space;
        });
        for (;;) {
            if (mailbox) {
                mailbox->send(0, message);
                mailbox->flush();
                message = mailbox->wait().text.value_or("x 0 eit has died");
            }
            if (group_) group_->broadcast(message, 0);
            std::string_view text = message;
            const std::string_view kind = take_word(text);
            if (kind == "d") return std::string(text);
            if (kind == "x") {
                const int rank = take_number<int>(text);
                mpi::raise(text, rank);
            }
            if (const auto slowest = take_number<double>(text); slowest >= 0 && guard != nullptr)
                guard->note_success(slowest);
            message = group_result(reply_from("r", [&] { return work(text).value_or("failed stopped"); }));
        }
    }

    mpi::communicator ranks_;
    std::optional<mpi::communicator> group_;
    int group_size_;
};

} // namespace starling::asyncopt::detail
