#pragma once

#include <graphml/basis.hpp>
#include <graphml/classifiers/result.hpp>
#include <graphml/detail/known_labels.hpp>
#include <graphml/nystrom.hpp>
#include <starling/detail/linalg/dense.hpp>
#include <starling/support/threads.hpp>

#include <string_view>

namespace starling::graphml {

struct predict_options {
    int threads = 0; ///< 0 is OpenMP's count
};

/// Labels new points by a result that was found on the basis which `points` extends. A point far from all landmarks
/// gets a label too, with scores near 0.
[[nodiscard]] inline result predict(const extended_basis& points, const result& learned,
                                    const predict_options& options = {}) {
    using namespace detail;
    constexpr std::string_view call = "graphml::predict";
    const auto data = shared_factors(points);
    require(learned.basis_id == id_of(*data) && learned.coefficients.rows() == data->mixing.cols() &&
                learned.coefficients.cols() == learned.classes.size(),
            call, ": the result is of another basis; extend the one that it came from");
    result out = blank_result(call, points.size(), learned.classes);
    const panel<float> weights(dense::product(data->mixing, learned.coefficients));
    for_chunks(data->kept.size(), thread_count(call, options.threads), [&] {
        return [&, y = panel<float>(chunk_rows, weights.columns())](chunk c) {
            multiply<float>(data->factor.rows(c), weights, y);
            for (Index i = 0; i < c.size; ++i) out.scores.row(data->kept[c.first + i]) = y.view().row(i);
        };
    });
    label_by_scores(out, data->kept);
    out.converged = true;
    out.coefficients = learned.coefficients;
    out.basis_id = learned.basis_id;
    return out;
}

} // namespace starling::graphml
