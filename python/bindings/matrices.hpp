#pragma once

#include "gil.hpp"

#include <starling/matrix.hpp>

#include <nanobind/eigen/dense.h>
#include <nanobind/ndarray.h>

#include <Eigen/Core>

#include <concepts>
#include <utility>

namespace starling::python {

/// A NumPy array of any type and strides, as `_arrays.real_array` gives it.
using any_matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;

template <support::number Scalar>
auto view_as(const any_matrix& array) {
    using strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    return Eigen::Map<const row_matrix<Scalar>, Eigen::Unaligned, strides>(
        static_cast<const Scalar*>(array.data()), static_cast<Eigen::Index>(array.shape(0)),
        static_cast<Eigen::Index>(array.shape(1)), strides(array.stride(0), array.stride(1)));
}

/// Returns `use(view)`, for a view of the array as whichever of the types it holds. It needs no interpreter's lock.
template <support::number Scalar, support::number... Others, class Use>
auto with_view(const any_matrix& array, const Use& use) {
    if (array.dtype() == nb::dtype<Scalar>()) return use(view_as<Scalar>(array));
    if constexpr (sizeof...(Others) > 0) {
        return with_view<Others...>(array, use);
    } else {
        throw nb::type_error("the array's type was not converted");
    }
}

/// A result that is to be an array of NumPy's `intp`. nanobind would give its twin `longlong`, which prints
/// differently.
template <class Matrix>
    requires std::same_as<typename Matrix::Scalar, Eigen::Index>
struct as_intp {
    mutable Matrix indices;
};

template <class Matrix>
as_intp(Matrix) -> as_intp<Matrix>;

} // namespace starling::python

template <class Matrix>
struct nanobind::detail::type_caster<starling::python::as_intp<Matrix>> {
    NB_TYPE_CASTER(starling::python::as_intp<Matrix>, const_name("numpy.ndarray"))

    static handle from_cpp(const Value& given, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
        return cast(std::move(given.indices)).attr("view")("intp").release();
    }
};
