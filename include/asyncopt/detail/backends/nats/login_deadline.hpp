#pragma once

#include <starling/detail/os/pause.hpp>

#include <openssl/crypto.h>
#include <openssl/ssl.h>

#include <atomic>
#include <chrono>
#include <stop_token>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace starling::asyncopt::detail::nats {

/// While it lives, the TLS connection that its thread opens is shut down when `limit` has passed or `stop` is
/// signalled.
///
/// libnats before 3.11 has no timeout in the TLS handshake, and when the answer to its login is late it polls without
/// a pause. Both end only with the socket, which libnats does not expose; so the socket is taken from OpenSSL.
class login_deadline {
public:
    login_deadline(std::chrono::milliseconds limit, std::stop_token stop)
        : end_(std::chrono::steady_clock::now() + limit), stop_(std::move(stop)) {
        [[maybe_unused]] static const int hook = SSL_get_ex_new_index(0, nullptr, &on_new_session, nullptr, nullptr);
        of_this_thread() = this;
    }

    login_deadline(const login_deadline&) = delete;
    login_deadline(login_deadline&&) = delete;
    login_deadline& operator=(const login_deadline&) = delete;
    login_deadline& operator=(login_deadline&&) = delete;
    ~login_deadline() { of_this_thread() = nullptr; }

    /// Whether the connection has been shut down.
    [[nodiscard]] bool expired() const { return expired_; }

private:
    static login_deadline*& of_this_thread() {
        thread_local login_deadline* current = nullptr;
        return current;
    }

    /// OpenSSL calls it in every `SSL_new` of the process. Other threads' sessions are left as they are.
    static void on_new_session(void* session, void*, CRYPTO_EX_DATA*, int, long, void*) {
        if (of_this_thread() == nullptr) return;
        SSL_set_info_callback(static_cast<SSL*>(session), [](const SSL* tls, int event, int) {
            if (event == SSL_CB_HANDSHAKE_START && of_this_thread() != nullptr)
                of_this_thread()->start_timer(SSL_get_fd(tls));
        });
    }

    /// The timer has a descriptor of its own, since libnats may close its one and the number be used again.
    void start_timer(int socket) {
        const int own = fcntl(socket, F_DUPFD_CLOEXEC, 0); // NOLINT(*-vararg)
        if (own < 0) return;
        timer_ = std::jthread([this, own](const std::stop_token& cancelled) {
            std::stop_source wake;
            const auto wake_up = [&] { wake.request_stop(); };
            const std::stop_callback on_cancel(cancelled, wake_up);
            const std::stop_callback on_stop(stop_, wake_up);
            starling::detail::pause(end_ - std::chrono::steady_clock::now(), wake.get_token());
            if (!cancelled.stop_requested()) {
                expired_ = true;
                shutdown(own, SHUT_RDWR);
            }
            close(own);
        });
    }

    std::chrono::steady_clock::time_point end_;
    std::stop_token stop_;
    std::atomic<bool> expired_ = false;
    std::jthread timer_;
};

} // namespace starling::asyncopt::detail::nats
