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

/// What the ranks of a run do. Each call is made on every rank.
class crew {
public:
    /// Makes this rank's work, given its worker's number and its group.
    using set_up = std::function<text_work(worker_id, MPI_Comm)>;

    crew(MPI_Comm given, int group_size) : ranks_(call, given), group_size_(group_size) {
        ranks_.together([&] {
            support::require(group_size >= 1 && (ranks_.size() - 1) % group_size == 0 &&
                                 (group_size == 1 || ranks_.size() > 1),
                             call, ": ", ranks_.size(), " ranks are not one to coordinate and groups of ", group_size,
                             "; start a multiple of that, and one more");
        });
        if (group_size > 1) group_.emplace(call, ranks_.get(), (ranks_.rank() + group_size - 1) / group_size);
    }

    [[nodiscard]] const mpi::communicator& ranks() const { return ranks_; }

    /// Rank 0 calls `lead`, whose summary of the run is returned on all ranks. An error on any is thrown on all.
    /// A worker's `guard` is told how long the others' jobs take.
    std::string run(const std::function<std::string(dispatcher&)>& lead, const std::string& space, const set_up& make,
                    watchdog* guard = nullptr) const {
        if (ranks_.rank() != 0) return follow(space, make, guard);
        dispatcher desk(ranks_, group_size_);
        try {
            std::string summary = lead(desk);
            desk.dismiss(support::concat("d ", summary));
            return summary;
        } catch (const rank_error& problem) {
            desk.dismiss(support::concat("x ", problem.rank, " ", problem.what()));
            mpi::raise(problem.what(), problem.rank);
        } catch (...) {
            desk.dismiss(support::concat("x 0 ", mpi::describe(std::current_exception())));
            throw;
        }
    }

private:
    static constexpr std::string_view call = "asyncopt::mpi_executor";

    /// The text of `action`, or else its error; in a group, that of any member.
    std::string attempt(std::string_view kind, const std::function<std::string()>& action) const {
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
    [[nodiscard]] std::string agreed(std::string result) const {
        if (!group_) return result;
        int first = result.starts_with("r failed") ? group_->rank() : group_->size();
        mpi::check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, group_->get()));
        if (first < group_->size()) group_->broadcast(result, first);
        return result;
    }

    [[nodiscard]] std::string follow(const std::string& space, const set_up& make, watchdog* guard) const {
        std::optional<mpi::mailbox> post;
        if (!group_ || group_->rank() == 0) post.emplace(ranks_, std::vector{0});
        text_work work;
        std::string message = attempt("h", [&] {
            work = make((ranks_.rank() - 1) / group_size_, group_ ? group_->get() : MPI_COMM_SELF);
            return space;
        });
        for (;;) {
            if (post) {
                post->send(0, message);
                post->flush();
                message = post->wait().text.value_or("x 0 eit has died");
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
            message = agreed(attempt("r", [&] { return work(text).value_or("failed stopped"); }));
        }
    }

    mpi::communicator ranks_;
    std::optional<mpi::communicator> group_;
    int group_size_;
};

} // namespace starling::asyncopt::detail
