#pragma once

#include <graphml/basis.hpp>
#include <graphml/classifiers/result.hpp>
#include <graphml/nystrom.hpp>

#include <stop_token>

namespace starling::graphml {

/// The settings of `predict`.
struct predict_options {
    int threads = 0;           ///< 0 is OpenMP's count
    std::stop_token stop = {}; ///< ends the call with a stopped_error
};

namespace detail {

template <lazy = void>
result score_extension(const basis_factors& points, const result& learned, const predict_options& options);

} // namespace detail

/// Labels new points by a result that was found on the basis which `points` extends. A point far from all landmarks
/// gets a label too, with scores near 0.
template <detail::lazy = void>
[[nodiscard]] result predict(const extended_basis& points, const result& learned, const predict_options& options = {}) {
    return detail::score_extension(*factors_in(points), learned, options);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/classifiers/extension_scores.hpp>
#endif
