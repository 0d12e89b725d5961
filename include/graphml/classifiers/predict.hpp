#pragma once

#include <graphml/basis.hpp>
#include <graphml/classifiers/result.hpp>
#include <graphml/detail/known_labels.hpp>
#include <graphml/nystrom.hpp>
#include <starling/detail/dense.hpp>

#include <string_view>

namespace starling::graphml {

/// Labels new points by a result that was found on the basis which `points` extends.
[[nodiscard]] inline result predict(const extension& points, const result& learned) {
    using namespace detail;
    constexpr std::string_view call = "graphml::predict";
    const auto data = shared_factors(points);
    require(learned.coefficients.rows() == data->mixing.cols() && learned.coefficients.cols() == learned.classes.size(),
            call, ": the result has coefficients for ", learned.coefficients.rows(),
            " eigenvectors, but the basis has ", data->mixing.cols(), "; use the basis that the result came from");
    result out = blank_result(call, points.size(), learned.classes);
    const panel<float> weights(dense::product(data->mixing, learned.coefficients));
    const panel<float> y(chunk_rows, weights.columns());
    each_chunk_of({0, static_cast<std::size_t>(data->kept.size())}, [&](chunk c) {
        multiply<float>(data->factor.rows(c), weights, y);
        for (Index i = 0; i < c.size; ++i) out.scores.row(data->kept[c.first + i]) = y.view().row(i);
    });
    label_by_scores(out, data->kept);
    out.converged = true;
    out.coefficients = learned.coefficients;
    return out;
}

} // namespace starling::graphml
