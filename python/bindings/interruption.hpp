#pragma once

#include "gil.hpp"

#include <starling/error.hpp>

#include <atomic>
#include <concepts>
#include <csignal>
#include <stop_token>

#include <pthread.h>

// Ctrl-C during a call of the library. Python's own handler only leaves a mark, which nothing would look at meanwhile.
namespace starling::python {

/// While it lives on the main thread, SIGINT also signals `token()`. No stop_callback may be put on that, since it
/// would run in the signal's handler. It is made and ended with the interpreter's lock held.
class interruption {
public:
    interruption() {
        if (PyThread_get_thread_ident() != main_thread) return;
        // A handler on another thread may still be using a source that is signalled, so it is never freed.
        if (source == nullptr || source.load()->stop_requested()) source = new std::stop_source;
        token_ = source.load()->get_token();
        struct sigaction now{};
        sigaction(SIGINT, nullptr, &now);
        if (depth++ > 0 || (now.sa_flags & SA_SIGINFO) != 0 || now.sa_handler == SIG_IGN || now.sa_handler == SIG_DFL ||
            now.sa_handler == handle)
            return;
        before = now;
        now.sa_handler = handle;
        sigaction(SIGINT, &now, nullptr);
    }

    interruption(const interruption&) = delete;
    interruption(interruption&&) = delete;
    interruption& operator=(const interruption&) = delete;
    interruption& operator=(interruption&&) = delete;

    ~interruption() {
        if (!token_.stop_possible() || --depth > 0) return;
        struct sigaction now{};
        sigaction(SIGINT, nullptr, &now);
        if (now.sa_handler == handle) sigaction(SIGINT, &before, nullptr); // unless a fitness has set its own
    }

    [[nodiscard]] const std::stop_token& token() const { return token_; }

    /// Call it once, at import.
    static void prepare() {
        main_thread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
        pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
    }

private:
    static void handle(int signal) {
        before.sa_handler(signal);
        source.load()->request_stop();
    }

    // NOLINTBEGIN(starling-naming)
    static inline unsigned long main_thread = 0;
    static inline int depth = 0;
    static inline struct sigaction before{};
    static inline std::atomic<std::stop_source*> source = nullptr;
    // NOLINTEND(starling-naming)

    std::stop_token token_;
};

/// Returns `work(stop_token)`, which runs without the interpreter's lock. After Ctrl-C it raises what Python's handler
/// does; if that is nothing, the work starts again.
template <std::invocable<const std::stop_token&> Work>
auto interruptible(const Work& work) {
    while (true) {
        const interruption ctrl_c;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        try {
            const gil_released others_run;
            return work(ctrl_c.token());
        } catch (const stopped_error&) { // NOLINT(bugprone-empty-catch): the next round looks at the signal
        }
    }
}

} // namespace starling::python
