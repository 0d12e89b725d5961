#pragma once

#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/fit/column_statistics.hpp>
#include <graphml/detail/fit/coordinate_choice.hpp>
#include <graphml/detail/fit/model_data.hpp>
#include <graphml/detail/fit/working_features.hpp>
#include <graphml/fit.hpp>
#include <graphml/learned_metric.hpp>

#include <Eigen/Core>

#include <utility>

// The steps of `fit` between reading and the basis.
namespace starling::graphml::detail {

/// Chooses the scaling, the kernel and the metric, and changes the features accordingly.
/// `origin` has been taken from the features, or is empty.
template <lazy = void>
preprocessing prepare(working_features& x, const Eigen::VectorXd& origin, const Eigen::VectorXi* labels,
                      const fit_options& options, metric_use use, fit_choices& choices, const column_statistics& seen,
                      const run_context& run) {
    preprocessing steps{.origin = origin, .patch = choices.patch};
    const coordinate_choice chosen = choose_coordinates(x.view, origin, seen, labels, options, run);
    choices.scaling = chosen.scaling;
    choices.kernel = chosen.kernel;
    const bool unit_length = choices.kernel != kernel_kind::gaussian;
    if (choices.scaling == scaling_kind::standardize) {
        steps.scaling = standard_scaling(x.writable(run), run);
        scale_columns(x.owned, steps.scaling, run);
    } else if (unit_length && origin.size() > 0) {
        steps.offset = origin.cast<float>();
        add_offset(x.writable(run), steps.offset, run);
    }

    if (labels != nullptr && options.learn_metric && choices.basis == basis_kind::nystrom && !options.width) {
        metric_map metric = learn_metric(x.view, *labels, unit_length, {options.seed, run.threads, run.stop}, use);
        choices.learned_metric = metric.matrix.size() > 0;
        if (choices.learned_metric) {
            x.map(metric, run);
            steps.metric = std::move(metric);
        }
    }
    return steps;
}

} // namespace starling::graphml::detail
