#pragma once

#include <graphml/detail/bases/landmark_weights.hpp>
#include <graphml/detail/classifiers/fidelity_term.hpp>
#include <graphml/detail/classifiers/known_labels.hpp>
#include <graphml/detail/fit/model_data.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <knn/auto_index.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>

// Each scorer labels a block of prepared points, and counts those that are far from all that it was fitted to.
namespace starling::graphml::detail {

/// The Nystrom extension of the last round's scores.
template <lazy = void>
void score_by_landmarks(const landmark_scores& model, const feature_view& block, result& out, const run_context& run) {
    const centre_distances landmarks(model.landmarks);
    const panel<float> weights(model.weights);
    const fidelity_term fidelity(model.means);
    const feature_rows rows(block, model.coordinates.unit_length, run);
    const row_list& points = rows.with_data();
    const Index classes = out.classes.size();
    std::atomic<Index> outliers = 0;
    for_chunks(points.size(), run, [&](chunk_queue& chunks) {
        const panel<float> x(chunk_rows, rows.dimension());
        const panel<float> k(chunk_rows, weights.rows());
        const panel<float> product(chunk_rows, classes + 1);
        const panel<float> y(chunk_rows, classes);
        const panel<float> scratch(chunk_rows, classes);
        for (chunk c; chunks.take(c);) {
            rows.read(points, c, model.coordinates, x);
            gaussian_weights(landmarks, x, c.size, k);
            multiply<float>(k.top(c.size), weights, product);
            for (Index i = 0; i < c.size; ++i) {
                const float sum = k.row(i).sum();
                const float root = inverse_root_degree(product.data(i)[classes], sum);
                for (Index j = 0; j < classes; ++j) y.data(i)[j] = product.data(i)[j] * root;
                if (sum < 1e-4F) ++outliers;
            }
            if (model.means.centres.size() > 0) {
                rows.read(points, c, model.means.coordinates, x);
                fidelity.subtract(x.top(c.size), y, scratch);
            }
            for (Index i = 0; i < c.size; ++i) {
                std::copy_n(y.data(i), classes, &out.scores(points[c.first + i], 0));
                label_by_scores(out, points[c.first + i]);
            }
        }
    });
    out.outliers = outliers;
}

/// The harmonic extension u(x) = sum w(x, z) u(z) / sum w(x, z) to query i, over those of its neighbours z that have a
/// class. If none has, the scores are all equal, and the answer is false. They must start as zeros.
inline bool average_neighbors(const neighbor_scores& model, const knn::neighbors<float>& found, Index i,
                              float* scores) {
    const Index classes = model.scores.cols();
    const Index count = found.indices.cols();
    float sum = 0;
    for (Index n = 0; n < count; ++n) {
        const Index z = found.indices(i, n);
        if (model.labels[z] == unlabeled) continue;
        const auto w = static_cast<float>(model.weights(found.distances(i, count - 1), z, found.distances(i, n)));
        for (Index k = 0; k < classes; ++k) scores[k] += w * model.scores(z, k);
        sum += w;
    }
    for (Index k = 0; k < classes; ++k) scores[k] = sum > 0 ? scores[k] / sum : 1 / static_cast<float>(classes);
    return sum > 0;
}

/// `index` holds the model's points.
template <lazy = void>
void score_by_neighbors(const neighbor_scores& model, const knn::auto_index<float>& index, const feature_view& block,
                        result& out, const run_context& run) {
    const neighbor_weights& weight = model.weights;
    const feature_rows rows(block, weight.coordinates.unit_length, run);
    const row_list& points = rows.with_data();
    const auto found = index.nearest(rows.gather(points, weight.coordinates, run), std::max<Index>(weight.neighbors, 1),
                                     {.threads = run.threads, .stop = run.stop});
    for_rows(points.size(), run, [&](Index i) {
        if (average_neighbors(model, found, i, &out.scores(points[i], 0))) label_by_scores(out, points[i]);
    });
    if (weight.neighbors > 0) out.outliers = (found.distances.col(0).array() > 3 * weight.radii.maxCoeff()).count();
}

} // namespace starling::graphml::detail
