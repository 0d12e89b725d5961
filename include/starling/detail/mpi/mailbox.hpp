#pragma once

#include <starling/detail/mpi/communicator.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <list>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace starling::detail::mpi {

/// Texts between this rank and some others. Sending never waits, and under ULFM a peer's death arrives as a message.
///
/// Each peer has a receive of its own, which is what ULFM fails when that peer dies. It takes a text's length and its
/// start; the rest follows under another tag.
class mailbox {
public:
    struct message {
        int from = 0;
        std::optional<std::string> text; ///< empty: that rank has died
    };

    mailbox(communicator ranks, std::vector<int> peers)
        : ranks_(std::move(ranks)), peers_(std::move(peers)), heads_(peers_.size()),
          requests_(peers_.size(), MPI_REQUEST_NULL), ready_(peers_.size()), statuses_(peers_.size()) {
        check(MPI_Comm_set_errhandler(ranks_.get(), MPI_ERRORS_RETURN));
        for (std::size_t i = 0; i < peers_.size(); ++i) post_receive(i);
    }

    mailbox(const mailbox&) = delete;
    mailbox(mailbox&&) = delete;
    mailbox& operator=(const mailbox&) = delete;
    mailbox& operator=(mailbox&&) = delete;

    /// Waits until all sends have completed.
    ~mailbox() {
        for (pending_send& sent : sent_) {
            for (MPI_Request& request : sent.requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        for (MPI_Request& request : requests_) {
            if (request == MPI_REQUEST_NULL) continue;
            MPI_Cancel(&request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }

    /// A failure is not reported here: the receive from that rank fails too.
    void send(int to, const std::string& text) {
        const std::uint64_t length = text.size();
        pending_send& sent = sent_.emplace_back(std::string(sizeof length, '\0') + text);
        std::memcpy(sent.bytes.data(), &length, sizeof length);
        const auto post = [&](std::size_t at, int count, int tag) {
            MPI_Isend(&sent.bytes[at], count, MPI_CHAR, to, tag, ranks_.get(),
                      &sent.requests.emplace_back(MPI_REQUEST_NULL));
        };
        const std::size_t first = std::min(sizeof(head), sent.bytes.size());
        post(0, static_cast<int>(first), head_tag);
        for_each_piece(sent.bytes.size() - first,
                       [&](std::size_t at, int count) { post(first + at, count, rest_tag); });
    }

    std::optional<message> poll() {
        std::erase_if(sent_, [](pending_send& sent) { return sent.completed(); });
        if (received_.empty()) test_receives();
        if (received_.empty()) return std::nullopt;
        message next = std::move(received_.front());
        received_.pop_front();
        return next;
    }

    /// A long text is transferred only while its sender is inside MPI, and its receiver waits for that.
    void flush() {
        while (std::erase_if(sent_, [](pending_send& sent) { return sent.completed(); }), !sent_.empty())
            std::this_thread::sleep_for(std::chrono::microseconds(50));
    }

    /// MPI's own wait would keep a core busy. This one sleeps for a hundredth of the time that it has waited.
    message wait() {
        for (;;) {
            if (auto next = wait_for(std::chrono::hours(1))) return std::move(*next);
        }
    }

    std::optional<message> wait_for(std::chrono::milliseconds limit) {
        using namespace std::chrono_literals;
        for (const auto start = std::chrono::steady_clock::now();;) {
            if (auto next = poll()) return next;
            const auto waited = std::chrono::steady_clock::now() - start;
            if (waited >= limit) return std::nullopt;
            if (waited < 100us) {
                std::this_thread::yield();
            } else {
                std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 100, 2ms));
            }
        }
    }

private:
    using head = std::array<char, 512>;
    static constexpr int head_tag = 0;
    static constexpr int rest_tag = 1;

    struct pending_send {
        std::string bytes;
        std::vector<MPI_Request> requests;

        explicit pending_send(std::string whole) : bytes(std::move(whole)) {}

        bool completed() {
            for (; !requests.empty(); requests.pop_back()) {
                int done = 0;
                if (MPI_Test(&requests.back(), &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0) return false;
            }
            return true;
        }
    };

    void post_receive(std::size_t i) {
        if (MPI_Irecv(heads_[i].data(), sizeof(head), MPI_CHAR, peers_[i], head_tag, ranks_.get(), &requests_[i]) !=
            MPI_SUCCESS)
            report_death(i);
    }

    void report_death(std::size_t i) {
        requests_[i] = MPI_REQUEST_NULL;
        received_.push_back({peers_[i], std::nullopt});
    }

    void test_receives() {
        int count = 0;
        const int code =
            MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, ready_.data(), statuses_.data());
        for (std::size_t j = 0; count != MPI_UNDEFINED && std::cmp_less(j, count); ++j) {
            const auto i = static_cast<std::size_t>(ready_[j]);
            if ((code == MPI_SUCCESS || statuses_[j].MPI_ERROR == MPI_SUCCESS) && receive_rest(i)) {
                post_receive(i);
            } else {
                report_death(i);
            }
        }
        if (count <= 0) check(code);
    }

    bool receive_rest(std::size_t i) {
        std::uint64_t length = 0;
        std::memcpy(&length, heads_[i].data(), sizeof length);
        std::string text(&heads_[i][sizeof length], std::min<std::size_t>(length, sizeof(head) - sizeof length));
        const std::size_t first = text.size();
        text.resize(length);
        bool whole = true;
        for_each_piece(length - first, [&](std::size_t at, int count) {
            whole = whole && MPI_Recv(&text[first + at], count, MPI_CHAR, peers_[i], rest_tag, ranks_.get(),
                                      MPI_STATUS_IGNORE) == MPI_SUCCESS;
        });
        if (whole) received_.push_back({peers_[i], std::move(text)});
        return whole;
    }

    communicator ranks_;
    std::vector<int> peers_;
    std::vector<head> heads_;
    std::vector<MPI_Request> requests_;
    std::vector<int> ready_;
    std::vector<MPI_Status> statuses_;
    std::list<pending_send> sent_;
    std::deque<message> received_;
};

} // namespace starling::detail::mpi
