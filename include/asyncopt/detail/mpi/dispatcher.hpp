#pragma once

#include <asyncopt/detail/remote/text_source.hpp>
#include <asyncopt/detail/remote/wire.hpp>
#include <asyncopt/job.hpp>
#include <starling/detail/mpi/communicator.hpp>
#include <starling/detail/mpi/mailbox.hpp>
#include <starling/detail/say.hpp>
#include <starling/detail/text.hpp>
#include <starling/error.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

namespace mpi = starling::detail::mpi;

// A worker sends "h SPACE" once it is set up, "r RESULT" for each "j JOB", and "x ERROR" if it cannot go on.
// Rank 0 ends the run with "d SUMMARY", or with "x RANK ERROR".

/// Thrown on rank 0 for another rank's error, which `what()` has as `mpi::describe` gives it.
struct rank_error : std::runtime_error {
    rank_error(int from, const std::string& described) : std::runtime_error(described), rank(from) {}
    int rank;
};

/// Rank 0's side of a run. Each worker gets its next job as its last result arrives.
class dispatcher {
public:
    /// The workers are every `stride`-th rank from 1.
    dispatcher(const mpi::communicator& ranks, int stride)
        : stride_(stride), post_(ranks, leaders(ranks.size(), stride)) {
        for (const int rank : leaders(ranks.size(), stride)) busy_.emplace(rank, std::nullopt);
        living_ = std::ssize(busy_);
    }

    void drive(text_source& source) {
        source.set_pool_size(living_);
        while (!busy_.empty()) {
            receive(source, post_.wait());
            employ(source);
        }
        if (source.done()) return;
        throw error(living_ == 0 ? "asyncopt::mpi_executor: every worker has died"
                                 : "asyncopt::mpi_executor: the source is not done, has no job out and none to give");
    }

    /// Tells the workers that are left, once each is idle.
    void dismiss(const std::string& message) {
        while (!busy_.empty()) {
            const auto letter = post_.wait();
            busy_.erase(letter.from);
            std::erase(idle_, letter.from);
            if (letter.text) idle_.push_back(letter.from);
        }
        for (const auto* ranks : {&idle_, &retired_}) {
            for (const int rank : *ranks) post_.send(rank, message);
        }
    }

private:
    struct task {
        text_job job;
        int deaths = 0;
    };

    static std::vector<int> leaders(int size, int stride) {
        std::vector<int> ranks;
        for (int rank = 1; rank < size; rank += stride) ranks.push_back(rank);
        return ranks;
    }

    [[nodiscard]] worker_id worker_of(int rank) const { return (rank - 1) / stride_; }

    void receive(text_source& source, const mpi::mailbox::letter& letter) {
        auto entry = busy_.extract(letter.from);
        std::optional<task> had = entry ? std::move(entry.mapped()) : std::nullopt;
        if (!letter.text) return bury(source, letter.from, std::move(had));
        idle_.push_front(letter.from);
        std::string_view text = *letter.text;
        const std::string_view kind = take_word(text);
        if (kind == "x") throw rank_error{letter.from, std::string(text)};
        if (kind == "h" && text != source.space()) {
            throw rank_error{letter.from,
                             starling::detail::concat("aasyncopt::mpi_executor: its space is '", text.substr(0, 120),
                                                      "', but rank 0's is '", source.space().substr(0, 120), "'")};
        }
        if (!had) return;
        const auto answer = source.tell(had->job.id, text, worker_of(letter.from));
        if (!answer) throw rank_error{letter.from, "easyncopt::mpi_executor: its result cannot be read"};
        if (answer != receipt::accepted) source.abandon(had->job.id);
    }

    /// A job that two workers have died on may be the cause, and is given up.
    void bury(text_source& source, int rank, std::optional<task> had) {
        std::erase(idle_, rank);
        std::erase(retired_, rank);
        starling::detail::say("note: rank ", rank, " has died; workers left: ", --living_);
        if (had && (++had->deaths < 2 || !source.abandon(had->job.id))) orphans_.push_back(std::move(*had));
        source.set_pool_size(living_);
    }

    /// A refusal may be for that worker alone, so one more is asked, or all while no job is out.
    void employ(text_source& source) {
        for (std::size_t refusals = 0; refusals < idle_.size() && (refusals < 2 || busy_.empty());) {
            const int rank = idle_.front();
            if (source.shut_out(worker_of(rank))) {
                retired_.push_back(rank);
            } else if (std::optional<task> next = next_for(source, worker_of(rank))) {
                post_.send(rank, starling::detail::concat("j ", next->job.text));
                busy_.emplace(rank, std::move(next));
            } else {
                idle_.push_back(rank);
                ++refusals;
            }
            idle_.pop_front();
        }
    }

    std::optional<task> next_for(text_source& source, worker_id worker) {
        if (source.done()) return std::nullopt;
        if (!orphans_.empty()) {
            task again = std::move(orphans_.back());
            orphans_.pop_back();
            return again;
        }
        std::optional<text_job> job = source.try_ask(worker);
        return job ? std::optional(task{std::move(*job)}) : std::nullopt;
    }

    int stride_;
    mpi::mailbox post_;
    std::map<int, std::optional<task>> busy_; ///< by rank; with no task, it is setting up
    std::deque<int> idle_;
    std::deque<int> retired_;
    std::vector<task> orphans_;
    std::int64_t living_ = 0;
};

} // namespace starling::asyncopt::detail
