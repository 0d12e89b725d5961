#pragma once

#include "gil.hpp"
#include "settings.hpp"
#include "text.hpp"

#include <asyncopt/fit_statistics.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/spaces/box.hpp>
#include <starling/matrix.hpp>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

// Spaces, points and outcomes, between their forms in Python and in the library.
namespace starling::python {

/// From a dictionary of fields for each parameter.
inline asyncopt::box box_of(const nb::list& given) {
    using texts = std::vector<std::string>;
    std::vector<asyncopt::parameter> parameters;
    for (const nb::handle one : given) {
        const auto fields = nb::cast<nb::dict>(one);
        const settings_reader set(fields);
        asyncopt::parameter& p = parameters.emplace_back();
        set("name", p.name);
        if (fields.contains("options")) p = asyncopt::parameter::choice(p.name, nb::cast<texts>(fields["options"]));
        set("lower", p.lower);
        set("upper", p.upper);
        set("log", p.log_scale);
        set("whole", p.whole);
        set("decimals", p.decimals);
        set("significant_digits", p.significant_digits);
        std::optional<double> step;
        set("step", step);
        if (step) p.step = asyncopt::parameter::stepped(p.name, p.lower, p.upper, *step).step;
        if (fields.contains("choice"))
            p = p.when(nb::cast<std::string>(fields["choice"]), nb::cast<texts>(fields["among"]));
    }
    return asyncopt::box(std::move(parameters));
}

/// From a float, the cause of a failure, or the `Parts` of `_outcomes.py`.
inline asyncopt::outcome outcome_of(nb::handle told) {
    if (PyFloat_Check(told.ptr()) != 0) return PyFloat_AsDouble(told.ptr());
    if (nb::isinstance<nb::str>(told)) return asyncopt::failure(from_python(nb::borrow<nb::str>(told)));
    const auto numbers = [&](const char* name) { return nb::cast<std::vector<double>>(told.attr(name)); };
    asyncopt::outcome result = !told.attr("residuals").is_none()    ? asyncopt::residuals(numbers("residuals"))
                               : !told.attr("objectives").is_none() ? asyncopt::objectives(numbers("objectives"))
                                                                    : nb::cast<double>(told.attr("value"));
    for (const nb::handle extra : told.attr("extras"))
        result = result.with(from_python(nb::str(extra[0])), nb::cast<double>(extra[1]));
    return constrained(std::move(result), numbers("inequalities"), numbers("equalities"),
                       nb::cast<double>(told.attr("tolerance")));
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
    for (const auto& [name, numbers] :
         {std::pair{"constraints", &best.constraints}, std::pair{"equalities", &best.equalities},
          std::pair{"residuals", &best.residuals}, std::pair{"objectives", &best.objectives}})
        fields[name] = to_array(Eigen::VectorXd(Eigen::VectorXd::Map(numbers->data(), std::ssize(*numbers))));
    nb::dict extras;
    for (const auto& [name, number] : best.extras) extras[to_python(name)] = number;
    fields["extras"] = extras;
    return fields;
}

template <std::semiregular Genome>
nb::list fields_of(const std::vector<asyncopt::solution<Genome>>& front, const array_maker& to_array) {
    nb::list points;
    for (const asyncopt::solution<Genome>& one : front) points.append(fields_of(one, to_array));
    return points;
}

/// None if there is no fit.
inline nb::object fields_of(const std::optional<asyncopt::fit_statistics>& fit, const array_maker& to_array) {
    if (!fit) return nb::none();
    nb::dict fields;
    fields["standard_errors"] = to_array(fit->standard_errors);
    fields["correlations"] = to_array(fit->correlations);
    fields["undetermined"] = fit->undetermined;
    fields["degrees_of_freedom"] = fit->degrees_of_freedom;
    fields["converged"] = fit->converged;
    return {std::move(fields)};
}

/// A box with the cheap constraints that are given as "subject_to": pairs of a name and a function of an array.
inline asyncopt::box box_of(const nb::list& parameters, const nb::dict& given) {
    struct callable {
        nb::object function;
        array_maker to_array;
    };
    const auto release = [](const callable* held) {
        const gil_held python;
        std::default_delete<const callable>{}(held);
    };
    asyncopt::box space = box_of(parameters);
    for (const nb::handle pair : given["subject_to"]) {
        const std::shared_ptr<const callable> own(new callable{pair[1], {}}, release);
        space = space.subject_to(from_python(nb::str(pair[0])), [own](const asyncopt::point& x) {
            attach_this_thread();
            const gil_held python;
            return nb::cast<double>(call(own->function, own->to_array(Eigen::VectorXd(x))));
        });
    }
    return space;
}

} // namespace starling::python
