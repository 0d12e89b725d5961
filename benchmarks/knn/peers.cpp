#include "peers.hpp"

#include "nanoflann_points.hpp"

#include <ANN/ANN.h>
#include <flann/algorithms/dist.h>
#include <flann/algorithms/kdtree_single_index.h>
#include <nanoflann.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace bench {
namespace {

using starling::real;
using starling::row_matrix;

/// Runs `search(query, indices, squares)` for each query, into arrays that hold all the answers.
template <class Row, real Square, real Scalar, std::invocable<const Scalar*, Row*, Square*> Search>
double one_by_one(const row_matrix<Scalar>& queries, int k, const Search& search) {
    row_matrix<Row> indices(queries.rows(), k);
    row_matrix<Square> squares(queries.rows(), k);
    for (Eigen::Index i = 0; i < queries.rows(); ++i) search(&queries(i, 0), &indices(i, 0), &squares(i, 0));
    return squares.col(k - 1).template cast<double>().cwiseSqrt().sum();
}

template <real Scalar, int Dim>
searcher<Scalar> build_nanoflann(const row_matrix<Scalar>& points, int leaf_size) {
    using source = nanoflann_points<Scalar, Dim>;
    using metric = std::conditional_t<Dim == 3, nanoflann::L2_Simple_Adaptor<Scalar, source>,
                                      nanoflann::L2_Adaptor<Scalar, source>>;
    const auto adaptor = std::make_shared<source>(source{points.data(), static_cast<std::size_t>(points.rows())});
    const auto tree = std::make_shared<nanoflann::KDTreeSingleIndexAdaptor<metric, source, Dim>>(
        Dim, *adaptor, nanoflann::KDTreeSingleIndexAdaptorParams(static_cast<std::size_t>(leaf_size)));
    return [adaptor, tree](const row_matrix<Scalar>& queries, int k) {
        return one_by_one<std::uint32_t, Scalar>(queries, k,
                                                 [&](const Scalar* query, std::uint32_t* rows, Scalar* squares) {
                                                     tree->knnSearch(query, static_cast<std::size_t>(k), rows, squares);
                                                 });
    };
}

template <class T>
flann::Matrix<T> flann_view(const row_matrix<T>& m) {
    return {const_cast<T*>(m.data()), static_cast<std::size_t>(m.rows()), static_cast<std::size_t>(m.cols())};
}

template <real Scalar, int Dim>
searcher<Scalar> build_flann(const row_matrix<Scalar>& points, int leaf_size) {
    using metric = std::conditional_t<Dim == 3, flann::L2_3D<Scalar>, flann::L2<Scalar>>;
    const auto tree = std::make_shared<flann::KDTreeSingleIndex<metric>>(
        flann_view(points), flann::KDTreeSingleIndexParams(leaf_size, /*reorder=*/true));
    tree->buildIndex();
    return [tree](const row_matrix<Scalar>& queries, int k) {
        const row_matrix<std::size_t> indices(queries.rows(), k);
        const row_matrix<Scalar> squares(queries.rows(), k);
        auto rows = flann_view(indices);
        auto distances = flann_view(squares);
        tree->knnSearch(flann_view(queries), rows, distances, static_cast<std::size_t>(k),
                        flann::SearchParams(flann::FLANN_CHECKS_UNLIMITED));
        return squares.col(k - 1).template cast<double>().cwiseSqrt().sum();
    };
}

/// ANN works in double on a table of pointers, and making those is not counted as its time.
template <real Scalar>
peer<Scalar> ann_for(const row_matrix<Scalar>& points) {
    const auto doubles = std::make_shared<row_matrix<double>>(points.template cast<double>());
    const auto rows = std::make_shared<std::vector<double*>>();
    for (Eigen::Index i = 0; i < points.rows(); ++i) rows->push_back(&(*doubles)(i, 0));
    return {"ANN", [doubles, rows](int leaf_size) -> searcher<Scalar> {
                const auto tree = std::make_shared<ANNkd_tree>(rows->data(), static_cast<int>(rows->size()),
                                                               static_cast<int>(doubles->cols()), leaf_size);
                return [tree](const row_matrix<Scalar>& queries, int k) {
                    std::vector<double> x;
                    return one_by_one<int, double>(queries, k, [&](const Scalar* query, int* found, double* squares) {
                        x.assign(query, query + queries.cols());
                        tree->annkSearch(x.data(), k, found, squares);
                    });
                };
            }};
}

} // namespace

template <real Scalar>
std::vector<peer<Scalar>> peers_for(const row_matrix<Scalar>& points) {
    const auto bound = [&](auto in_3, auto in_10) {
        return [&points, build = points.cols() == 3 ? in_3 : in_10](int leaf_size) { return build(points, leaf_size); };
    };
    return {{"nanoflann", bound(build_nanoflann<Scalar, 3>, build_nanoflann<Scalar, 10>)},
            {"FLANN", bound(build_flann<Scalar, 3>, build_flann<Scalar, 10>)},
            ann_for(points)};
}

template std::vector<peer<float>> peers_for(const row_matrix<float>&);
template std::vector<peer<double>> peers_for(const row_matrix<double>&);

} // namespace bench
