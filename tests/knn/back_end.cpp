// Compares every metric and split policy with the plain loop, on the back end that this file is compiled for.

#include "oracle.hpp"

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <iostream>
#include <limits>
#include <span>

namespace {

/// One type for all the split policies, so that the tree is compiled once.
template <class Scalar>
struct policies {
    using cell = knn::cell<Scalar>;
    std::array<std::function<Eigen::Index(const cell&)>, 2> axes{knn::largest_range{}, knn::largest_variance{}};
    std::array<std::function<Scalar(const cell&, Eigen::Index)>, 3> values{knn::sampled_median{}, knn::cell_midpoint{},
                                                                           knn::cell_mean{}};
};

template <class Scalar, int Dim, class Metric>
void check(const oracle::trial<Scalar>& t, std::uint64_t seed, const Metric& metric) {
    const policies<Scalar> all;
    const auto& axis = all.axes[seed / oracle::shapes % 2];
    const auto& value = all.values[seed / oracle::shapes / 2 % 3];
    t.check(knn::kd_tree<Scalar, Dim, Metric>(t.input(), metric, axis, value, t.options), metric);
    t.check(knn::brute_force<Scalar, Dim, Metric>(t.input(), metric), metric);
}

template <class Scalar>
void check_metrics(std::uint64_t seed, Eigen::Index most_numbers) {
    const oracle::trial<Scalar> t(seed, 0, most_numbers);
    check<Scalar, Eigen::Dynamic>(t, seed, knn::euclidean{});
    check<Scalar, Eigen::Dynamic>(t, seed, knn::manhattan{});
    check<Scalar, Eigen::Dynamic>(t, seed, knn::chebyshev{});
    std::vector<double> sizes(static_cast<std::size_t>(t.points.cols()), t.scale);
    if (seed % 4 == 0) sizes.back() = std::numeric_limits<double>::infinity();
    check<Scalar, Eigen::Dynamic>(t, seed, knn::periodic_box(sizes));
}

} // namespace

int main(int argc, char** argv) {
    const std::span arguments(argv, static_cast<std::size_t>(argc));
    if (argc != 4 || arguments[1] != starling::detail::simd::target.name) {
        std::cerr << "usage: back_end " << starling::detail::simd::target.name << " SEEDS MOST_NUMBERS\n";
        return 2;
    }
    for (std::uint64_t seed = 0; seed < std::stoull(arguments[2]); ++seed) {
        try {
            check_metrics<float>(seed, std::stol(arguments[3]));
            check_metrics<double>(seed, std::stol(arguments[3]));
        } catch (const std::exception& problem) {
            std::cerr << "seed " << seed << ": " << problem.what() << '\n';
            return 1;
        }
    }
    return 0;
}
