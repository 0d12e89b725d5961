#pragma once

#include <graphml/column_origin.hpp>
#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/fit/column_statistics.hpp>
#include <graphml/detail/fit/coordinate_choice.hpp>
#include <graphml/detail/fit/model_data.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <graphml/fit.hpp>
#include <graphml/learned_metric.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <utility>

// The steps of `fit` before the basis.
namespace starling::graphml::detail {

/// The caller's features until they must be changed, and then a copy in floats.
struct working_features {
    feature_view view;
    row_matrix<float> owned;

    void replace(row_matrix<float> x) {
        owned.swap(x);
        view = view_of(fit_call, owned);
    }

    /// With NaN in each row that has no data.
    template <lazy = void>
    row_matrix<float>& writable(const run_context& run) {
        if (owned.size() > 0) {
            mark_no_data(owned, run);
        } else {
            replace(marked_copy<float>(view, {0, view.rows}, run));
        }
        return owned;
    }
};

/// Rounds features with more digits to floats, a table's after taking each column_origin. Returns all that has been
/// taken from the columns, by the caller too; empty if that is nothing.
template <lazy = void>
Eigen::VectorXd round_to_floats(working_features& x, const fit_options& options, const run_context& run) {
    const feature_view given = x.view;
    Eigen::VectorXd origin = Eigen::VectorXd::Zero(given.columns);
    if (given.as_double) {
        for (Index j = 0; options.image.empty() && j < given.columns; ++j) {
            feature_view column = given;
            column.data += j * given.column_step * static_cast<Index>(given.number_bytes);
            column.columns = 1;
            origin[j] = column_origin(static_cast<std::size_t>(given.rows), [&](std::size_t row) {
                double value = 0;
                column.convert(column, static_cast<Index>(row), &value);
                return value;
            });
        }
        x.replace(marked_copy<float>(given, {0, given.rows}, run, origin.data()));
    }
    add_numbers(options.origin.data(), options.origin.size(), origin.data());
    if (std::count(origin.data(), origin.data() + origin.size(), 0.0) == origin.size()) return {};
    return origin;
}

/// Chooses the scaling, the kernel and the metric, changes the features accordingly, and tells of mixed units.
template <lazy = void>
preprocessing prepare(working_features& x, const Eigen::VectorXi* labels, const fit_options& options,
                      fit_choices& choices, bool& mixed_units, const run_context& run) {
    preprocessing steps;
    steps.origin = round_to_floats(x, options, run);
    Eigen::VectorXd taken = steps.origin;
    steps.patch = choices.patch;
    if (steps.patch > 1) average_patches(x.writable(run), options.image, steps.patch, run);
    const column_statistics seen = statistics_of(x.view, taken, options.image.empty());
    const coordinate_choice chosen = choose_coordinates(x.view, taken, seen, labels, options, run);
    choices.scaling = chosen.scaling;
    choices.kernel = chosen.kernel;
    mixed_units = seen.mixed_units && labels == nullptr && !options.scaling;
    if (choices.scaling == scaling_kind::standardize) {
        steps.scaling = standard_scaling(x.writable(run), run);
        scale_columns(x.owned, steps.scaling, run);
        taken.resize(0);
    }

    const bool unit_length = choices.kernel != kernel_kind::gaussian;
    if (unit_length && taken.size() > 0) {
        steps.offset.resize(taken.size());
        for (Index j = 0; j < taken.size(); ++j) steps.offset[j] = static_cast<float>(taken[j]);
        add_offset(x.writable(run), steps.offset, run);
    }

    if (labels != nullptr && options.learn_metric && choices.basis == basis_kind::nystrom && !options.width) {
        const learned_metric_options settings{options.seed, run.threads, run.stop};
        metric_map metric = learn_metric(x.view, *labels, unit_length, settings);
        choices.learned_metric = metric.matrix.size() > 0;
        if (choices.learned_metric) {
            apply_metric(metric, x.view, x.owned, settings);
            x.view = view_of(run.call, x.owned);
            steps.metric = std::move(metric);
        }
    }
    return steps;
}

} // namespace starling::graphml::detail
