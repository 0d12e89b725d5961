#pragma once

#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/job.hpp>
#include <starling/detail/mpi/communicator.hpp>
#include <starling/detail/mpi/mailbox.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

namespace mpi = starling::detail::mpi;

// A worker sends "h SPACE" once it is set up, "r RESULT" for each "j SLOWEST JOB", and "x ERROR" if it cannot go on.
// SLOWEST is the seconds of the longest success so far, or -1.
// Rank 0 ends the run with "d SUMMARY", or with "x RANK ERROR".

/// Thrown on rank 0 for another rank's error, which `what()` has as `mpi::describe` gives it.
struct rank_error : std::runtime_error {
    rank_error(int from, const std::string& described) : std::runtime_error(described), rank(from) {}
    int rank;
};

/// Rank 0's side of a run, by self-scheduling: a worker gets its next job as its last result arrives. One whose jobs
/// are short is sent a second in advance, so that it never waits for rank 0; a long job would only grow stale there.
class dispatcher {
public:
    /// The workers are every `stride`-th rank from 1.
    dispatcher(const mpi::communicator& ranks, int stride)
        : stride_(stride), mailbox_(ranks, first_ranks(ranks.size(), stride)) {
        for (const int rank : first_ranks(ranks.size(), stride)) busy_[rank].since = clock::now();
        living_ = std::ssize(busy_);
    }

    void drive(text_source& source) {
        source.set_pool_size(living_);
        source.name_workers(
            [stride = stride_](worker_id worker) { return support::concat("rank ", 1 + worker * stride); });
        while (!busy_.empty() || (source.keeps_back() && !source.done() && living_ > 0)) {
            if (const auto message =
                    mailbox_.wait_for(source.keeps_back() ? std::chrono::milliseconds(10) : std::chrono::hours(1)))
                receive(source, *message);
            assign_idle_ranks(source);
            send_ahead(source);
        }
        if (source.done()) return;
        throw error(living_ == 0 ? "asyncopt::mpi_executor: every worker has died"
                                 : "asyncopt::mpi_executor: the source is not done, has no job out and none to give");
    }

    /// Sends the final message to the workers that are left, once each is idle.
    void shut_down(const std::string& final_message) {
        while (!busy_.empty()) {
            const auto message = mailbox_.wait();
            if (message.text) {
                finish_assignment(message.from);
            } else {
                remove_rank(message.from);
            }
        }
        for (const auto* ranks : {&idle_, &shut_out_}) {
            for (const int rank : *ranks) mailbox_.send(rank, final_message);
        }
    }

private:
    using clock = std::chrono::steady_clock;
    static constexpr auto short_job = std::chrono::milliseconds(100);

    struct assignment {
        text_job job;
        int deaths = 0;
    };

    struct workload {
        std::deque<assignment> assignments; ///< none while it is setting up
        clock::time_point since;
    };

    static std::vector<int> first_ranks(int size, int stride) {
        std::vector<int> ranks;
        for (int rank = 1; rank < size; rank += stride) ranks.push_back(rank);
        return ranks;
    }

    [[nodiscard]] worker_id worker_of(int rank) const { return (rank - 1) / stride_; }

    /// Removes and gives the assignment that a rank's message answers.
    std::optional<assignment> finish_assignment(int rank) {
        workload& own = busy_.at(rank);
        std::optional<assignment> finished;
        if (!own.assignments.empty()) {
            finished = std::move(own.assignments.front());
            own.assignments.pop_front();
        }
        const auto now = clock::now();
        if (finished && now - std::exchange(own.since, now) < short_job) short_job_rank_ = rank;
        if (own.assignments.empty()) {
            busy_.erase(rank);
            idle_.push_front(rank);
        }
        return finished;
    }

    /// Removes a dead rank, and gives the assignments that it held.
    std::deque<assignment> remove_rank(int rank) {
        std::erase(idle_, rank);
        std::erase(shut_out_, rank);
        auto entry = busy_.extract(rank);
        return entry ? std::move(entry.mapped().assignments) : std::deque<assignment>();
    }

    void receive(text_source& source, const mpi::mailbox::message& message) {
        if (!message.text) return handle_death(source, message.from);
        const std::chrono::duration<double> taken = clock::now() - busy_.at(message.from).since;
        const std::optional<assignment> finished = finish_assignment(message.from);
        std::string_view text = *message.text;
        const std::string_view kind = take_word(text);
        if (kind == "x") throw rank_error{message.from, std::string(text)};
        if (kind == "h" && text != source.space()) {
            throw rank_error{message.from,
                             support::concat("aasyncopt::mpi_executor: its space is '", text.substr(0, 120),
                                             "', but rank 0's is '", source.space().substr(0, 120), "'")};
        }
        if (!finished) return;
        if (!text.starts_with("failed")) slowest_ = std::max(slowest_, taken.count());
        const auto answer = source.tell(finished->job.id, text, worker_of(message.from));
        if (!answer) throw rank_error{message.from, "easyncopt::mpi_executor: its result cannot be read"};
        if (answer != receipt::accepted) source.abandon(finished->job.id);
    }

    /// A job that two workers have died on may be the cause, and is given up.
    void handle_death(text_source& source, int rank) {
        std::deque<assignment> held = remove_rank(rank);
        support::note("rank ", rank, " has died; workers left: ", --living_);
        if (!held.empty() && ++held.front().deaths >= 2 && source.abandon(held.front().job.id)) held.pop_front();
        std::ranges::move(held, std::back_inserter(requeued_));
        source.set_pool_size(living_);
    }

    /// Offers jobs to the idle ranks. A refusal may be for that worker alone, so one more is asked, or all while no job
    /// is out or a worker is broken.
    void assign_idle_ranks(text_source& source) {
        for (std::size_t refusals = 0;
             refusals < idle_.size() && (refusals < 2 || busy_.empty() || source.keeps_back());) {
            const int rank = idle_.front();
            if (source.shut_out(worker_of(rank))) {
                shut_out_.push_back(rank);
            } else if (!send_job(source, rank)) {
                idle_.push_back(rank);
                ++refusals;
            }
            idle_.pop_front();
        }
    }

    /// Gives the rank that has just ended a short job its second one, unless another has none.
    void send_ahead(text_source& source) {
        const int rank = std::exchange(short_job_rank_, 0);
        if (idle_.empty() && busy_.contains(rank) && !source.shut_out(worker_of(rank))) send_job(source, rank);
    }

    bool send_job(text_source& source, int rank) {
        std::optional<assignment> next = next_for(source, worker_of(rank));
        if (!next) return false;
        mailbox_.send(rank, support::concat("j ", slowest_, " ", next->job.text));
        workload& own = busy_[rank];
        if (own.assignments.empty()) own.since = clock::now();
        own.assignments.push_back(std::move(*next));
        return true;
    }

    std::optional<assignment> next_for(text_source& source, worker_id worker) {
        if (source.done()) return std::nullopt;
        if (!requeued_.empty()) {
            assignment again = std::move(requeued_.back());
            requeued_.pop_back();
            return again;
        }
        std::optional<text_job> job = source.try_ask(worker);
        return job ? std::optional(assignment{std::move(*job)}) : std::nullopt;
    }

    int stride_;
    mpi::mailbox mailbox_;
    std::map<int, workload> busy_; ///< by rank
    int short_job_rank_ = 0;       ///< the rank that has just ended a short job; 0: none
    std::deque<int> idle_;
    std::deque<int> shut_out_;
    std::vector<assignment> requeued_; ///< those of dead ranks
    std::int64_t living_ = 0;
    double slowest_ = -1;
};

} // namespace starling::asyncopt::detail
