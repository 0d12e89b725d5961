#pragma once

#include "gil.hpp"
#include "settings.hpp"
#include "text.hpp"

#include <asyncopt/outcome.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/spaces/box.hpp>
#include <starling/matrix.hpp>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

// Spaces, points and outcomes, between their forms in Python and in the library.
namespace starling::python {

/// From a dictionary of fields for each parameter.
inline asyncopt::box box_of(const nb::list& given) {
    std::vector<asyncopt::parameter> parameters;
    for (const nb::handle fields : given) {
        const settings_reader set(nb::cast<nb::dict>(fields));
        asyncopt::parameter& p = parameters.emplace_back();
        set("name", p.name);
        set("lower", p.lower);
        set("upper", p.upper);
        set("log", p.log_scale);
        set("whole", p.whole);
        set("decimals", p.decimals);
        set("significant_digits", p.significant_digits);
    }
    return asyncopt::box(std::move(parameters));
}

/// From a float, a value with its constraints, or the cause of a failure.
inline asyncopt::outcome outcome_of(nb::handle told) {
    if (PyFloat_Check(told.ptr()) != 0) return PyFloat_AsDouble(told.ptr());
    if (nb::isinstance<nb::str>(told)) return asyncopt::failure(from_python(nb::borrow<nb::str>(told)));
    auto [value, constraints] = nb::cast<std::pair<double, std::vector<double>>>(told);
    return asyncopt::constrained(value, std::move(constraints));
}

/// Copies points into new NumPy arrays, which a fitness may keep or change. For a few numbers, filling an empty array
/// takes a third of the time that wrapping a copy does.
class array_maker {
public:
    [[nodiscard]] nb::object operator()(const Eigen::VectorXd& x) const {
        return filled<double>(call(empty_, nb::int_(x.size())),
                              [&](double* to) { Eigen::VectorXd::Map(to, x.size()) = x; });
    }

    [[nodiscard]] nb::object operator()(const Eigen::MatrixXd& rows) const {
        return filled<double>(call(empty_, nb::make_tuple(rows.rows(), rows.cols())),
                              [&](double* to) { row_matrix<double>::Map(to, rows.rows(), rows.cols()) = rows; });
    }

    [[nodiscard]] nb::object operator()(const asyncopt::bit_string& x) const {
        return filled<bool>(call(empty_, nb::int_(x.size()), nb::bool_(true).type()), [&](bool* to) {
            for (int i = 0; i < x.size(); ++i) to[i] = x[i];
        });
    }

private:
    template <class T, std::invocable<T*> Fill>
    static nb::object filled(nb::object array, const Fill& fill) {
        Py_buffer buffer;
        if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error();
        fill(static_cast<T*>(buffer.buf));
        PyBuffer_Release(&buffer);
        return array;
    }

    nb::object empty_ = nb::module_::import_("numpy").attr("empty");
};

template <std::semiregular Genome>
nb::dict fields_of(const asyncopt::solution<Genome>& best, const array_maker& to_array) {
    nb::dict fields;
    fields["x"] = to_array(best.x);
    fields["value"] = best.value;
    fields["violation"] = best.violation;
    fields["samples"] = best.samples;
    return fields;
}

} // namespace starling::python
