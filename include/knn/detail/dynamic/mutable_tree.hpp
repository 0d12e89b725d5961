#pragma once

#include <knn/detail/query/point_store.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/traversal.hpp>
#include <starling/support/memory.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace starling::knn::detail {

/// A tree_layout that changes in place. Leaves have spare slots, and new leaves and nodes are taken from the ends of
/// arrays that never grow: once those are full, its owner makes a new one. No change allocates or throws. Boxes never
/// shrink.
///
/// A leaf whose box is one point has its rows in order, and only such a leaf grows beyond `bucket_size`.
template <real Scalar>
class mutable_tree {
public:
    static constexpr int built_bucket_size = 128; ///< leaves are made this small, so that they can grow

    /// Takes the points of `built`, with room for as many again, and a little more for a small tree. It has some of
    /// `rows` rows, which may grow to `most_rows`.
    mutable_tree(const tree_layout<Scalar>& built, std::size_t rows, std::size_t most_rows)
        : dimension_(built.store.dimension), store_(std::min(2 * slots_for(built) + 4096, most_slots), dimension_),
          nodes_(2 * built.nodes.size() + 16), boxes_(nodes_.size() * 2 * dimension_ * lanes), sizes_(nodes_.size()),
          spare_(nodes_.size()), leaf_of_row_(most_rows) {
        require(slots_for(built) <= most_slots, "knn::dynamic_index: ", built.store.size, " points are too many");
        std::fill_n(leaf_of_row_.data(), rows, no_leaf);
        add_node();
        for (std::uint32_t lane = 0; built.store.size > 0 && lane < built.nodes[built.root].children; ++lane)
            copy_child(built, {built.root, lane}, {root, nodes_[root].children++});
        sizes_[root] = static_cast<std::uint32_t>(built.store.size);
    }

    static constexpr std::uint32_t root = 0;

    /// A view for searches, which follows every change but that of its store's size and box.
    [[nodiscard]] tree_layout<Scalar> layout() const {
        tree_layout<Scalar> view{{size(), dimension_, store_.coordinates.frozen(), store_.rows.frozen()},
                                 bucket_size,
                                 nodes_.frozen(),
                                 boxes_.frozen(),
                                 sizes_.frozen(),
                                 root};
        view.measure_box();
        return view;
    }

    [[nodiscard]] std::size_t size() const { return sizes_[root]; }

    /// Of the parts of its arrays that have been used.
    [[nodiscard]] std::size_t bytes(std::size_t rows) const {
        const std::size_t per_node = sizeof(node) + sizeof(node_spare) + 4 + 2 * dimension_ * lanes * sizeof(Scalar);
        return used_slots_ * (dimension_ * sizeof(Scalar) + 4) + used_nodes_ * per_node + rows * 4;
    }

    [[nodiscard]] bool holds(std::size_t row) const { return leaf_of_row_[row] != no_leaf; }
    void add_row(std::size_t row) { leaf_of_row_[row] = no_leaf; }

    [[nodiscard]] child_ref leaf_of(std::size_t row) const {
        return {leaf_of_row_[row] / std::uint32_t{lanes}, leaf_of_row_[row] % std::uint32_t{lanes}};
    }

    [[nodiscard]] std::size_t slot_of(std::uint32_t row) const {
        const child_ref leaf = leaf_of(row);
        const auto rows = store_.rows.span().subspan(first(leaf), count(leaf));
        const auto found = is_one_point(leaf) ? std::ranges::lower_bound(rows, row) : std::ranges::find(rows, row);
        return first(leaf) + static_cast<std::size_t>(found - rows.begin());
    }

    void prefetch_rows(child_ref leaf) const {
        prefetch(&store_.rows[first(leaf)], std::min<std::size_t>(count(leaf), 128));
    }

    void prefetch_end(child_ref leaf) const {
        const std::size_t slot = first(leaf) + count(leaf) - 1;
        prefetch<true>(&store_.coordinates[slot / lanes * lanes * dimension_],
                       std::min<std::size_t>(dimension_, 8) * lanes);
        prefetch<true>(&store_.rows[slot], 1);
    }

    /// Whether a leaf is too large for any but copies of its point, and this is another.
    [[nodiscard]] bool is_closed_to(child_ref leaf, const Scalar* point) const {
        if (count(leaf) < bucket_size) return false;
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            if (lower(leaf, axis) != point[axis] || upper(leaf, axis) != point[axis]) return true;
        }
        return false;
    }

    /// Adds a point to a leaf, if it has room. The row is above all others.
    bool append(child_ref leaf, const Scalar* point, std::uint32_t row) {
        if (count(leaf) == spare_[leaf.node].capacity[leaf.lane] || is_closed_to(leaf, point)) return false;
        const std::size_t slot = first(leaf) + nodes_[leaf.node].count[leaf.lane]++;
        for (std::size_t axis = 0; axis < dimension_; ++axis) coordinate(slot, axis) = point[axis];
        store_.rows[slot] = row;
        leaf_of_row_[row] = number_of(leaf);
        grow_from(leaf, point, point, 1);
        return true;
    }

    /// Counts one insertion against each node above a leaf.
    void count_insertion(child_ref leaf) {
        for (std::uint32_t n = leaf.node; n != root; n = nodes_[n].parent) --spare_[n].insertions_left;
    }

    /// The highest node above a leaf that has had twice as many insertions as it was built with, or else the leaf.
    [[nodiscard]] child_ref scapegoat(child_ref leaf) const {
        child_ref highest = leaf;
        for (std::uint32_t n = leaf.node; n != root; n = nodes_[n].parent) {
            if (spare_[n].insertions_left < 0) highest = above(n);
        }
        return highest;
    }

    /// Puts a tree in the place of a child, whose points it has along with `added` new ones. False if there is no room.
    bool replace(child_ref child, const tree_layout<Scalar>& built, std::size_t added) {
        if (!has_room_for(built)) return false;
        const std::uint32_t children = built.nodes[built.root].children;
        if (nodes_[child.node].children + children <=
            lanes + 1) { // its root's children fit beside the child's siblings
            for (std::uint32_t lane = 0; lane < children; ++lane)
                copy_child(built, {built.root, lane},
                           lane == 0 ? child : child_ref{child.node, nodes_[child.node].children++});
            sizes_[child.node] += static_cast<std::uint32_t>(added);
            if (child.node != root)
                grow_from(above(child.node), built.store.box.lower.data(), built.store.box.upper.data(), added);
        } else {
            copy_node(built, built.root, child);
            grow_from(child, built.store.box.lower.data(), built.store.box.upper.data(), added);
        }
        return true;
    }

    /// Makes a tree of new points a further child of a node, which has a free lane. False if there is no room.
    bool add_child(std::uint32_t parent, const tree_layout<Scalar>& built) {
        if (!has_room_for(built)) return false;
        const child_ref child{parent, nodes_[parent].children++};
        for (std::size_t axis = 0; axis < dimension_; ++axis)
            upper(child, axis) = -(lower(child, axis) = infinity<Scalar>);
        return replace(child, built, built.store.size);
    }

    /// Removes some rising rows that lie in one leaf.
    void remove(std::span<const std::uint32_t> rows) {
        const child_ref leaf = leaf_of(rows[0]);
        const std::size_t left = count(leaf) - rows.size();
        if (is_one_point(leaf)) {
            remove_copies(leaf, rows);
        } else {
            for (std::size_t last = first(leaf) + count(leaf); const std::uint32_t row : rows) {
                const std::size_t slot = slot_of(row);
                --last;
                for (std::size_t axis = 0; axis < dimension_; ++axis) coordinate(slot, axis) = coordinate(last, axis);
                store_.rows[slot] = store_.rows[last];
            }
        }
        for (const std::uint32_t row : rows) leaf_of_row_[row] = no_leaf;
        nodes_[leaf.node].count[leaf.lane] = static_cast<std::uint32_t>(left);
        for (std::uint32_t n = leaf.node;; n = nodes_[n].parent) {
            sizes_[n] -= static_cast<std::uint32_t>(rows.size());
            if (n == root) break;
        }
        if (left == 0) remove_child(leaf);
    }

private:
    static constexpr std::size_t bucket_size = 176;
    static constexpr std::size_t most_slots = 0xffff'fff0;
    static constexpr std::uint32_t no_leaf = 0xffff'ffff;

    struct node_spare {
        std::array<std::uint32_t, lanes> capacity; ///< of each child that is a leaf
        std::int64_t insertions_left;
    };

    /// The 24 spare slots outlast most of what a leaf gains by chance while a window turns over once.
    static std::size_t capacity_for(std::size_t count) {
        return count > bucket_size ? round_up(count + count / 4, lanes)
                                   : std::min(round_up(count + 24, lanes), bucket_size);
    }

    static std::size_t slots_for(const tree_layout<Scalar>& built) {
        std::size_t slots = 0;
        for (const node& n : built.nodes.span()) {
            for (std::size_t lane = 0; lane < n.children; ++lane)
                slots += n.count[lane] > 0 ? capacity_for(n.count[lane]) : 0;
        }
        return slots;
    }

    [[nodiscard]] bool has_room_for(const tree_layout<Scalar>& built) const {
        return used_slots_ + slots_for(built) <= store_.rows.size() &&
               used_nodes_ + built.nodes.size() <= nodes_.size();
    }

    /// Closes the gaps of some rising rows in a leaf of copies. The oldest cost nothing: the leaf starts after them.
    void remove_copies(child_ref leaf, std::span<const std::uint32_t> rows) {
        std::uint32_t* const end = store_.rows.data() + first(leaf) + count(leaf);
        for (; !rows.empty() && rows[0] == store_.rows[first(leaf)]; rows = rows.subspan(1)) {
            ++nodes_[leaf.node].first[leaf.lane];
            --spare_[leaf.node].capacity[leaf.lane];
        }
        if (rows.empty()) return;
        std::uint32_t* gap = std::lower_bound(&store_.rows[first(leaf)], end, rows[0]);
        std::uint32_t* to = gap;
        for (std::size_t i = 1; i <= rows.size(); ++i) {
            std::uint32_t* const next = i < rows.size() ? std::lower_bound(gap + 1, end, rows[i]) : end;
            to = std::copy(gap + 1, next, to);
            gap = next;
        }
    }

    static std::uint32_t number_of(child_ref child) { return child.node * std::uint32_t{lanes} + child.lane; }

    [[nodiscard]] std::size_t first(child_ref child) const { return nodes_[child.node].first[child.lane]; }
    [[nodiscard]] std::size_t count(child_ref child) const { return nodes_[child.node].count[child.lane]; }
    [[nodiscard]] child_ref above(std::uint32_t n) const { return {nodes_[n].parent, nodes_[n].lane}; }

    [[nodiscard]] std::size_t face(child_ref child, std::size_t side) const {
        return (std::size_t{child.node} * 2 * dimension_ + side) * lanes + child.lane;
    }

    [[nodiscard]] Scalar& lower(child_ref child, std::size_t axis) const { return boxes_[face(child, 2 * axis)]; }
    [[nodiscard]] Scalar& upper(child_ref child, std::size_t axis) const { return boxes_[face(child, 2 * axis + 1)]; }

    [[nodiscard]] Scalar& coordinate(std::size_t slot, std::size_t axis) const {
        return store_.coordinates[offset_of(slot, dimension_) + axis * lanes];
    }

    [[nodiscard]] bool is_one_point(child_ref leaf) const {
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            if (lower(leaf, axis) != upper(leaf, axis)) return false;
        }
        return true;
    }

    /// Widens the box of a child and those above it, and adds to the sizes of the nodes that hold it.
    template <real Bound>
    void grow_from(child_ref child, const Bound* low, const Bound* high, std::size_t added) {
        for (;; child = above(child.node)) {
            for (std::size_t axis = 0; axis < dimension_; ++axis) {
                lower(child, axis) = std::min(lower(child, axis), static_cast<Scalar>(low[axis]));
                upper(child, axis) = std::max(upper(child, axis), static_cast<Scalar>(high[axis]));
            }
            sizes_[child.node] += static_cast<std::uint32_t>(added);
            if (child.node == root) return;
        }
    }

    std::uint32_t add_node() {
        nodes_[used_nodes_] = {};
        spare_[used_nodes_] = {};
        std::fill_n(&boxes_[face({used_nodes_, 0}, 0)], 2 * dimension_ * lanes, Scalar{0});
        return used_nodes_++;
    }

    /// Tells what a child holds where it now lies.
    void set_back_links(child_ref child) {
        for (std::size_t i = 0; i < count(child); ++i) leaf_of_row_[store_.rows[first(child) + i]] = number_of(child);
        if (count(child) > 0) return;
        nodes_[first(child)].parent = child.node;
        nodes_[first(child)].lane = child.lane;
    }

    // NOLINTBEGIN(misc-no-recursion): no deeper than max_depth
    void copy_node(const tree_layout<Scalar>& built, std::uint32_t from, child_ref to) {
        const std::uint32_t n = add_node();
        nodes_[n].children = built.nodes[from].children;
        sizes_[n] = built.sizes[from];
        spare_[n].insertions_left = 2 * std::int64_t{sizes_[n]};
        for (std::uint32_t lane = 0; lane < nodes_[n].children; ++lane) copy_child(built, {from, lane}, {n, lane});
        nodes_[to.node].first[to.lane] = n;
        nodes_[to.node].count[to.lane] = 0;
        set_back_links(to);
    }

    void copy_child(const tree_layout<Scalar>& built, child_ref from, child_ref to) {
        for (std::size_t side = 0; side < 2 * dimension_; ++side)
            boxes_[face(to, side)] = built.boxes[face(from, side)];
        const std::uint32_t source = built.nodes[from.node].first[from.lane];
        const std::uint32_t size = built.nodes[from.node].count[from.lane];
        if (size == 0) return copy_node(built, source, to);
        const std::size_t capacity = capacity_for(size);
        const point_view<Scalar> points = built.store.slots();
        for (std::size_t i = 0; i < size; ++i) store_.put(used_slots_ + i, points, source + i);
        std::copy_n(&built.store.rows[source], size, &store_.rows[used_slots_]);
        store_.leave_empty(used_slots_ + size, used_slots_ + capacity);
        nodes_[to.node].first[to.lane] = static_cast<std::uint32_t>(used_slots_);
        nodes_[to.node].count[to.lane] = size;
        spare_[to.node].capacity[to.lane] = static_cast<std::uint32_t>(capacity);
        used_slots_ += capacity;
        set_back_links(to);
    }
    // NOLINTEND(misc-no-recursion)

    /// The last child takes its lane. A node that is left empty goes too.
    void remove_child(child_ref child) {
        while (child.node != root && nodes_[child.node].children == 1) child = above(child.node);
        node& n = nodes_[child.node];
        const child_ref last{child.node, --n.children};
        if (last.lane == child.lane) return;
        n.first[child.lane] = n.first[last.lane];
        n.count[child.lane] = n.count[last.lane];
        spare_[child.node].capacity[child.lane] = spare_[child.node].capacity[last.lane];
        for (std::size_t side = 0; side < 2 * dimension_; ++side) boxes_[face(child, side)] = boxes_[face(last, side)];
        set_back_links(child);
    }

    std::size_t dimension_;
    store_builder<Scalar> store_;
    shared_array<node> nodes_;
    shared_array<Scalar> boxes_;
    shared_array<std::uint32_t> sizes_;
    shared_array<node_spare> spare_;
    shared_array<std::uint32_t> leaf_of_row_;
    std::size_t used_slots_ = 0;
    std::uint32_t used_nodes_ = 0;
};

} // namespace starling::knn::detail
