#pragma once

#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/runtime/any_searcher.hpp>
#include <knn/detail/runtime/auto_searcher.hpp>
#include <knn/detail/scan/scan_searcher.hpp>
#include <knn/detail/tree/file.hpp>
#include <knn/detail/tree/tree_searcher.hpp>
#include <knn/metrics.hpp>
#include <knn/runtime/index_settings.hpp>
#include <knn/runtime/kinds.hpp>
#include <knn/splits.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/mapped_file.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Turns the values of index_settings into types. This is the costly part of any_index, which src/knn.cpp compiles.
namespace starling::knn::detail {

inline constexpr std::string_view any_index_call = "knn::any_index";

template <real Scalar>
using any_searcher_ptr = std::shared_ptr<const any_searcher<Scalar>>;

template <searcher Searcher>
any_searcher_ptr<typename Searcher::scalar> erased(Searcher held) {
    using base = any_searcher<typename Searcher::scalar>;
    return any_searcher_ptr<typename Searcher::scalar>(
        static_cast<base*>(new erased_searcher<Searcher>(std::move(held))));
}

inline embedding embedding_in(const metric_settings& settings) {
    if (settings.kind == metric_kind::great_circle) return embedding_for<great_circle>;
    return settings.kind == metric_kind::cosine ? embedding_for<cosine> : embedding::none;
}

/// Whether the settings ask for an index of floats, where the points alone would give one of `Deduced`.
template <real Deduced>
bool stores_floats(const index_settings& settings) {
    const bool is_arc = settings.metric.kind == metric_kind::great_circle;
    if (settings.scalar == scalar_kind::automatic) return std::same_as<Deduced, float> && !is_arc;
    require_setting(settings.scalar == scalar_kind::float64 || !is_arc, any_index_call, "scalar",
                    name_of(settings.scalar),
                    " would lose 0.4 m on the Earth with great_circle; use float64 or automatic");
    return settings.scalar == scalar_kind::float32;
}

inline great_circle great_circle_with(const std::vector<double>& parameters) {
    require(parameters.size() <= 1, any_index_call, ": great_circle has ", parameters.size(),
            " parameters; give the sphere's radius, or none for distances in degrees");
    return parameters.empty() ? great_circle{} : great_circle{parameters[0]};
}

inline minkowski minkowski_with(const std::vector<double>& parameters) {
    require(!parameters.empty(), any_index_call,
            ": minkowski has no parameters; give p, and then the sizes of any box");
    if (parameters.size() == 1) return minkowski(parameters[0]);
    return minkowski(parameters[0], periodic_box(std::vector(parameters.begin() + 1, parameters.end())));
}

/// Returns `use(metric)` for the metric that the settings describe.
template <class Use>
auto with_metric(const metric_settings& settings, const Use& use) {
    const bool has_parameters = settings.kind == metric_kind::periodic_box ||
                                settings.kind == metric_kind::great_circle || settings.kind == metric_kind::minkowski;
    require_setting(has_parameters || settings.parameters.empty(), any_index_call, "metric", name_of(settings.kind),
                    " has no parameters; give none");
    switch (settings.kind) {
    case metric_kind::euclidean: break;
    case metric_kind::manhattan: return use(manhattan{});
    case metric_kind::chebyshev: return use(chebyshev{});
    case metric_kind::periodic_box: return use(periodic_box(settings.parameters));
    case metric_kind::great_circle: return use(chord_metric(great_circle_with(settings.parameters)));
    case metric_kind::cosine: return use(chord_metric(cosine{}));
    case metric_kind::minkowski: return use(minkowski_with(settings.parameters));
    }
    return use(euclidean{});
}

/// The split policies that the settings name.
template <real Scalar>
auto splits_of(const index_settings& settings) {
    const auto axis = [kind = settings.split_axis](const cell<Scalar>& c) {
        return kind == split_axis_kind::largest_variance ? largest_variance{}(c) : largest_range{}(c);
    };
    const auto value = [kind = settings.split_value](const cell<Scalar>& c, Eigen::Index along) {
        switch (kind) {
        case split_value_kind::sampled_median: break;
        case split_value_kind::cell_midpoint: return cell_midpoint{}(c, along);
        case split_value_kind::cell_mean: return cell_mean{}(c, along);
        }
        return sampled_median{}(c, along);
    };
    return checked_splits<Scalar>(axis, value);
}

/// Euclidean clouds in three dimensions are common enough for code of their own, which is up to a fifth quicker.
template <real Scalar, metric Metric>
any_searcher_ptr<Scalar> erased_tree(tree_layout<Scalar> tree, const Metric& metric) {
    if constexpr (std::same_as<Metric, euclidean>) {
        if (tree.store.dimension == 3) return erased(tree_searcher<Scalar, 3, Metric>(std::move(tree), metric));
    }
    return erased(tree_searcher<Scalar, Eigen::Dynamic, Metric>(std::move(tree), metric));
}

template <real Scalar>
any_searcher_ptr<Scalar> build_searcher(const point_view<Scalar>& points, const index_settings& settings) {
    require_bucket_size(any_index_call, settings.bucket_size);
    return with_metric(settings.metric, [&]<metric Metric>(const Metric& metric) {
        const checked_points<Scalar, Metric> checked(any_index_call, points, metric, settings);
        if (settings.kind != index_kind::scan) {
            const tree_searcher<Scalar, Eigen::Dynamic, Metric> tree(checked, settings.bucket_size,
                                                                     splits_of<Scalar>(settings));
            if (settings.kind == index_kind::tree || is_quicker_than_scan(tree, checked))
                return erased_tree(tree.layout(), tree.metric());
        }
        return erased(scan_searcher<Scalar, Eigen::Dynamic, Metric>(checked));
    });
}

template <real Scalar>
any_searcher_ptr<Scalar> open_searcher(const mapped_file& file, const metric_settings& settings) {
    const tree_layout<Scalar> tree = open_tree<Scalar>(file);
    return with_metric(settings, [&]<metric Metric>(const Metric& metric) {
        return erased_tree(tree, metric_for_saved_tree(file, tree, metric));
    });
}

/// A tree of a scan's points, which keep their rows.
template <real Scalar>
tree_layout<Scalar> tree_of_scan(const point_store<Scalar>& store, const index_settings& settings) {
    point_view<Scalar> points = store.slots();
    points.size = store.size;
    const std::stop_token never;
    const call_context context(any_index_call, settings.threads, never);
    tree_layout<Scalar> tree = build_tree<Scalar>(points, settings.bucket_size, splits_of<Scalar>(settings), context);
    renumber_rows(tree.store, store.rows.data());
    tree.store.missing = store.missing;
    tree.store.skip_missing = store.skip_missing;
    tree.store.embedded = store.embedded;
    return tree;
}

template <real Scalar>
void save_searcher(const any_searcher<Scalar>& index, const index_settings& settings,
                   const std::filesystem::path& path) {
    metric_record metric{std::string(name_of(settings.metric.kind)), settings.metric.parameters};
    if (!index.periods().empty()) { // one for each axis, as they were rounded
        metric.parameters.resize(settings.metric.kind == metric_kind::minkowski ? 1 : 0);
        metric.parameters.insert(metric.parameters.end(), index.periods().begin(), index.periods().end());
    }
    save_tree(index.tree() != nullptr ? *index.tree() : tree_of_scan(index.store(), settings), metric, path);
}

#ifdef STARLING_COMPILED
extern template any_searcher_ptr<float> build_searcher(const point_view<float>&, const index_settings&);
extern template any_searcher_ptr<double> build_searcher(const point_view<double>&, const index_settings&);
extern template any_searcher_ptr<float> open_searcher(const mapped_file&, const metric_settings&);
extern template any_searcher_ptr<double> open_searcher(const mapped_file&, const metric_settings&);
extern template void save_searcher(const any_searcher<float>&, const index_settings&, const std::filesystem::path&);
extern template void save_searcher(const any_searcher<double>&, const index_settings&, const std::filesystem::path&);
#endif

} // namespace starling::knn::detail
