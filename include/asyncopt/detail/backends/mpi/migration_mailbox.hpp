#pragma once

#include <starling/detail/mpi/communicator.hpp>
#include <starling/detail/mpi/mailbox.hpp>
#include <starling/support/text.hpp>

#include <cstddef>
#include <stop_token>
#include <string>
#include <vector>

namespace starling::asyncopt::detail {

namespace mpi = starling::detail::mpi;

/// One rank's messages among islands: "m POINT" for a migrant, and a final message from each rank to all. That is "d
/// SUMMARY", or "s SUMMARY" or "x ERROR", which ask the others to stop.
class migration_mailbox {
public:
    explicit migration_mailbox(const mpi::communicator& ranks)
        : rank_(ranks.rank()), mailbox_(ranks, others(ranks)), final_messages_(static_cast<std::size_t>(ranks.size())) {
    }

    [[nodiscard]] std::stop_source& stop() { return stop_; }

    void send(int to, const std::string& point) {
        if (final_messages_[static_cast<std::size_t>(to)].empty()) mailbox_.send(to, support::concat("m ", point));
    }

    /// All that have arrived, so that no final message waits behind them.
    std::vector<std::string> migrants() {
        std::vector<std::string> points;
        while (const auto message = mailbox_.poll()) {
            if (message->text && message->text->starts_with("m ")) points.push_back(message->text->substr(2));
            record(*message);
        }
        return points;
    }

    /// Gives every rank's final message, once all have come. That of a rank that has died is "-".
    const std::vector<std::string>& close(const std::string& own) {
        for (int rank = 0; rank < std::ssize(final_messages_); ++rank) {
            if (rank != rank_) mailbox_.send(rank, own);
        }
        record({rank_, own});
        while (closed_ < final_messages_.size()) record(mailbox_.wait());
        return final_messages_;
    }

private:
    static std::vector<int> others(const mpi::communicator& ranks) {
        std::vector<int> all;
        for (int rank = 0; rank < ranks.size(); ++rank) {
            if (rank != ranks.rank()) all.push_back(rank);
        }
        return all;
    }

    void record(const mpi::mailbox::message& message) {
        const std::string text = message.text.value_or("-");
        std::string& final_message = final_messages_[static_cast<std::size_t>(message.from)];
        if (text.starts_with('m') || !final_message.empty()) return;
        final_message = text;
        ++closed_;
        if (text.starts_with('s') || text.starts_with('x')) stop_.request_stop();
    }

    int rank_;
    mpi::mailbox mailbox_;
    std::vector<std::string> final_messages_;
    std::size_t closed_ = 0;
    std::stop_source stop_;
};

} // namespace starling::asyncopt::detail
