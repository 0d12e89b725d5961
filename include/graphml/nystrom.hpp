#pragma once

#include <graphml/basis.hpp>
#include <graphml/detail/bases/any_kernel.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/kernels/kernel.hpp>
#include <graphml/landmarks/kmeans_landmarks.hpp>
#include <graphml/landmarks/landmarks.hpp>
#include <graphml/landmarks/uniform_landmarks.hpp>
#include <starling/detail/function_ref.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstdint>
#include <stop_token>
#include <string_view>
#include <utility>

namespace starling::graphml {

/// The settings of a `nystrom` basis.
struct nystrom_options {
    int landmarks = 200;       ///< memory grows in step with them, and time with up to their square
    std::uint64_t seed = 0;    ///< for the sample that the landmarks come from
    int threads = 0;           ///< 0 is OpenMP's count. The basis is the same for any count
    bool progress = false;     ///< to the sink, once the work has taken a second
    std::stop_token stop = {}; ///< ends the construction with a stopped_error
};

namespace detail {

using landmark_function = function_ref<row_matrix<float>(const row_matrix<float>&, Index, const run_context&)>;

template <lazy = void>
shared_factors build_nystrom(const feature_view& features, const any_kernel& kernel, landmark_function choose,
                             const nystrom_options& options);

template <lazy = void>
shared_factors extend_nystrom(const basis_factors& basis, const feature_view& features, const nystrom_options& options);

/// A landmark policy as a landmark_function, so that k-means sees the stop token.
template <class Landmarks>
auto with_context(const Landmarks& choose) {
    static_assert(landmark_choice<Landmarks>, "graphml: a landmark policy is kmeans_landmarks, uniform_landmarks or "
                                              "`row_matrix<float>(const row_matrix<float>&, Eigen::Index, int) const`");
    return [&choose]([[maybe_unused]] const row_matrix<float>& sample, [[maybe_unused]] Index count,
                     [[maybe_unused]] const run_context& run) -> row_matrix<float> {
        if constexpr (std::same_as<Landmarks, kmeans_landmarks>) {
            return choose_by_kmeans(sample, count, choose.steps, run);
        } else if constexpr (landmark_choice<Landmarks>) {
            return choose(sample, count, run.threads);
        } else {
            return {};
        }
    };
}

} // namespace detail

/// A Nystrom basis's eigenvectors at points that were not in its graph, for `predict`.
class extended_basis : public factored_basis {
    friend class nystrom;
    explicit extended_basis(detail::shared_factors data) : factored_basis(std::move(data)) {}
};

/// The eigenpairs of the graph that joins every two points by a kernel's weight, from their weights to a few landmarks
/// Z. With L L^T = k(Z, Z) and F = k(X, Z) L^-T:
///
///     W ~ F F^T,   D = F F^T 1,   G = D^-1/2 F,   G^T G = V diag(s) V^T
///
/// The eigenvectors are G V diag(s^-1/2), and the eigenvalues 1 - s. Only G is as large as the data.
class nystrom : public factored_basis {
public:
    /// Each row of `features` is a point. One that is not finite has no data, and is left out.
    template <class Derived>
    explicit nystrom(const Eigen::DenseBase<Derived>& features, const nystrom_options& options = {})
        : nystrom(features, cosine{}, options) {}

    /// With a `kernel` other than the cosine.
    template <class Derived, class Kernel>
    nystrom(const Eigen::DenseBase<Derived>& features, const Kernel& weight, const nystrom_options& options = {})
        : nystrom(features, weight, kmeans_landmarks{}, options) {}

    /// And with a `landmark_choice` other than k-means.
    template <class Derived, class Kernel, class Landmarks>
        requires(!std::convertible_to<Landmarks, nystrom_options>)
    nystrom(const Eigen::DenseBase<Derived>& features, const Kernel& weight, const Landmarks& choose,
            const nystrom_options& options = {})
        : factored_basis(detail::build_nystrom(detail::view_of("graphml::nystrom", features),
                                               detail::erase_kernel(weight), detail::with_context(choose), options)),
          threads_(options.threads), progress_(options.progress) {}

    /// The width of a built-in kernel; 0 for any other.
    [[nodiscard]] double width() const { return factors_in(*this)->kernel.width; }

    /// The eigenvectors at new points. It takes the same time for each as the basis did, or less.
    template <class Derived>
    [[nodiscard]] extended_basis extend(const Eigen::DenseBase<Derived>& features,
                                        const std::stop_token& stop = {}) const {
        return extended_basis(detail::extend_nystrom(*factors_in(*this),
                                                     detail::view_of("graphml::nystrom::extend", features),
                                                     {.threads = threads_, .progress = progress_, .stop = stop}));
    }

private:
    int threads_;
    bool progress_;
};

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/bases/nystrom_factors.hpp>
#endif
