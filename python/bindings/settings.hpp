#pragma once

#include "gil.hpp"
#include "text.hpp"

#include <starling/kinds.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include <chrono>
#include <concepts>
#include <filesystem>
#include <optional>
#include <string>
#include <type_traits>

namespace starling::python {

/// Copies Python's keyword arguments into the fields of the library's settings. One that is absent or None keeps the
/// library's default, and one of the wrong type is a TypeError that names it.
class settings_reader {
public:
    explicit settings_reader(nb::dict given) : given_(std::move(given)) {}

    template <class T>
    void operator()(const char* name, T& field) const {
        if (const nb::object value = given_.get(name, nb::none()); !value.is_none()) read(name, value, field);
    }

private:
    [[noreturn]] static void refuse(const char* name, nb::handle value, const char* wanted) {
        throw nb::type_error(support::concat(name, " = ", from_python(nb::repr(value)), " is not ", wanted).c_str());
    }

    template <class T>
    static void read(const char* name, nb::handle value, std::optional<T>& field) {
        read(name, value, field.emplace());
    }

    static void read(const char* name, nb::handle value, std::chrono::duration<double>& field) {
        double seconds = 0;
        if (!nb::try_cast(value, seconds)) refuse(name, value, "a number of seconds");
        field = std::chrono::duration<double>(seconds);
    }

    static void read(const char* name, nb::handle value, double& field) {
        if (!nb::try_cast(value, field)) refuse(name, value, "a number");
    }

    static void read(const char* name, nb::handle value, bool& field) {
        if (!value.equal(nb::bool_(true)) && !value.equal(nb::bool_(false))) refuse(name, value, "True or False");
        field = value.equal(nb::bool_(true));
    }

    /// A float such as 1e4 will do.
    template <std::integral T>
    static void read(const char* name, nb::handle value, T& field) {
        const bool is_whole = PyIndex_Check(value.ptr()) != 0 ||
                              (PyFloat_Check(value.ptr()) != 0 && nb::cast<bool>(value.attr("is_integer")()));
        if (!is_whole) refuse(name, value, "a whole number");
        support::require(nb::try_cast(nb::int_(value), field), name, " = ", from_python(nb::repr(value)),
                         " is out of range", std::is_unsigned_v<T> ? "; use 0 to 2**64 - 1" : "");
    }

    static void read(const char* name, nb::handle value, std::string& field) {
        if (!nb::try_cast(value, field)) refuse(name, value, "a string");
    }

    static void read(const char* name, nb::handle value, std::filesystem::path& field) {
        if (!nb::try_cast(value, field)) refuse(name, value, "a path");
    }

    template <named_kind Kind>
    static void read(const char* name, nb::handle value, Kind& field) {
        std::string text;
        read(name, value, text);
        field = kind_named<Kind>(text);
    }

    nb::dict given_;
};

} // namespace starling::python
