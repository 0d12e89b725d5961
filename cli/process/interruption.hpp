#pragma once

#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

namespace starling::cli {

/// Turns Ctrl-C, and the other signals that ask a program to end, into a stop token. Make it before any other thread.
class interruption {
public:
    interruption();

    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

    /// If a signal came, ends this process by it, so that a calling shell or script stops too.
    void pass_on() const;

private:
    std::stop_source source_;
    sigset_t signals_{};
    std::atomic<int> caught_ = 0;
    std::jthread listener_;
};

} // namespace starling::cli
