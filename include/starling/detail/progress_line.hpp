#pragma once

#include <starling/detail/say.hpp>
#include <starling/detail/text.hpp>

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include <sys/ioctl.h>
#include <unistd.h>

namespace starling::detail {

/// Shows `describe()` on standard error while it lives, and once more at its end. A terminal gets one line that is
/// redrawn; a log gets a new line every few seconds. `describe` is called from a thread of its own. Work that ends
/// within `silence` shows nothing.
class progress_line {
public:
    explicit progress_line(std::function<std::string()> describe, std::chrono::milliseconds silence = {})
        : describe_(std::move(describe)), silence_(silence),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

private:
    /// A line that wrapped could not be drawn over.
    static std::size_t columns() {
        winsize size{};
        return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80; // NOLINT(*-vararg)
    }

    void run(const std::stop_token& stop) const {
        const bool terminal = stderr_is_terminal();
        const std::chrono::milliseconds interval(terminal ? 100 : 2000);
        std::mutex mutex;
        std::condition_variable_any wake;
        std::unique_lock lock(mutex);
        if (silence_.count() > 0 && wake.wait_for(lock, stop, silence_, [&] { return stop.stop_requested(); })) return;
        for (bool last = false; !last;) {
            last = wake.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); });
            const std::string line =
                terminal ? concat("\r", describe_().substr(0, columns() - 1), "\x1b[K", last ? "\n" : "")
                         : concat(describe_(), "\n");
            static_cast<void>(std::fputs(line.c_str(), stderr));
        }
    }

    std::function<std::string()> describe_;
    std::chrono::milliseconds silence_;
    std::jthread thread_;
};

} // namespace starling::detail
