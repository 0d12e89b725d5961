#pragma once

#include <knn/detail/dynamic/box_search.hpp>
#include <knn/detail/dynamic/dynamic_searcher.hpp>
#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/checked_points.hpp>
#include <knn/index_queries.hpp>
#include <knn/metrics.hpp>
#include <knn/options.hpp>
#include <starling/matrix.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <memory>
#include <span>
#include <stop_token>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::knn {

/// Whole numbers that a range-based `for` can pass over: a container, a view or an Eigen vector.
template <class Range>
concept id_range =
    requires(Range& range) { requires std::integral<std::remove_cvref_t<decltype(*std::begin(range))>>; };

/// A kd-tree that gains and loses points. Each point has an id, which counts on from 0 and is never used again. Its
/// template arguments are a kd_tree's, and its queries those of index_queries, with ids as their indices. A result for
/// `others` has a row for each of `ids()`.
///
/// Many threads may query it, but not while it is changed. A change that throws has changed nothing. A copy is
/// independent: it shares the points until either is changed.
template <real Scalar, int Dim = Eigen::Dynamic, class Metric = euclidean>
class dynamic_index
    : public index_queries<detail::dynamic_searcher<Scalar, detail::searcher_dimension<Scalar, Dim, Metric>::value,
                                                    detail::compiled_metric<Metric>>> {
    static constexpr int stored_dimension = detail::searcher_dimension<Scalar, Dim, Metric>::value;
    using searcher_type = detail::dynamic_searcher<Scalar, stored_dimension, detail::compiled_metric<Metric>>;

public:
    /// An empty index. If `Dim` is Eigen::Dynamic, the first insertion sets the number of columns.
    dynamic_index() : dynamic_index(index_options{}) {}

    /// The same with options, which hold for every insertion.
    explicit dynamic_index(const index_options& options) : dynamic_index(detail::default_metric<Metric>(), options) {}

    /// The same with a metric, whose type is `Metric`.
    template <policy_argument Given>
        requires(!dense<Given> && !std::same_as<Given, dynamic_index>)
    explicit dynamic_index(const Given& metric, const index_options& options = {})
        : index_queries<searcher_type>(empty(detail::checked_metric<Metric>(metric), options)) {}

    /// Adds each row of `points`, and returns the id of the first. The others follow in order. A column vector of a
    /// fixed size is one point, unless the index has one column. `stop` takes the place of the options' token.
    template <class Derived>
    Eigen::Index insert(const Eigen::DenseBase<Derived>& points, const std::stop_token& stop = {}) {
        constexpr std::string_view call = "knn::dynamic_index::insert";
        if constexpr (Derived::ColsAtCompileTime == 1 && Derived::RowsAtCompileTime > 1) {
            support::require(this->dimension() > 0, call, ": a column of ", points.rows(),
                             " numbers may be one point or ", points.rows(),
                             "; pass its transpose for one, or give the index a fixed dimension");
            if (this->dimension() > 1) return insert(points.transpose(), stop);
        }
        const Eigen::Index first = next_id();
        index_options options = this->searcher().options();
        if (stop.stop_possible()) options.stop = stop;
        const Eigen::Index columns = this->dimension();
        support::require(columns == 0 || points.cols() == columns, call, ": the points have ", points.cols(),
                         " columns, but the index has ", columns, "; each point is a row");
        const auto input = detail::points_input<Scalar, Dim>(call, points, detail::embedding_for<Metric>, options,
                                                             &this->searcher().store().box);
        const detail::checked_points checked(call, input.view(), this->searcher().metric(), options);
        this->own_searcher().insert(checked, input.view().size);
        return first;
    }

    /// Makes a new index again from the `points()`, `ids()` and `next_id()` of another. This one must never have had a
    /// point.
    template <class Derived>
    void restore(const Eigen::DenseBase<Derived>& points, const Eigen::VectorX<Eigen::Index>& ids, Eigen::Index next,
                 const std::stop_token& stop = {}) {
        constexpr std::string_view call = "knn::dynamic_index::restore";
        support::require(next_id() == 0, call, ": the index has had points; use a new one");
        support::require(ids.size() == points.rows(), call, ": there are ", ids.size(), " ids for ", points.rows(),
                         " points");
        support::require_between(call, "next_id", next, 0, 1'000'000'000'000'000'000);
        for (Eigen::Index i = 0; i < ids.size(); ++i) {
            support::require(ids[i] > (i > 0 ? ids[i - 1] : -1) && ids[i] < next, call, ": id ", ids[i],
                             " is out of place; ids rise from 0, and stay below next_id");
        }
        if (points.cols() > 0 || points.rows() > 0) insert(points, stop);
        this->own_searcher().rename({ids.data(), static_cast<std::size_t>(ids.size())}, next);
    }

    /// Removes the points with these ids. One that is unknown, gone or given twice is an argument_error.
    template <id_range Ids>
    void erase(Ids&& ids) { // NOLINT(cppcoreguidelines-missing-std-forward): some views cannot be const
        constexpr std::string_view call = "knn::dynamic_index::erase";
        std::vector<std::uint32_t> rows;
        for (const auto id : ids) rows.push_back(row_of(call, id)); // NOLINT(performance-inefficient-vector-operation)
        if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
        if (const auto twice = std::ranges::adjacent_find(rows); twice != rows.end())
            support::refuse(call, ": id ", this->searcher().store().index_of(*twice),
                            " is given twice; list each once");
        erase_rows(call, rows);
    }

    /// The same for a list in braces.
    void erase(std::initializer_list<Eigen::Index> ids) { erase<decltype(ids)&>(ids); }

    /// The same for one id.
    void erase(std::integral auto id) { erase(std::array{id}); }

    /// Removes the points in the box between two corners, faces included, and returns their ids in rising order.
    template <class Lower, class Upper>
    Eigen::VectorX<Eigen::Index> erase_inside(const Eigen::DenseBase<Lower>& lower,
                                              const Eigen::DenseBase<Upper>& upper) {
        return erase_by_box("knn::dynamic_index::erase_inside", lower, upper, true);
    }

    /// The same for the points that have data and lie outside the box.
    template <class Lower, class Upper>
    Eigen::VectorX<Eigen::Index> erase_outside(const Eigen::DenseBase<Lower>& lower,
                                               const Eigen::DenseBase<Upper>& upper) {
        return erase_by_box("knn::dynamic_index::erase_outside", lower, upper, false);
    }

    /// The id that the next point will get.
    [[nodiscard]] Eigen::Index next_id() const { return this->searcher().ids().next_id(); }

    /// Whether a point with this id has been inserted, and not erased.
    [[nodiscard]] bool contains(Eigen::Index id) const { return this->searcher().ids().row_of(id).has_value(); }

    /// The ids of its points, in rising order.
    [[nodiscard]] Eigen::VectorX<Eigen::Index> ids() const {
        const searcher_type& index = this->searcher();
        Eigen::VectorX<Eigen::Index> live(this->size());
        for (std::size_t row = 0, i = 0; row < index.ids().rows(); ++row) {
            if (index.ids().is_live(row)) live.data()[i++] = index.store().index_of(row);
        }
        return live;
    }

    /// The coordinates of a point, or NaN if it has no data. An id that is unknown or gone is an argument_error.
    [[nodiscard]] Eigen::Matrix<Scalar, 1, Dim> point(Eigen::Index id) const {
        require_coordinates();
        const std::uint32_t row = row_of("knn::dynamic_index::point", id);
        Eigen::Matrix<Scalar, 1, Dim> x;
        x.setConstant(1, this->dimension(), std::numeric_limits<Scalar>::quiet_NaN());
        this->searcher().copy_point(row, x.data());
        return x;
    }

    /// The same for all its points, with a row for each of `ids()`.
    [[nodiscard]] row_matrix<Scalar> points() const {
        require_coordinates();
        const searcher_type& index = this->searcher();
        row_matrix<Scalar> all;
        all.setConstant(this->size(), this->dimension(), std::numeric_limits<Scalar>::quiet_NaN());
        Eigen::Index i = 0;
        for (std::uint32_t row = 0; row < index.ids().rows(); ++row) {
            if (index.ids().is_live(row)) index.copy_point(row, &all(i++, 0));
        }
        return all;
    }

    /// The memory that the points and the tree take.
    [[nodiscard]] std::size_t bytes() const { return this->searcher().bytes(); }

private:
    static std::shared_ptr<const searcher_type> empty(const detail::compiled_metric<Metric>& metric,
                                                      const index_options& options) {
        constexpr std::string_view call = "knn::dynamic_index";
        support::thread_count(call, options.threads);
        if constexpr (stored_dimension == Eigen::Dynamic) return std::make_shared<searcher_type>(0, metric, options);
        const auto dimension = static_cast<std::size_t>(stored_dimension);
        return std::make_shared<searcher_type>(dimension, detail::adapted_metric<Scalar>(call, metric, dimension),
                                               options);
    }

    static void require_coordinates() {
        static_assert(!detail::on_unit_vectors<Metric>, "knn: under great_circle and cosine an index keeps only unit "
                                                        "vectors, so it has no boxes and gives no points back");
    }

    template <std::integral Id>
    [[nodiscard]] std::uint32_t row_of(std::string_view call, Id id) const {
        support::require(std::cmp_greater_equal(id, 0) && std::cmp_less(id, next_id()), call, ": id ", id,
                         " is unknown; the next to be given out is ", next_id());
        const auto row = this->searcher().ids().row_of(static_cast<Eigen::Index>(id));
        if (!row) support::refuse(call, ": id ", id, " has been erased already");
        return *row;
    }

    /// Points that a copy shares get new rows when they become this index's own.
    void erase_rows(std::string_view call, std::vector<std::uint32_t>& rows) {
        if (rows.empty()) return;
        const searcher_type* const before = &this->searcher();
        const auto old_ids = before->store().ids;
        searcher_type& index = this->own_searcher();
        if (&index != before) {
            for (std::uint32_t& row : rows) row = row_of(call, old_ids[row]);
        }
        index.erase(call, rows);
    }

    template <class Lower, class Upper>
    Eigen::VectorX<Eigen::Index> erase_by_box(std::string_view call, const Eigen::DenseBase<Lower>& lower,
                                              const Eigen::DenseBase<Upper>& upper, bool inside) {
        require_coordinates();
        const detail::box_search<Scalar> box(call, lower, upper, this->searcher().store().dimension, inside);
        const searcher_type& index = this->searcher();
        std::vector<std::uint32_t> rows;
        if (index.store().size > 0) box.collect(index.layout(), index.layout().root, rows);
        std::ranges::sort(rows);
        Eigen::VectorX<Eigen::Index> erased(rows.size());
        std::ranges::transform(rows, erased.data(), [&](std::uint32_t row) { return index.store().index_of(row); });
        erase_rows(call, rows);
        return erased;
    }
};

} // namespace starling::knn
