#pragma once

#include <graphml/classifiers/predict.hpp>
#include <graphml/detail/bases/tall_matrix.hpp>
#include <graphml/detail/chunks.hpp>
#include <graphml/detail/classifiers/known_labels.hpp>
#include <starling/detail/linalg/dense.hpp>

#include <algorithm>

namespace starling::graphml::detail {

template <lazy>
result score_extension(const basis_factors& points, const result& learned, const predict_options& options) {
    const run_context run = context_of("graphml::predict", options);
    require(learned.basis_id == points.id && learned.coefficients.rows() == points.mixing.cols() &&
                learned.coefficients.cols() == learned.classes.size(),
            run.call, ": the result is of another basis; extend the one that it came from");
    result out = blank_result(run.call, points.size, learned.classes);
    const panel<float> weights(dense::product(points.mixing, learned.coefficients));
    for_chunks(points.points.size(), run, [&](chunk_queue& chunks) {
        const panel<float> y(chunk_rows, weights.columns());
        for (chunk c; chunks.take(c);) {
            multiply<float>(points.factor->rows(c), weights, y);
            for (Index i = 0; i < c.size; ++i) {
                std::copy_n(y.data(i), y.columns(), &out.scores(points.points[c.first + i], 0));
                label_by_scores(out, points.points[c.first + i]);
            }
        }
    });
    out.converged = true;
    out.coefficients = learned.coefficients;
    out.basis_id = learned.basis_id;
    return out;
}

} // namespace starling::graphml::detail
