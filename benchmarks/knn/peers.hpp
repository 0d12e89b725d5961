#pragma once

#include <starling/matrix.hpp>

#include <functional>
#include <string>
#include <vector>

namespace bench {

/// A built index. It finds the k nearest to each query on one thread, and returns the sum of the k-th distances.
template <starling::real Scalar>
using searcher = std::function<double(const starling::row_matrix<Scalar>& queries, int k)>;

template <starling::real Scalar>
struct peer {
    std::string name;
    std::function<searcher<Scalar>(int leaf_size)> build;
};

/// nanoflann, FLANN and ANN, each in its fastest exact form, for points of 3 or 10 dimensions that outlive them.
template <starling::real Scalar>
std::vector<peer<Scalar>> peers_for(const starling::row_matrix<Scalar>& points);

} // namespace bench
