#pragma once

#include <asyncopt/detail/backends/nats/connection.hpp>
#include <asyncopt/detail/backends/nats/crypto.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <starling/detail/os/pause.hpp>

#include <chrono>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace starling::asyncopt::detail::nats {

/// Takes jobs from the queue for one thread, with at most one pull request open. So no second job can arrive and lie
/// with nobody renewing its lease.
///
/// `natsSubscription_Fetch` does not hold to that: before libnats 3.6.1 it takes the expiry of an earlier request for
/// that of the present one.
class pull_consumer {
public:
    explicit pull_consumer(connection& broker) : broker_(&broker) { open_inbox(); }

    /// Null if there is no job within a second, or no broker.
    message next(const std::stop_token& stop) {
        using namespace std::chrono_literals;
        message got = broker_->up() ? request(stop) : nullptr;
        if (got && natsMsg_GetReply(got.get()) != nullptr) return got;
        if (!got || !is_expiry(got)) starling::detail::pause(200ms, stop);
        return nullptr;
    }

private:
    static bool is_expiry(const message& answer) {
        const char* status = nullptr;
        return natsMsgHeader_Get(answer.get(), "Status", &status) == NATS_OK && std::string_view(status) == "408";
    }

    /// Gives a job or a status. A request that gets neither is withdrawn by closing its inbox.
    message request(const std::stop_token& stop) {
        natsConnection_PublishRequestString(broker_->get(), concat(pull_prefix, job_stream, ".", job_consumer).c_str(),
                                            inbox_.c_str(), R"({"batch": 1, "expires": 1000000000})");
        // A worker that is leaving still waits out the request, so that it can hand a job back.
        for (int tenths = 0; tenths < (stop.stop_requested() ? 12 : 100) && broker_->up(); ++tenths) {
            natsMsg* got = nullptr;
            if (natsSubscription_NextMsg(&got, answers_, 100) != NATS_TIMEOUT) return message(got);
        }
        natsSubscription_Unsubscribe(answers_);
        broker_->release(std::exchange(closed_, answers_));
        open_inbox();
        return nullptr;
    }

    void open_inbox() {
        inbox_ = concat(broker_->own().inbox(), ".", random_hex(16));
        answers_ = broker_->subscribe(inbox_);
    }

    connection* broker_;
    std::string inbox_;
    subscription answers_ = nullptr;
    subscription closed_ = nullptr; ///< freed one request later, since older libnats may still be delivering to it
};

} // namespace starling::asyncopt::detail::nats
