#pragma once

#include <nanobind/nanobind.h>

#include <concepts>
#include <optional>

#include <unistd.h>

// Python's global interpreter lock. The library is only ever called without it, since its threads take it to report.
namespace starling::python {

namespace nb = nanobind;

/// Makes a call of Python's C interface that may take the lock. Before 3.14, an interpreter that is shutting down ends
/// a daemon thread there by unwinding it, which C++ frames do not survive. The thread waits for the exit instead.
template <std::invocable Call>
auto parked_at_exit(const Call& call) {
    try {
        return call();
    } catch (...) {
        while (true) pause();
    }
}

/// Lets other Python threads run while it lives.
class unlocked {
public:
    unlocked() = default;
    unlocked(const unlocked&) = delete;
    unlocked(unlocked&&) = delete;
    unlocked& operator=(const unlocked&) = delete;
    unlocked& operator=(unlocked&&) = delete;
    ~unlocked() {
        parked_at_exit([this] { PyEval_RestoreThread(state_); });
    }

private:
    PyThreadState* state_ = PyEval_SaveThread();
};

/// Holds the lock on any thread while it lives.
class locked {
public:
    locked() = default;
    locked(const locked&) = delete;
    locked(locked&&) = delete;
    locked& operator=(const locked&) = delete;
    locked& operator=(locked&&) = delete;
    ~locked() {
        parked_at_exit([this] { PyGILState_Release(before_); });
    }

private:
    PyGILState_STATE before_ = parked_at_exit(PyGILState_Ensure);
};

/// Makes a thread of the library one Python thread until it ends, so that `threading.local` lasts from call to call.
inline void attach_this_thread() {
    struct attachment {
        locked first;
        unlocked then;
    };
    thread_local std::optional<attachment> attached;
    if (PyGILState_GetThisThreadState() == nullptr) attached.emplace();
}

/// `function(arguments...)`, which may throw nb::python_error.
template <std::derived_from<nb::handle>... Arguments>
nb::object call(nb::handle function, const Arguments&... arguments) {
    PyObject* const result = parked_at_exit(
        [&] { return PyObject_CallFunctionObjArgs(function.ptr(), arguments.ptr()..., nullptr); }); // NOLINT(*-vararg)
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
}

} // namespace starling::python
