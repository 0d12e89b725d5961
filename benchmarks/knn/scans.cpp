// Starling beside nanoflann on real scans, and on other batches that are as dense as the points.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "clouds.hpp"
#include "nanoflann_points.hpp"

#include <examples/icp/scan_file.hpp>
#include <knn/knn.hpp>

#include <nanoflann.hpp>

#include <cstdint>
#include <fstream>
#include <functional>
#include <limits>
#include <memory>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

namespace knn = starling::knn;

/// Does a job, and returns a sum on which all must agree: of the k-th distances, or of the lists' lengths.
using contender = std::function<double()>;

template <real Scalar>
struct job {
    std::string name;
    const row_matrix<Scalar>* points = nullptr;
    const row_matrix<Scalar>* queries = nullptr; ///< null for each point's others
    int k = 0;                                   ///< 0 for all within `radius`
    bool singly = false;
};

constexpr double radius = 0.1;

/// Its radius search overwrites one list, while Starling keeps them all.
template <real Scalar>
contender nanoflann_for(const job<Scalar>& j, std::size_t leaf_size) {
    using source = nanoflann_points<Scalar, 3>;
    using tree_type = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<Scalar, source>, source, 3>;
    const auto adaptor = std::make_shared<source>(source{j.points->data(), static_cast<std::size_t>(j.points->rows())});
    const auto tree = std::make_shared<tree_type>(3, *adaptor, nanoflann::KDTreeSingleIndexAdaptorParams(leaf_size));
    return [adaptor, tree, &j] {
        const row_matrix<Scalar>& queries = j.queries != nullptr ? *j.queries : *j.points;
        const int own = j.queries != nullptr ? 0 : 1;
        double sum = 0;
        const auto k = static_cast<std::size_t>(Index{j.k} + own);
        row_matrix<std::uint32_t> rows(j.singly || j.k == 0 ? 1 : queries.rows(), k);
        row_matrix<Scalar> squares(rows.rows(), k);
        std::vector<std::pair<std::uint32_t, Scalar>> list;
        for (Index i = 0; i < queries.rows(); ++i) {
            if (j.k == 0) {
                tree->radiusSearch(&queries(i, 0), static_cast<Scalar>(radius * radius), list, {});
                sum += static_cast<double>(std::ssize(list) - own);
            } else {
                const Index to = j.singly ? 0 : i;
                tree->knnSearch(&queries(i, 0), k, &rows(to, 0), &squares(to, 0));
                sum += std::sqrt(squares(to, squares.cols() - 1));
            }
        }
        return sum;
    };
}

template <real Scalar>
contender starling_for(const job<Scalar>& j, int threads) {
    return [tree = knn::kd_tree<Scalar, 3>(*j.points), &j, options = knn::query_options{.threads = threads}] {
        const auto batch = [&](const auto& queries) {
            if (j.k == 0) return static_cast<double>(tree.within(queries, radius, options).indices.size());
            return tree.nearest(queries, j.k, options).distances.col(j.k - 1).template cast<double>().sum();
        };
        if (!j.singly) return j.queries != nullptr ? batch(*j.queries) : batch(knn::others);
        std::vector<knn::neighbor<Scalar>> found(static_cast<std::size_t>(j.k));
        double sum = 0;
        for (Index i = 0; i < j.queries->rows(); ++i) {
            tree.nearest_to(j.queries->row(i), found);
            sum += found.back().distance;
        }
        return sum;
    };
}

/// The least seconds of each. They take turns, so that a change in the machine's speed falls on all alike.
std::vector<double> race(const std::vector<contender>& all, int rounds) {
    std::vector<double> best(all.size(), std::numeric_limits<double>::infinity());
    const double expected = all[0]();
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < all.size(); ++i) {
            double sum = 0;
            best[i] = std::min(best[i], seconds_of([&] { sum = all[i](); }));
            if (std::abs(sum / expected - 1) > 1e-5)
                throw std::logic_error(concat("the answers differ: ", sum, " and ", expected));
        }
    }
    return best;
}

template <real Scalar>
void run(const job<Scalar>& j) {
    std::vector<contender> all{starling_for(j, 2), starling_for(j, 1)};
    for (const std::size_t leaf_size : {8U, 16U, 32U, 64U}) all.push_back(nanoflann_for(j, leaf_size));
    const Index queries = (j.queries != nullptr ? j.queries : j.points)->rows();
    const std::vector<double> seconds = race(all, queries < 500'000 ? 11 : 3);
    const double theirs = *std::min_element(seconds.begin() + 2, seconds.end());
    const auto each = [&](double time) { return fixed(time * 1e9 / static_cast<double>(queries), 0); };
    print_row({j.name, each(theirs), each(seconds[1]), fixed(theirs / seconds[1], 2),
               j.singly ? "" : fixed(seconds[1] / seconds[0], 2)});
}

/// Moved to the origin, so that float holds it.
row_matrix<double> autzen() {
    std::ifstream in(data_folder() / "points/autzen_xyz.npy", std::ios::binary);
    row_matrix<double> points(110'000, 3);
    in.ignore(4096, '\n').read(reinterpret_cast<char*>(points.data()), points.size() * 8);
    if (!in) throw std::runtime_error("autzen_xyz.npy is not 110,000 x 3 doubles");
    return points.rowwise() - points.colwise().mean().eval();
}

template <real Scalar>
void dense_batches() {
    print_row({"ns a query", "nanoflann", "Starling", "lead", "two threads"});
    if (!data_folder().empty()) {
        const row_matrix<Scalar> first = icp::read_scan(data_folder() / "points/lidar_scan.ply").cast<Scalar>();
        const row_matrix<Scalar> next = icp::read_scan(data_folder() / "points/lidar_scan_next.ply").cast<Scalar>();
        const row_matrix<Scalar> airborne = autzen().cast<Scalar>();
        for (const int k : {1, 5}) run<Scalar>({concat("next scan, k = ", k), &first, &next, k});
        for (const int k : {10, 20}) run<Scalar>({concat("own, k = ", k), &first, nullptr, k});
        run<Scalar>({"next scan, within 0.1", &first, &next});
        run<Scalar>({"own, within 0.1", &first});
        for (const int k : {1, 10}) run<Scalar>({concat("one at a time, k = ", k), &first, &next, k, true});
        run<Scalar>({"Autzen's own, k = 10", &airborne, nullptr, 10});
    }
    for (const cloud<Scalar>& c : {uniform_cloud<Scalar>(), clustered_cloud<Scalar>()}) {
        const row_matrix<Scalar> million = c.points.topRows(1'000'000);
        run<Scalar>({concat("1M ", c.name, ", own 5"), &million, nullptr, 5});
    }
}

} // namespace

void scans_float(const std::filesystem::path& /*results*/) {
    dense_batches<float>();
}

void scans_double(const std::filesystem::path& /*results*/) {
    dense_batches<double>();
}

} // namespace bench
