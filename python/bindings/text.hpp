#pragma once

#include "gil.hpp"

#include <string>
#include <string_view>

// Messages may quote a file's bytes or a file's name, so neither direction insists on valid UTF-8.
namespace starling::python {

inline nb::object to_python(std::string_view text) {
    PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
    if (decoded == nullptr) throw nb::python_error();
    return nb::steal(decoded);
}

inline std::string from_python(const nb::str& text) {
    const auto encoded = nb::cast<nb::bytes>(text.attr("encode")("utf-8", "backslashreplace"));
    return {encoded.c_str(), encoded.size()};
}

} // namespace starling::python
