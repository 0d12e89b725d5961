#pragma once

#include <knn/detail/dynamic/id_table.hpp>
#include <knn/detail/dynamic/mutable_tree.hpp>
#include <knn/detail/dynamic/point_list.hpp>
#include <knn/detail/dynamic/updates.hpp>
#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/tree/tree_searcher.hpp>
#include <knn/options.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::knn::detail {

inline constexpr std::size_t max_dynamic_points = 1'000'000'000;

/// A tree_searcher whose tree gains and loses points. It builds the tree anew when that has run out of room, or has
/// lost two thirds of its rows. A change that throws has changed nothing.
template <real Scalar, int Dim, metric Metric>
class dynamic_searcher : public tree_searcher<Scalar, Dim, Metric> {
    using base = tree_searcher<Scalar, Dim, Metric>;

public:
    /// A dimension of 0 is left to the first insertion.
    dynamic_searcher(std::size_t dimension, const Metric& metric, index_options options)
        : base({}, metric), options_(std::move(options)) {
        tree_layout<Scalar>& view = this->mutable_layout();
        view.store = {.dimension = dimension,
                      .box = bounds(dimension),
                      .skip_missing = options_.skip_missing,
                      .embedded = embedding_of(metric)};
    }

    dynamic_searcher(const dynamic_searcher& other)
        : dynamic_searcher(other.store().dimension, other.metric(), other.options_) {
        const std::stop_token never;
        rebuild(other, other.no_points(), 0, {"knn::dynamic_index", options_.threads, never});
    }

    dynamic_searcher(dynamic_searcher&&) = delete;
    dynamic_searcher& operator=(const dynamic_searcher&) = delete;
    dynamic_searcher& operator=(dynamic_searcher&&) = delete;
    ~dynamic_searcher() = default;

    [[nodiscard]] const index_options& options() const { return options_; }
    [[nodiscard]] const id_table& ids() const { return ids_; }

    [[nodiscard]] std::size_t bytes() const {
        return (tree_ ? tree_->bytes(ids_.rows()) : 0) + ids_.rows() * sizeof(Eigen::Index) + ids_.capacity() / 8;
    }

    /// Writes nothing for a row without data.
    void copy_point(std::uint32_t row, Scalar* to) const {
        if (!tree_ || !tree_->holds(row)) return;
        const point_view<Scalar> slots = this->store().slots();
        const std::size_t slot = tree_->slot_of(row);
        for (std::size_t axis = 0; axis < slots.dimension; ++axis) to[axis] = slots(slot, axis);
    }

    [[nodiscard]] std::span<const double> periods() const {
        return this->store().dimension > 0 ? base::periods() : std::span<const double>();
    }

    /// A fixed tree of the same points, whose rows have no gaps.
    [[nodiscard]] base compacted(const call_context& context) const {
        tree_layout<Scalar> built = tree_with(ids_, no_points(), 0, context);
        describe(built.store, id_table(ids_, 0));
        return {std::move(built), this->metric()};
    }

    /// `rows` is the number of the points with those that have no data.
    void insert(const checked_points<Scalar, Metric>& checked, std::size_t rows) {
        const call_context& context = checked.context();
        const query_batch<Scalar> added{checked.view(), checked.origins()};
        require(ids_.size() + rows <= max_dynamic_points, context.call(), ": there would be ", ids_.size() + rows,
                " points; the limit is ", max_dynamic_points);
        bounds box = this->store().dimension > 0 ? this->store().box : bounds(added.points.dimension);
        for (std::size_t i = 0; i < added.points.size; ++i) {
            for (std::size_t axis = 0; axis < added.points.dimension; ++axis) box.include(axis, added.points(i, axis));
        }
        require_measurable(context.call(), box);
        if (tree_ && 4 * added.points.size <= tree_->size() && ids_.rows() + rows <= ids_.capacity() &&
            add_in_place(*tree_, added, rows, context)) {
            ids_.add(rows);
            this->mutable_layout().store.box = std::move(box);
            return refresh(*tree_);
        }
        Metric adapted = checked.metric();
        rebuild(*this, added, rows, context);
        this->mutable_metric() = std::move(adapted);
    }

    /// As id_table::rename.
    void rename(std::span<const Eigen::Index> ids, Eigen::Index next_id) {
        ids_.rename(ids, next_id);
        describe(this->mutable_layout().store, ids_);
    }

    /// The rows are live, and differ.
    void erase(std::string_view call, std::span<const std::uint32_t> rows) {
        if (!tree_ || rows.empty()) return;
        if (3 * (ids_.size() - rows.size()) + 1024 < ids_.rows()) {
            id_table kept = ids_;
            for (const std::uint32_t row : rows) kept.erase(row);
            const std::stop_token never;
            const call_context context(call, options_.threads, never);
            return install(tree_with(kept, no_points(), mutable_tree<Scalar>::built_bucket_size, context),
                           id_table(kept, 0));
        }
        remove_rows(*tree_, rows);
        for (const std::uint32_t row : rows) ids_.erase(row);
        refresh(*tree_);
    }

private:
    [[nodiscard]] query_batch<Scalar> no_points() const { return {{.dimension = this->store().dimension}}; }

    bool add_in_place(mutable_tree<Scalar>& tree, const query_batch<Scalar>& added, std::size_t count,
                      const call_context& context) {
        const auto first_row = static_cast<std::uint32_t>(ids_.rows());
        for (std::size_t i = 0; i < count; ++i) tree.add_row(first_row + i);
        const auto undo = [&] {
            std::vector<std::uint32_t> rows(count);
            std::iota(rows.begin(), rows.end(), first_row);
            remove_rows<Scalar>(tree, rows);
        };
        try {
            if (insertion<Scalar, Dim>(tree, this->layout(), added, first_row).run(context)) return true;
        } catch (...) {
            undo();
            throw;
        }
        undo();
        return false;
    }

    /// A tree of the points that are live in `ids`, and then of `added`. Each row is its rank among them.
    [[nodiscard]] tree_layout<Scalar> tree_with(const id_table& ids, const query_batch<Scalar>& added, int bucket_size,
                                                const call_context& context) const {
        const point_store<Scalar>& store = this->store();
        const std::size_t dimension = added.points.dimension;
        if (dimension == 0) return {};
        const std::size_t most = std::min(store.size, ids.size()) + added.points.size;
        require_memory(4 * static_cast<double>(most) * static_cast<double>(dimension * sizeof(Scalar) + 8),
                       context.call(), ": ", most, " points");
        std::vector<std::uint32_t> ranks(ids.rows());
        for (std::uint32_t row = 0, rank = 0; row < ranks.size(); ++row)
            ranks[row] = ids.is_live(row) ? rank++ : no_row;
        point_list<Scalar> all(most, dimension);
        const point_view<Scalar> slots = store.slots();
        if (store.size > 0) {
            tree_traversal<Scalar>(this->layout()).for_each_leaf([&](std::size_t first, std::size_t count) {
                for (std::size_t slot = first; slot < first + count; ++slot) {
                    if (const std::uint32_t rank = ranks[store.rows[slot]]; rank != no_row) all.add(slots, slot, rank);
                }
            });
        }
        for (std::size_t i = 0; i < added.points.size; ++i)
            all.add(added.points, i, static_cast<std::uint32_t>(ids.size()) + added.row(i));
        return all.tree(bucket_size, context);
    }

    void rebuild(const dynamic_searcher& from, const query_batch<Scalar>& added, std::size_t rows,
                 const call_context& context) {
        install(from.tree_with(from.ids_, added, mutable_tree<Scalar>::built_bucket_size, context),
                id_table(from.ids_, rows));
    }

    void install(const tree_layout<Scalar>& built, id_table ids) {
        mutable_tree<Scalar> tree(built, ids.rows(), ids.capacity());
        tree_layout<Scalar> view = tree.layout();
        describe(view.store, ids);
        this->mutable_layout() = std::move(view);
        tree_ = std::move(tree);
        ids_ = std::move(ids);
    }

    /// Completes a store whose size is right.
    void describe(point_store<Scalar>& store, const id_table& ids) const {
        store.missing = ids.size() - store.size;
        store.skip_missing = options_.skip_missing;
        store.embedded = embedding_of(this->metric());
        store.ids = ids.ids();
        store.next_id = ids.next_id();
    }

    void refresh(const mutable_tree<Scalar>& tree) {
        point_store<Scalar>& store = this->mutable_layout().store;
        store.size = tree.size();
        describe(store, ids_);
    }

    index_options options_;
    id_table ids_;
    std::optional<mutable_tree<Scalar>> tree_;
};

} // namespace starling::knn::detail
