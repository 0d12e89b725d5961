#pragma once

#include <starling/sink.hpp>
#include <starling/support/text.hpp>

#include <memory>
#include <mutex>

namespace starling::support {

/// Gives a message to the sink.
inline void send(const message& line) {
    detail::sink_slot& slot = detail::current_sink();
    const std::scoped_lock lock(slot.mutex);
    const std::shared_ptr<const sink> receiver = slot.held;
    if (!receiver) return to_standard_error(line);
    try {
        (*receiver)(line);
    } catch (...) { // NOLINT(bugprone-empty-catch): messages are also sent from destructors and worker threads
    }
}

/// Tells of something that has happened.
template <text_part... Parts>
void say(const Parts&... parts) {
    send({message_kind::event, concat(parts...)});
}

/// Tells of something that the user may not have meant, though the work goes on.
template <text_part... Parts>
void note(const Parts&... parts) {
    send({message_kind::note, concat(parts...)});
}

} // namespace starling::support
