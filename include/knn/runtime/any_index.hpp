#pragma once

#include <knn/detail/runtime/make_searcher.hpp>
#include <knn/detail/runtime/widened.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <knn/query_arguments.hpp>
#include <knn/runtime/index_settings.hpp>
#include <knn/runtime/kinds.hpp>
#include <knn/runtime/saved_tree.hpp>
#include <knn/runtime/typed_index.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/mapped_file.hpp>

#include <Eigen/Core>

#include <concepts>
#include <filesystem>
#include <span>
#include <utility>
#include <variant>
#include <vector>

namespace starling::knn {

/// An index whose kind, metric, splits and number type are values. Its answers are those of the kd_tree or brute_force
/// that the settings describe, with distances widened to double; `as` and `visit` give them in its own number type.
/// It never changes, so many threads may query it, and copies share its points.
class any_index {
public:
    /// Calls `use` with the typed_index<float> or typed_index<double> that this holds, and returns what that returns.
    template <class Use>
    decltype(auto) visit(const Use& use) const { // NOLINT(modernize-use-nodiscard)
        return std::visit(use, typed_);
    }

    /// Each row of `points` is a point.
    template <class Derived>
    explicit any_index(const Eigen::DenseBase<Derived>& points, const index_settings& settings = {})
        : any_index(build(points, settings), settings) {}

    /// Maps a saved tree into memory, after checking all of it. The file must not be changed in place meanwhile. It is
    /// searched in the number type and by the metric that it records; a metric of a user's own is an argument_error.
    template <detail::lazy = void>
    [[nodiscard]] static any_index open(const std::filesystem::path& path) {
        return open(support::mapped_file(path));
    }

    /// The same with any metric, whichever the tree was saved with.
    template <detail::lazy = void>
    [[nodiscard]] static any_index open(const std::filesystem::path& path, const metric_settings& metric) {
        return open(support::mapped_file(path), metric);
    }

    /// The same for a file that is in memory already, with the metric that it records.
    template <detail::lazy = void>
    [[nodiscard]] static any_index open(const support::mapped_file& file) {
        const saved_tree_info info = describe_saved_tree(file);
        if (info.metric) return open(file, *info.metric);
        support::refuse(file.name(), ": the tree was saved with the metric '", info.metric_name,
                        "', which an any_index does not have; pass a metric to open");
    }

    /// The same for a file that is in memory already, with any metric.
    template <detail::lazy = void>
    [[nodiscard]] static any_index open(const support::mapped_file& file, const metric_settings& metric) {
        const saved_tree_info info = describe_saved_tree(file);
        const index_settings settings{
            .metric = metric, .bucket_size = info.bucket_size, .skip_missing = info.skip_missing};
        if (info.scalar == scalar_kind::float32)
            return {typed_index(detail::open_searcher<float>(file, metric)), settings};
        return {typed_index(detail::open_searcher<double>(file, metric)), settings};
    }

    /// Writes a tree file whole or not at all, as kd_tree::save does. A scan first builds a tree of its points.
    template <detail::lazy = void>
    void save(const std::filesystem::path& path) const {
        visit([&](const auto& index) { detail::save_searcher(index.searcher(), settings_, path); });
    }

    /// What it was made with, where `kind` and `scalar` say what `automatic` chose, and `stop` is empty. A file does
    /// not record its splits, so those of an opened tree are the defaults.
    [[nodiscard]] const index_settings& settings() const { return settings_; }

    /// The index in its own number type. Throws an argument_error if that is not Scalar.
    template <real Scalar>
    [[nodiscard]] typed_index<Scalar> as() const {
        support::require(std::holds_alternative<typed_index<Scalar>>(typed_), "knn::any_index::as: the index holds ",
                         name_of(settings_.scalar), "; ask for that type");
        return std::get<typed_index<Scalar>>(typed_);
    }

    /// As index_queries::size.
    [[nodiscard]] Eigen::Index size() const {
        return visit([](const auto& index) { return index.size(); });
    }

    /// As index_queries::missing.
    [[nodiscard]] Eigen::Index missing() const {
        return visit([](const auto& index) { return index.missing(); });
    }

    /// As index_queries::dimension.
    [[nodiscard]] Eigen::Index dimension() const {
        return visit([](const auto& index) { return index.dimension(); });
    }

    /// The points as they are stored, with NaN in the rows that have no data. Under great_circle and cosine it is an
    /// argument_error, since only unit vectors are kept.
    template <detail::lazy = void>
    [[nodiscard]] row_matrix<double> points() const {
        return visit([](const auto& index) { return detail::widened_points(index.searcher().store()); });
    }

    /// As index_queries::nearest.
    template <query_rows Queries>
    [[nodiscard]] neighbors<double> nearest(const Queries& queries, Eigen::Index k,
                                            const query_options& options = {}) const {
        return visit([&](const auto& index) { return detail::widened(index.nearest(queries, k, options)); });
    }

    /// k is a whole number. For a radius, call `within`.
    template <query_rows Queries>
    void nearest(const Queries&, std::floating_point auto, const query_options& = {}) const = delete;

    /// As index_queries::nearest_others.
    template <detail::lazy = void>
    [[nodiscard]] neighbors<double> nearest_others(Eigen::Index k, const query_options& options = {}) const {
        return nearest(others, k, options);
    }

    /// As index_queries::nearest_to.
    template <class Derived>
    void nearest_to(const Eigen::DenseBase<Derived>& point, std::span<neighbor<double>> found) const {
        visit([&]<real Scalar>(const typed_index<Scalar>& index) {
            detail::fill_widened<Scalar>(found, [&](std::span<neighbor<Scalar>> own) { index.nearest_to(point, own); });
        });
    }

    /// As index_queries::nearest_to with a radius.
    template <class Derived>
    // NOLINTNEXTLINE(modernize-use-nodiscard): `found` tells it too
    Eigen::Index nearest_to(const Eigen::DenseBase<Derived>& point, std::span<neighbor<double>> found,
                            double radius) const {
        Eigen::Index size = 0;
        visit([&]<real Scalar>(const typed_index<Scalar>& index) {
            detail::fill_widened<Scalar>(
                found, [&](std::span<neighbor<Scalar>> own) { size = index.nearest_to(point, own, radius); });
        });
        return size;
    }

    /// As index_queries::within.
    template <query_rows Queries>
    [[nodiscard]] neighbor_lists<double> within(const Queries& queries, const radii& radius,
                                                const query_options& options = {}) const {
        return visit([&](const auto& index) { return detail::widened(index.within(queries, radius, options)); });
    }

    /// As index_queries::within for one point.
    template <class Derived>
    void within(const Eigen::DenseBase<Derived>& point, double radius, std::vector<neighbor<double>>& found) const {
        visit([&]<real Scalar>(const typed_index<Scalar>& index) {
            std::vector<neighbor<Scalar>> own;
            index.within(point, radius, own);
            detail::widen<Scalar>(own, found);
        });
    }

    /// As index_queries::nearest_within.
    template <query_rows Queries>
    [[nodiscard]] neighbor_lists<double> nearest_within(const Queries& queries, Eigen::Index k, const radii& radius,
                                                        const query_options& options = {}) const {
        return visit(
            [&](const auto& index) { return detail::widened(index.nearest_within(queries, k, radius, options)); });
    }

    /// k comes before the radius.
    template <query_rows Queries>
    void nearest_within(const Queries&, std::floating_point auto, const radii&,
                        const query_options& = {}) const = delete;

    /// As index_queries::for_each_within.
    template <query_rows Queries, std::invocable<Eigen::Index, std::span<const neighbor<double>>> Visit>
    void for_each_within(const Queries& queries, const radii& radius,
                         Visit&& each, // NOLINT(cppcoreguidelines-missing-std-forward): it is called many times
                         const query_options& options = {}) const {
        std::vector<neighbor<double>> wide;
        visit([&]<real Scalar>(const typed_index<Scalar>& index) {
            const auto forward = [&](Eigen::Index query, std::span<const neighbor<Scalar>> own) {
                detail::widen(own, wide);
                each(query, std::span<const neighbor<double>>(wide));
            };
            index.for_each_within(queries, radius, forward, options);
        });
    }

    /// As index_queries::count_within.
    template <query_rows Queries>
    [[nodiscard]] Eigen::VectorX<Eigen::Index> count_within(const Queries& queries, const radii& radius,
                                                            const query_options& options = {}) const {
        return visit([&](const auto& index) { return index.count_within(queries, radius, options); });
    }

    /// As index_queries::count_pairs.
    template <query_rows Queries>
    [[nodiscard]] Eigen::VectorX<Eigen::Index> count_pairs(const Queries& queries, const radii& limits,
                                                           const query_options& options = {}) const {
        return visit([&](const auto& index) { return index.count_pairs(queries, limits, options); });
    }

    /// As index_queries::pairs_within.
    template <detail::lazy = void>
    [[nodiscard]] neighbor_pairs<double> pairs_within(double radius, const query_options& options = {}) const {
        return visit([&](const auto& index) { return detail::widened(index.pairs_within(radius, options)); });
    }

    /// As index_queries::friends_of_friends.
    template <detail::lazy = void>
    [[nodiscard]] point_groups friends_of_friends(double radius, const query_options& options = {}) const {
        return visit([&](const auto& index) { return index.friends_of_friends(radius, options); });
    }

private:
    using either_type = std::variant<typed_index<float>, typed_index<double>>;

    any_index(either_type typed, index_settings settings) : typed_(std::move(typed)), settings_(std::move(settings)) {
        const bool is_tree = visit([](const auto& index) { return index.searcher().tree() != nullptr; });
        settings_.kind = is_tree ? index_kind::tree : index_kind::scan;
        settings_.scalar = typed_.index() == 0 ? scalar_kind::float32 : scalar_kind::float64;
        settings_.stop = {};
    }

    template <class Derived>
    static either_type build(const Eigen::DenseBase<Derived>& points, const index_settings& settings) {
        const auto build_in = [&]<real Scalar>(Scalar /*example*/) -> either_type {
            const auto input = detail::points_input<Scalar, Eigen::Dynamic>(
                detail::any_index_call, points, detail::embedding_in(settings.metric), settings);
            return typed_index<Scalar>(detail::build_searcher(input.view(), settings));
        };
        return detail::stores_floats<scalar_for<Derived>>(settings) ? build_in(float{}) : build_in(double{});
    }

    either_type typed_;
    index_settings settings_;
};

} // namespace starling::knn
