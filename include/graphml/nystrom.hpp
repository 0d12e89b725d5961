#pragma once

#include <graphml/basis.hpp>
#include <graphml/detail/eigenpairs.hpp>
#include <graphml/detail/factored_basis.hpp>
#include <graphml/detail/feature_rows.hpp>
#include <graphml/detail/landmark_map.hpp>
#include <graphml/kernels/kernel.hpp>
#include <graphml/landmarks/kmeans_landmarks.hpp>
#include <graphml/landmarks/landmarks.hpp>
#include <graphml/landmarks/uniform_landmarks.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/progress_count.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>

namespace starling::graphml {

struct nystrom_options {
    int landmarks = 200; ///< memory grows in step with them, and time with up to their square
    std::uint64_t seed = 0;
    int threads = 0;       ///< 0 is OpenMP's count. The basis is the same for any count
    bool progress = false; ///< on standard error, once the work has taken a second
};

/// A Nystrom basis's eigenvectors at points that were not in its graph, for `predict`.
class extended_basis : public detail::factored_basis {
    friend class nystrom;
    explicit extended_basis(detail::factors data) : factored_basis(std::move(data)) {}
};

/// The eigenpairs of the graph that joins every two points by a kernel's weight, from their weights to a few landmarks.
///
///     W ~ F F^T (see detail::landmark_map),   D = F F^T 1,   G = D^-1/2 F,   G^T G = V diag(s) V^T
///
/// The eigenvectors are G V diag(s^-1/2), and the eigenvalues 1 - s. Only G is as large as the data.
class nystrom : public detail::factored_basis {
public:
    /// Each row of `features` is a point. One that is not finite has no data, and is left out.
    template <class Derived>
    explicit nystrom(const Eigen::DenseBase<Derived>& features, const nystrom_options& options = {})
        : nystrom(features, cosine{}, options) {}

    template <class Derived, class Kernel>
    nystrom(const Eigen::DenseBase<Derived>& features, const Kernel& weight, const nystrom_options& options = {})
        : nystrom(features, detail::checked_kernel(weight), kmeans_landmarks{}, options) {}

    template <class Derived, kernel Kernel, landmark_choice Landmarks>
    nystrom(const Eigen::DenseBase<Derived>& features, const Kernel& weight, const Landmarks& choose,
            const nystrom_options& options = {})
        : nystrom(build(features, options, weight, choose), options) {}

    /// The width of a built-in kernel; 0 for any other.
    [[nodiscard]] double width() const { return map_.width; }

    /// It takes the same time for each new point as the basis did, or less.
    template <class Derived>
    [[nodiscard]] extended_basis extend(const Eigen::DenseBase<Derived>& features) const {
        constexpr std::string_view call = "graphml::nystrom::extend";
        support::require(features.cols() == map_.coordinates.centre.size(), call, ": the new points have ",
                         features.cols(), " columns, but the basis had ", map_.coordinates.centre.size());
        const auto own = shared_factors(*this);
        const int threads = support::thread_count(call, options_.threads);
        support::progress_count progress(options_.progress, call, static_cast<std::size_t>(features.rows()));
        draft d =
            map_rows(call, map_, detail::feature_rows(call, features, own->unit_length, threads), threads, progress);
        detail::for_chunks(d.data.kept.size(), threads,
                           [&] { return [&](detail::chunk c) { normalize(d, c, sums_); }; });
        d.data.mixing = own->mixing;
        d.data.eigenvalues = own->eigenvalues;
        d.data.unit_length = own->unit_length;
        return extended_basis(std::move(d.data));
    }

private:
    struct draft {
        detail::factors data;
        Eigen::VectorXf least_degrees;
        Eigen::RowVectorXf sums; ///< of F's columns
        detail::landmark_map map;
    };

    nystrom(draft&& d, const nystrom_options& options)
        : factored_basis(std::move(d.data)), map_(std::move(d.map)), sums_(std::move(d.sums)), options_(options) {}

    template <class Derived, kernel Kernel, landmark_choice Landmarks>
    static draft build(const Eigen::DenseBase<Derived>& features, const nystrom_options& options, const Kernel& weight,
                       const Landmarks& choose) {
        constexpr std::string_view call = "graphml::nystrom";
        support::require_between(call, "landmarks", options.landmarks, 1, 5000);
        if constexpr (detail::radial<Kernel>) support::require_between(call, "width", weight.width, 0, 1e300);
        const int threads = support::thread_count(call, options.threads);
        const detail::feature_rows rows(call, features, std::same_as<Kernel, cosine>, threads);
        rows.require_some(call);
        support::progress_count progress(options.progress, call, 2 * static_cast<std::size_t>(rows.kept().size()));

        random_stream random(options.seed);
        const detail::frame f = detail::radial<Kernel> ? rows.natural_frame() : rows.identity();
        const Eigen::Index count = std::min<Eigen::Index>(options.landmarks, rows.kept().size());
        detail::tall_matrix::require_room(call, rows.kept().size(), count);
        const row_matrix<float> landmarks =
            choose(rows.gather(detail::sample_of(rows.kept(), 20 * count, random), f, threads), count, threads);
        support::require(landmarks.rows() >= 1 && landmarks.rows() <= count && landmarks.cols() == rows.dimension() &&
                             landmarks.allFinite(),
                         call, ": the landmark policy gave ", landmarks.rows(), " by ", landmarks.cols(),
                         "; it must give 1 to ", count, " finite rows of ", rows.dimension());

        draft d = map_rows(call, detail::map_for(weight, landmarks, f), rows, threads, progress);
        d.data.unit_length = std::same_as<Kernel, cosine>;
        decompose(d, threads, progress);
        return d;
    }

    /// The first pass, which makes F.
    template <detail::lazy = void>
    static draft map_rows(std::string_view call, const detail::landmark_map& map, const detail::feature_rows& rows,
                          int threads, support::progress_count& progress) {
        using namespace detail;
        const Index size = rows.kept().size();
        const Index rank = map.inverse.columns();
        draft d{{rows.total(), rows.kept(), tall_matrix(call, size, rank), {}, {}, false, {}},
                Eigen::VectorXf(size),
                {},
                map};
        d.data.factor.claim_pages(threads);
        const auto make = [&] {
            return
                [&, x = panel<float>(chunk_rows, rows.dimension()), k = panel<float>(chunk_rows, rank),
                 f = panel<float>(chunk_rows, rank), sum = panel<float>(1, rank)](chunk c, const panel<double>& part) {
                    rows.read(rows.kept().segment(c.first, c.size), map.coordinates, x);
                    map.weigh(x, c.size, k);
                    multiply<float>(k.top(c.size), map.inverse, f, product_kind::by_upper_triangle,
                                    d.data.factor.chunk_at(c.first));
                    d.data.factor.rows(c) = f.top(c.size);
                    sum.row(0).setZero();
                    for (Index i = 0; i < c.size; ++i) {
                        sum.row(0) += f.row(i);
                        d.least_degrees[c.first + i] = k.row(i).sum();
                    }
                    part.view() += sum.view().cast<double>();
                    progress.add(static_cast<std::size_t>(c.size));
                };
        };
        d.sums = sum_chunks<double>(size, threads, 1, rank, make).template cast<float>();
        return d;
    }

    /// Turns rows of F into those of G. An estimated degree can come out too low, even negative, so it has a floor.
    static void normalize(const draft& d, detail::chunk c, const Eigen::RowVectorXf& sums) {
        auto rows = d.data.factor.rows(c);
        // Eigen's scalar root, used up to the first aligned address, rounds differently from its vector one.
        alignas(support::cache_line) Eigen::Array<float, Eigen::Dynamic, 1, 0, detail::chunk_rows> scales(c.size);
        for (Eigen::Index i = 0; i < c.size; ++i) scales[i] = rows.row(i).dot(sums);
        scales = scales.max(d.least_degrees.segment(c.first, c.size).array()).max(1.F).sqrt().inverse();
        for (Eigen::Index i = 0; i < c.size; ++i) rows.row(i) *= scales[i];
    }

    /// The second pass.
    template <detail::lazy = void>
    static void decompose(draft& d, int threads, support::progress_count& progress) {
        const auto make = [&] {
            return [&](detail::chunk c, const detail::panel<float>& g) {
                normalize(d, c, d.sums);
                g.top(c.size) = d.data.factor.rows(c);
                progress.add(static_cast<std::size_t>(c.size));
                return d.data.factor.chunk_at(c.first + c.size);
            };
        };
        auto [s, mixing] =
            detail::whitening_of(detail::gram_of<float>(d.data.kept.size(), d.sums.size(), threads, make), 1e-10);
        d.data.eigenvalues = (1 - s.array()).max(0);
        d.data.mixing = std::move(mixing);
    }

    detail::landmark_map map_;
    Eigen::RowVectorXf sums_;
    nystrom_options options_;
};

} // namespace starling::graphml
