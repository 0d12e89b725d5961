#pragma once

#include <starling/detail/os/pause.hpp>
#include <starling/detail/os/standard_error.hpp>
#include <starling/sink.hpp>
#include <starling/support/notes.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

namespace starling::support {

/// The state of a long call. `total` is 0 if it is not known.
struct progress_state {
    std::string text;
    std::size_t done = 0;
    std::size_t total = 0;
};

/// Sends `describe()` to the sink while it lives, and once more at its end: ten times a second, or every two seconds
/// if it goes to a log. `describe` is called from a thread of its own. Work that ends within `silence` shows nothing.
class progress_line {
public:
    explicit progress_line(std::function<progress_state()> describe, std::chrono::milliseconds silence = {})
        : describe_(std::move(describe)), silence_(silence),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

    /// For work that has only a name. It shows after a second.
    explicit progress_line(const std::string& activity)
        : progress_line([activity] { return progress_state{activity}; }, std::chrono::seconds(1)) {}

private:
    static bool goes_to_log() {
        detail::sink_slot& slot = detail::current_sink();
        const std::scoped_lock lock(slot.mutex);
        return !slot.held && !detail::stderr_is_terminal();
    }

    void run(const std::stop_token& stop) const {
        if (silence_.count() > 0 && !detail::pause(silence_, stop)) return;
        for (bool last = false; !last;) {
            last = !detail::pause(std::chrono::milliseconds(goes_to_log() ? 2000 : 100), stop);
            const progress_state now = describe_();
            send({last ? message_kind::last_progress : message_kind::progress, now.text, now.done, now.total});
        }
    }

    std::function<progress_state()> describe_;
    std::chrono::milliseconds silence_;
    std::jthread thread_;
};

} // namespace starling::support
