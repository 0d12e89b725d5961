#include "process/interruption.hpp"

#include <pthread.h>

namespace starling::cli {

interruption::interruption() {
    sigemptyset(&signals_);
    for (const int number : {SIGINT, SIGTERM, SIGQUIT}) sigaddset(&signals_, number);
    struct sigaction hangup{};
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP); // nohup ignores it

    // A reader of our standard error that goes away must not end us, and leave the programs running.
    sigset_t blocked = signals_;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ); // a journal at the limit of file size then gives an error
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);

    listener_ = std::jthread([this](const std::stop_token& finished) {
        const pthread_t self = pthread_self();
        const std::stop_callback wake(finished, [self] { pthread_kill(self, SIGINT); });
        int number = 0;
        if (sigwait(&signals_, &number) != 0 || finished.stop_requested()) return;
        caught_ = number;
        source_.request_stop();
    });
}

void interruption::pass_on() const {
    if (caught_ == 0) return;
    static_cast<void>(std::signal(caught_, SIG_DFL));
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
    static_cast<void>(std::raise(caught_));
}

} // namespace starling::cli
