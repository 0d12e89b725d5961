#pragma once

#include <starling/detail/os/standard_error.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

namespace starling {

enum class message_kind : std::uint8_t {
    note,          ///< something that the user may not have meant, though the work goes on
    event,         ///< something that has happened, such as a run resumed or a connection lost
    progress,      ///< the state of a long call, which replaces the one before
    last_progress, ///< its state when it ends
};

/// One line that the library has for its user.
struct message {
    message_kind kind = message_kind::note;
    std::string_view text; ///< without a line break at its end; valid during the call
    std::size_t done = 0;  ///< of progress: how much of the work is done
    std::size_t total = 0; ///< of progress: how much there is, or 0 if that is not known
};

/// Receives messages from any of the library's threads, one at a time. What it throws is dropped.
using sink = std::function<void(const message&)>;

/// The default sink. On a terminal, progress is one line that is redrawn.
inline void to_standard_error(const message& line) {
    switch (line.kind) {
    case message_kind::note: return detail::write_line("starling: note: ", line.text);
    case message_kind::event: return detail::write_line("starling: ", line.text);
    case message_kind::progress: return detail::redraw_line(line.text, false);
    case message_kind::last_progress: return detail::redraw_line(line.text, true);
    }
}

namespace detail {

struct sink_slot {
    std::recursive_mutex mutex;       ///< a sink may itself call the library
    std::shared_ptr<const sink> held; ///< null for the default; shared, so that a sink may replace itself
};

/// One for all shared libraries. Never destroyed, since a static object's destructor may still have something to say.
[[gnu::visibility("default")]] inline sink_slot& current_sink() {
    static sink_slot& slot = *new sink_slot; // NOLINT(cppcoreguidelines-owning-memory)
    return slot;
}

} // namespace detail

/// Sends all notes and progress of this process to `receiver`, or to standard error if it is empty. Returns the sink
/// that had them before, which is not running on another thread once this has returned.
inline sink set_sink(sink receiver) {
    auto next = receiver ? std::make_shared<const sink>(std::move(receiver)) : nullptr;
    detail::sink_slot& slot = detail::current_sink();
    const std::scoped_lock lock(slot.mutex);
    slot.held.swap(next);
    return next ? *next : sink();
}

/// Sets the sink while it lives.
class scoped_sink {
public:
    explicit scoped_sink(sink receiver) : before_(set_sink(std::move(receiver))) {}
    scoped_sink(const scoped_sink&) = delete;
    scoped_sink(scoped_sink&&) = delete;
    scoped_sink& operator=(const scoped_sink&) = delete;
    scoped_sink& operator=(scoped_sink&&) = delete;
    ~scoped_sink() { set_sink(std::move(before_)); }

private:
    sink before_;
};

} // namespace starling
