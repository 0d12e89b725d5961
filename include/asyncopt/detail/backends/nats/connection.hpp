#pragma once

#include <asyncopt/detail/backends/nats/credentials.hpp>
#include <asyncopt/detail/backends/nats/crypto.hpp>
#include <asyncopt/detail/backends/nats/login_deadline.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>

#include <nats/nats.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail::nats {

using message = owned<natsMsg, natsMsg_Destroy>;
using subscription = natsSubscription*; ///< its connection owns it

inline std::string_view text_of(const message& got) {
    const auto size = static_cast<std::size_t>(natsMsg_GetDataLength(got.get()));
    return size > 0 ? std::string_view(natsMsg_GetData(got.get()), size) : std::string_view();
}

/// Of a job from the queue, this one included.
inline std::uint64_t deliveries_of(const message& got) {
    jsMsgMetaData* raw = nullptr;
    natsMsg_GetMetaData(&raw, got.get());
    const owned<jsMsgMetaData, jsMsgMetaData_Destroy> about(raw);
    return about ? about->NumDelivered : 1;
}

inline void check(natsStatus status) {
    if (status != NATS_OK) throw error(concat("asyncopt::nats_pool: NATS failed: ", natsStatus_GetText(status)));
}

/// Null if none comes in time.
inline message next_message(subscription from, std::chrono::milliseconds timeout) {
    natsMsg* got = nullptr;
    natsSubscription_NextMsg(&got, from, timeout.count());
    return message(got);
}

/// A connection to the broker, over TLS, which comes back by itself. Its calls may come from any thread.
class connection {
public:
    /// `stop` breaks off a login that is under way.
    explicit connection(credentials own, std::stop_token stop = {}) : own_(std::move(own)), stop_(std::move(stop)) {}

    connection(const connection&) = delete;
    connection(connection&&) = delete;
    connection& operator=(const connection&) = delete;
    connection& operator=(connection&&) = delete;

    /// Ends the reading thread before any subscription is freed: in older libnats it may be delivering to one.
    ~connection() { natsConnection_Close(get()); }

    /// One try. False if the broker cannot be reached, which is said once; throws if it is the wrong one or refuses us.
    bool connect() {
        const auto settings = make_options();
        natsConnection* made = nullptr;
        const login_deadline deadline(login_limit, stop_);
        const natsStatus status = natsConnection_Connect(&made, settings.get());
        if (status == NATS_OK) {
            handle_.reset(made);
            jsOptions waiting;
            jsOptions_Init(&waiting);
            waiting.Wait = 2000;
            jsCtx* context = nullptr;
            check(natsConnection_JetStream(&context, made, &waiting));
            streams_.reset(context);
            return up();
        }
        // The broker may not have heard of a new worker yet, and one that is starting or dying breaks off handshakes.
        const bool refused =
            !deadline.expired() && (status == NATS_CONNECTION_AUTH_FAILED || status == NATS_SSL_ERROR ||
                                    status == NATS_SECURE_CONNECTION_WANTED);
        refusals_ = refused ? refusals_ + 1 : 0;
        if (refusals_ == 4 && status == NATS_CONNECTION_AUTH_FAILED) throw_refused();
        if (refusals_ == 4)
            throw error(concat("the server at ", own_.address, " does not show this pool's certificate"));
        if (!refused && !stop_.stop_requested()) note_disconnection();
        return false;
    }

    /// Whether the broker is there now. Throws if it has closed the connection for good.
    bool up() {
        const natsConnStatus status = natsConnection_Status(handle_.get());
        if (status == NATS_CONN_STATUS_CLOSED) throw_refused();
        if (status != NATS_CONN_STATUS_CONNECTED) {
            note_disconnection();
            return false;
        }
        if (disconnected_.exchange(false)) support::say("connected to the broker at ", own_.address);
        return true;
    }

    [[nodiscard]] natsConnection* get() const { return handle_.get(); }
    [[nodiscard]] jsCtx* streams() const { return streams_.get(); }
    [[nodiscard]] const credentials& own() const { return own_; }

    /// It may be lost.
    void publish(const std::string& subject, std::string_view text) const {
        natsConnection_Publish(get(), subject.c_str(), text.data(), static_cast<int>(text.size()));
    }

    [[nodiscard]] subscription subscribe(const std::string& subject) {
        natsSubscription* made = nullptr;
        check(natsConnection_SubscribeSync(&made, get(), subject.c_str()));
        natsSubscription_SetPendingLimits(made, -1, -1);
        const std::scoped_lock lock(mutex_);
        return subscriptions_.emplace_back(made).get();
    }

    /// Frees a subscription before the connection ends.
    void release(subscription closed) {
        const std::scoped_lock lock(mutex_);
        std::erase_if(subscriptions_, [&](const auto& one) { return one.get() == closed; });
    }

private:
    static constexpr std::chrono::milliseconds login_limit{5000};

    /// libnats calls it before each try to reconnect, on a thread that ends when one succeeds. Gives the milliseconds
    /// to wait first; they vary, so that the workers do not all come back at once.
    static std::int64_t before_reconnect(natsConnection*, int, void* self) {
        const std::chrono::milliseconds delay(500 + 4 * std::stoi(random_hex(1), nullptr, 16));
        thread_local std::optional<login_deadline> deadline;
        deadline.emplace(delay + login_limit, static_cast<connection*>(self)->stop_);
        return delay.count();
    }

    /// libnats' own timeout is the later one, since it begins to spin when that has passed.
    [[nodiscard]] owned<natsOptions, natsOptions_Destroy> make_options() {
        natsOptions* o = nullptr;
        check(natsOptions_Create(&o));
        owned<natsOptions, natsOptions_Destroy> made(o);
        const auto quiet = [](natsConnection*, natsSubscription*, natsStatus, void*) {};
        if (natsOptions_SetCATrustedCertificates(o, own_.certificate.c_str()) != NATS_OK)
            throw error("the certificate in the credentials is damaged");
        for (const natsStatus status :
             {natsOptions_SetURL(o, concat("tls://", own_.address).c_str()), natsOptions_SetSecure(o, true),
              natsOptions_SetExpectedHostname(o, broker_name),
              natsOptions_SetUserInfo(o, own_.user().c_str(), own_.password.c_str()),
              natsOptions_SetCustomInboxPrefix(o, own_.inbox().c_str()),
              natsOptions_SetIgnoreDiscoveredServers(o, true), natsOptions_SetTimeout(o, login_limit.count() + 1000),
              natsOptions_SetSendAsap(o, true), natsOptions_SetMaxReconnect(o, -1),
              natsOptions_SetCustomReconnectDelay(o, &before_reconnect, this), natsOptions_SetPingInterval(o, 15'000),
              natsOptions_SetErrorHandler(o, quiet, nullptr)})
            check(status);
        return made;
    }

    void note_disconnection() {
        if (!disconnected_.exchange(true))
            support::say("cannot reach the broker at ", own_.address, "; trying again until it is there");
    }

    [[noreturn]] void throw_refused() const {
        throw error(concat("the broker at ", own_.address,
                           " refuses these credentials; they have been revoked, or are damaged"));
    }

    credentials own_;
    std::stop_token stop_;
    owned<natsConnection, natsConnection_Destroy> handle_;
    owned<jsCtx, jsCtx_Destroy> streams_;
    std::mutex mutex_;
    std::vector<owned<natsSubscription, natsSubscription_Destroy>> subscriptions_;
    std::atomic<bool> disconnected_ = false;
    int refusals_ = 0;
};

} // namespace starling::asyncopt::detail::nats
