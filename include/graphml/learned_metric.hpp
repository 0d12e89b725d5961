#pragma once

#include <graphml/detail/features/metric_map.hpp>
#include <graphml/detail/input/checked_labels.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/kernels/kernel.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstdint>
#include <stop_token>
#include <string_view>
#include <utility>

namespace starling::graphml {

/// The settings of a `learned_metric`.
struct learned_metric_options {
    std::uint64_t seed = 0;    ///< for the samples and the folds
    int threads = 0;           ///< 0 is OpenMP's count. The metric is the same for any count
    std::stop_token stop = {}; ///< ends the construction with a stopped_error
};

namespace detail {

/// What cross-validation must show. Labels of adjacent pixels predict each other with any metric, so no gain can show.
enum class metric_use : std::uint8_t { if_better, unless_worse };

template <lazy = void>
metric_map learn_metric(const feature_view& features, const Eigen::VectorXi& labels, bool unit_length,
                        const learned_metric_options& options, metric_use use = metric_use::if_better);

/// `to` is empty, or is what `features` views.
template <lazy = void>
void apply_metric(const metric_map& metric, const feature_view& features, row_matrix<float>& to,
                  const learned_metric_options& options);

} // namespace detail

/// Learns from some labels which differences between points tell classes apart, and which are noise, by regularised
/// linear discriminant analysis. It maps features to new ones for the `gaussian` kernel. If cross-validation shows no
/// gain, those keep the distances of the kernel that it was given.
class learned_metric {
public:
    /// `features` and `labels` are as for `nystrom` and `mbo`.
    template <class Derived, class Labels>
    learned_metric(const Eigen::DenseBase<Derived>& features, const Eigen::DenseBase<Labels>& labels,
                   const learned_metric_options& options = {})
        : learned_metric(features, labels, cosine{}, options) {}

    /// With a `built_in_kernel`, whose width has no effect.
    template <class Derived, class Labels, class Kernel>
        requires(!std::convertible_to<Kernel, learned_metric_options>)
    learned_metric(const Eigen::DenseBase<Derived>& features, const Eigen::DenseBase<Labels>& labels,
                   const Kernel& /*kernel*/, const learned_metric_options& options = {})
        : map_(detail::learn_metric(detail::view_of(call, features),
                                    detail::checked_labels(call, labels, features.rows()), std::same_as<Kernel, cosine>,
                                    options)),
          threads_(options.threads) {
        static_assert(built_in_kernel<Kernel>, "graphml: a learned_metric takes only the kernels cosine and gaussian");
    }

    /// Whether anything was learned. Nothing is from under 5 labels, over 100 classes or over 1,000 columns.
    [[nodiscard]] bool helps() const { return map_.matrix.size() > 0; }

    /// The new features of these points or any others, with NaN for those that have no data.
    template <class Derived>
    [[nodiscard]] row_matrix<float> operator()(const Eigen::DenseBase<Derived>& features,
                                               const std::stop_token& stop = {}) const {
        row_matrix<float> mapped;
        detail::apply_metric(map_, detail::view_of(call, features), mapped, {.threads = threads_, .stop = stop});
        return mapped;
    }

    /// The same in the memory of the old.
    template <detail::lazy = void>
    [[nodiscard]] row_matrix<float> operator()(row_matrix<float>&& features, const std::stop_token& stop = {}) const {
        detail::apply_metric(map_, detail::view_of(call, features), features, {.threads = threads_, .stop = stop});
        return std::move(features);
    }

private:
    static constexpr std::string_view call = "graphml::learned_metric";

    detail::metric_map map_;
    int threads_;
};

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/features/metric_learning.hpp>
#endif
