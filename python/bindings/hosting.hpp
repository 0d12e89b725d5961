#pragma once

#include "gil.hpp"
#include "interruption.hpp"
#include "text.hpp"

#include <asyncopt/fitness_error.hpp>
#include <starling/error.hpp>
#include <starling/sink.hpp>

#include <cstddef>
#include <exception>
#include <string_view>
#include <system_error>

// What each module sets up at import. They share no symbol, so each has a sink and exception types of its own.
namespace starling::python {

/// Sets a Python error, less the C++ call that its message starts with.
inline void set_error(nb::handle type, std::string_view message) {
    const std::size_t end = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz_:");
    const std::string_view start = message.substr(0, end);
    if (end < message.size() && start.ends_with(':') && start.find("::") != std::string_view::npos)
        message.remove_prefix(end + 1);
    PyErr_SetObject(type.ptr(), to_python(message).ptr());
}

inline void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const argument_error& problem) {
        set_error(PyExc_ValueError, problem.what());
    } catch (const asyncopt::fitness_error& problem) {
        set_error(nb::module_::import_("starling._fitness").attr("FitnessError"), problem.what());
    } catch (const error& problem) {
        set_error(PyExc_OSError, problem.what());
    } catch (const std::system_error& problem) {
        set_error(PyExc_OSError, problem.what());
    }
}

inline void to_messages_module(const message& line) {
    const gil_held python;
    try {
        const bool is_progress = line.kind == message_kind::progress || line.kind == message_kind::last_progress;
        const nb::module_ messages = nb::module_::import_("starling._messages");
        const nb::object show = messages.attr(is_progress ? "show_progress" : "show_note");
        is_progress ? call(show, to_python(line.text), nb::bool_(line.kind == message_kind::last_progress))
                    : call(show, to_python(line.text));
    } catch (const nb::python_error& problem) {
        if (problem.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt(); // a sink cannot throw
    }
}

inline void host_library() {
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate);
    set_sink(to_messages_module);
    interruption::prepare();
}

} // namespace starling::python
