#pragma once

#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling::knn {

// An index is a row of the points that were searched. Neighbours come nearest first, and in a tie the lower index does.

/// With an infinite distance, the index of each of the k neighbours of a query that has no data.
inline constexpr Eigen::Index no_neighbor = -1;

/// One neighbour of one query.
template <real Scalar>
struct neighbor {
    Eigen::Index index = 0; ///< its row among the points
    Scalar distance = 0;    ///< never squared

    /// Equal in index and distance.
    bool operator==(const neighbor&) const = default;
};

/// Equally many neighbours for each query, which has a row in both matrices.
template <real Scalar>
struct neighbors {
    row_matrix<Eigen::Index> indices; ///< the neighbours' rows among the points, nearest first
    row_matrix<Scalar> distances;     ///< never squared
    Eigen::Index searched = 0;        ///< how many points they were chosen from; 0 if that is not known

    /// The number of queries.
    [[nodiscard]] Eigen::Index size() const { return indices.rows(); }
};

/// Any number of neighbours for each query. Those of query i lie from `offsets[i]` up to `offsets[i + 1]`.
template <real Scalar>
struct neighbor_lists {
    /// Where each list starts, and where the last one ends.
    Eigen::VectorX<Eigen::Index> offsets = Eigen::VectorX<Eigen::Index>::Zero(1);
    Eigen::VectorX<Eigen::Index> indices; ///< the neighbours' rows among the points, nearest first in each list
    Eigen::VectorX<Scalar> distances;     ///< never squared
    Eigen::Index searched = 0;            ///< how many points they were chosen from; 0 if that is not known

    /// The number of queries.
    [[nodiscard]] Eigen::Index size() const { return offsets.size() - 1; }

    /// The number of neighbours of query i.
    [[nodiscard]] Eigen::Index count(Eigen::Index i) const { return offsets[i + 1] - offsets[i]; }

    /// A view of their indices.
    [[nodiscard]] auto indices_of(Eigen::Index i) const& { return indices.segment(offsets[i], count(i)); }

    /// A view of their distances.
    [[nodiscard]] auto distances_of(Eigen::Index i) const& { return distances.segment(offsets[i], count(i)); }

    // These would view a result that is about to vanish.
    void indices_of(Eigen::Index) const&& = delete;
    void distances_of(Eigen::Index) const&& = delete;
};

/// Pairs of an index's own points, in the order of `first`, and then nearest first.
template <real Scalar>
struct neighbor_pairs {
    Eigen::VectorX<Eigen::Index> first;  ///< the lower index of each pair
    Eigen::VectorX<Eigen::Index> second; ///< the higher
    Eigen::VectorX<Scalar> distances;    ///< never squared

    /// The number of pairs.
    [[nodiscard]] Eigen::Index size() const { return first.size(); }
};

/// The label of a point that has no data.
inline constexpr Eigen::Index no_group = -1;

/// An index's points in groups, which are numbered from 0 in the order of their first points.
struct point_groups {
    Eigen::VectorX<Eigen::Index> labels; ///< the group of each point
    Eigen::VectorX<Eigen::Index> sizes;  ///< the number of points in each group
};

/// A `neighbors` or a `neighbor_lists`, which `classify` and `regress` predict from.
template <class Result>
concept search_result = std::derived_from<Result, neighbors<typename decltype(Result::distances)::Scalar>> ||
                        std::derived_from<Result, neighbor_lists<typename decltype(Result::distances)::Scalar>>;

} // namespace starling::knn
