#pragma once

#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/learned_metric.hpp>
#include <starling/matrix.hpp>

#include <utility>

namespace starling::graphml::detail {

/// The caller's features until they must be changed, and then a copy in floats.
struct working_features {
    feature_view view;
    row_matrix<float> owned = {};

    void replace(row_matrix<float> x) {
        owned.swap(x);
        view = view_of("graphml", owned);
    }

    /// With NaN in each row that has no data.
    template <lazy = void>
    row_matrix<float>& writable(const run_context& run) {
        if (owned.size() == 0) replace(marked_copy<float>(view, {0, view.rows}, run));
        return owned;
    }

    template <lazy = void>
    void map(const metric_map& metric, const run_context& run) {
        apply_metric(metric, view, owned, {.threads = run.threads, .stop = run.stop});
        view = view_of(run.call, owned);
    }
};

} // namespace starling::graphml::detail
