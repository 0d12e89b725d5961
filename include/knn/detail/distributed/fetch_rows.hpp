#pragma once

#include <knn/detail/query/weights.hpp>
#include <knn/neighbors.hpp>
#include <starling/detail/mpi/collectives.hpp>
#include <starling/detail/mpi/exchange.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace starling::knn::detail {

/// Collective. Gives the rows of `values` that `found` names, one for each of its entries, from the ranks that have
/// them. `firsts` is the index of each rank's first row.
template <class Derived>
row_matrix<typename Derived::Scalar>
fetch_rows(std::string_view call, const mpi::communicator& ranks, const std::vector<std::int64_t>& firsts,
           const row_matrix<Eigen::Index>& found, const Eigen::DenseBase<Derived>& values) {
    const auto self = static_cast<std::size_t>(ranks.rank());
    const auto columns = mpi::reduced<std::int64_t>(ranks, values.rows() > 0 ? values.cols() : 0, MPI_MAX);
    const auto rank_of = [&](Eigen::Index index) {
        return static_cast<std::size_t>(std::ranges::upper_bound(firsts, index) - firsts.begin() - 1);
    };
    const auto indices = found.reshaped<Eigen::RowMajor>();
    mpi::exchange<std::int64_t> requests(ranks, 0);
    ranks.together([&] {
        require(values.rows() == firsts[self + 1] - firsts[self], call, ": ", values.rows(),
                " rows were given, but this rank gave ", firsts[self + 1] - firsts[self], " points; give one for each");
        require(values.rows() == 0 || values.cols() == columns, call, ": the values have ", values.cols(),
                " columns, but another rank's have ", columns);
        for (const Eigen::Index index : indices) {
            require(index >= 0 && index < firsts.back(), call, ": ", index, " is no index of this tree");
            requests.to(rank_of(index)).push_back(index);
        }
    });
    requests.run();
    mpi::exchange<typename Derived::Scalar> rows(ranks, 1);
    for (std::size_t rank = 0; rank + 1 < firsts.size(); ++rank) {
        for (const std::int64_t index : requests.from(rank)) {
            for (Eigen::Index column = 0; column < columns; ++column)
                rows.to(rank).push_back(values(index - firsts[self], column));
        }
    }
    rows.run();
    row_matrix<typename Derived::Scalar> fetched(found.size(), columns);
    std::vector<std::size_t> taken(firsts.size());
    for (auto* to = fetched.data(); const Eigen::Index index : indices) {
        const std::size_t rank = rank_of(index);
        for (Eigen::Index column = 0; column < columns; ++column) *to++ = rows.from(rank)[taken[rank]++];
    }
    return fetched;
}

/// `found`, with indices into what `fetch_rows` gives.
template <real Scalar>
neighbors<Scalar> renumbered(neighbors<Scalar> found) {
    for (Eigen::Index i = 0; i < found.indices.size(); ++i) found.indices.data()[i] = i;
    found.searched = 0;
    return found;
}

} // namespace starling::knn::detail
