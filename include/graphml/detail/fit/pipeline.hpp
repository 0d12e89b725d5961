#pragma once

#include <graphml/detail/classifiers/model_change.hpp>
#include <graphml/detail/fit/column_order.hpp>
#include <graphml/detail/fit/prediction.hpp>
#include <graphml/detail/fit/self_training.hpp>
#include <graphml/detail/fit/training.hpp>
#include <graphml/detail/fit/training_set.hpp>
#include <graphml/fit.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

namespace starling::graphml::detail {

/// Refuses settings that contradict each other.
template <lazy = void>
void check_fit(const point_source& source, const fit_options& options) {
    constexpr std::string_view call = fit_call;
    const fit_choices choices = first_choices(options);
    const bool by_poisson = choices.method == method_kind::poisson;
    const bool on_graph = choices.basis == basis_kind::graph;
    const bool has_labels = static_cast<bool>(source.labels);
    require(source.rows > 0, call, ": there are no points");
    if (!has_labels) require_between(call, "classes", options.classes, 1, max_classes);
    require_setting(!has_labels || options.classes == 0, call, "classes", options.classes,
                    ", but there are labels; leave out one or the other");
    require_setting(!by_poisson || (has_labels && on_graph), call, "method", "poisson",
                    " needs labels, and the graph as its basis");
    const auto require_unset = [&](bool unused, std::string_view setting, std::optional<int> value, const char* why) {
        require_setting(!unused || !value, call, setting, value.value_or(0), why);
    };
    require_unset(on_graph, "landmarks", options.landmarks, ", but the neighbour graph has none");
    require_unset(!on_graph, "neighbors", options.neighbors, " needs the graph as the basis");
    require_unset(!on_graph, "eigenvectors", options.eigenvectors, " needs the graph as the basis");
    require_unset(by_poisson, "eigenvectors", options.eigenvectors, ", but Poisson learning uses none");
    require_patch_size(call, "patch", choices.patch);
    require_setting(choices.patch == 1 || !options.image.empty(), call, "patch", choices.patch,
                    " needs the points' shape; give it as `image`");
    require_between(call, "spatial", options.spatial.value_or(0), 0, max_spatial_range);
    require_setting(options.spatial.value_or(0) == 0 || !options.image.empty(), call, "spatial",
                    options.spatial.value_or(0), " needs the points' shape; give it as `image`");
    require_at_least(call, "suggest", options.suggest, 0);
    check_source(call, source, options);
}

/// Refuses a training set in which no point, or no labelled one, has data.
template <lazy = void>
void require_data(const training_set& set, bool has_labels, const run_context& run) {
    const feature_rows rows(set.x.view, /*unit_length=*/false, run);
    const auto is_labeled = [&](int row) { return set.labels[row] != unlabeled; };
    if (rows.with_data().size() == 0) throw no_data_error(concat(run.call, ": no point has data"), false);
    if (has_labels && std::none_of(rows.with_data().begin(), rows.with_data().end(), is_labeled)) {
        throw no_data_error(
            concat(run.call, ": no point has a label and data; label some, or leave the labels out and give `classes`"),
            true);
    }
}

template <lazy>
fit_result run_fit(const point_source& source, const result_sink& sink, const fit_options& options) {
    check_fit(source, options);
    const run_context run = context_of(fit_call, options);
    const int patch = options.patch.value_or(1);
    Eigen::VectorXd origin = block_reader(source, options, patch, {}, run).table_origin();
    const block_reader reader(source, options, patch, origin, run);
    add_numbers(options.origin.data(), options.origin.size(), origin.data());
    if (origin.isZero(0)) origin.resize(0);

    const bool may_use_place = !options.image.empty() && options.spatial.value_or(1) > 0;
    const training_set set = training_set_of(reader, may_use_place, options.seed, options.progress, run);
    require_data(set, reader.has_labels(), run);
    Eigen::VectorXi labels = set.labels;
    trained_model t = train(set.x.view, origin, reader.has_labels() ? &labels : nullptr, options, run,
                            may_use_place ? training_stage::first : training_stage::only);
    if (may_use_place) add_spatial_step(t, set, labels, options, run);

    fit_result out = std::move(t.found);
    if (options.suggest > 0) {
        out.suggestions = choose_by_model_change(t.x.view, kernel_of(t.choices, options), out, set.labels, labels,
                                                 options.suggest, options.seed, run);
        for (Index& row : out.suggestions) row = set.points.size() > 0 ? set.points[row] : row;
    }
    t.x = {};
    t.model.remoteness = own_remoteness(t.model, set.x.view, run);
    const auto data = std::make_shared<const model_data>(std::move(t.model));
    out.model = model({t.choices, data->columns, data->classes, bytes_of(*data)}, data);

    const result own = std::exchange(static_cast<result&>(out), {});
    const result_sink use = sink ? sink : gather_into(out, run.call, source.rows);
    if (set.points.size() == 0 && data->spatial.range == 0) {
        use(0, own);
    } else {
        label_blocks(*data, data->spatial, reader, use, options.progress, run);
    }
    out.classes = own.classes;
    out.rounds = own.rounds;
    out.converged = own.converged;
    return out;
}

} // namespace starling::graphml::detail
