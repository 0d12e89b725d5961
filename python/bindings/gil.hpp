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
class gil_released {
public:
    gil_released() = default;
    gil_released(const gil_released&) = delete;
    gil_released(gil_released&&) = delete;
    gil_released& operator=(const gil_released&) = delete;
    gil_released& operator=(gil_released&&) = delete;
    ~gil_released() {
        parked_at_exit([this] { PyEval_RestoreThread(state_); });
    }

private:
    PyThreadState* state_ = PyEval_SaveThread();
};

/// Holds the lock on any thread while it lives.
class gil_held {
public:
    gil_held() = default;
    gil_held(const gil_held&) = delete;
    gil_held(gil_held&&) = delete;
    gil_held& operator=(const gil_held&) = delete;
    gil_held& operator=(gil_held&&) = delete;
    ~gil_held() {
        parked_at_exit([this] { PyGILState_Release(before_); });
    }

private:
    PyGILState_STATE before_ = parked_at_exit(PyGILState_Ensure);
};

/// Makes a thread of the library one Python thread until it ends, so that `threading.local` lasts from call to call.
inline void attach_this_thread() {
    struct attachment {
        gil_held first;
        gil_released then;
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
