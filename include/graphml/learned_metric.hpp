#pragma once

#include <graphml/detail/discriminant.hpp>
#include <graphml/detail/feature_rows.hpp>
#include <graphml/detail/known_labels.hpp>
#include <graphml/detail/transforms.hpp>
#include <graphml/kernels/kernel.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

namespace starling::graphml {

struct learned_metric_options {
    std::uint64_t seed = 0;
    int threads = 0; ///< 0 is OpenMP's count. The metric is the same for any count
};

/// Learns from some labels which differences between points tell classes apart, and which are noise. It maps features
/// to new ones for the `gaussian` kernel. If cross-validation shows no gain, those keep the distances of `kernel`.
class learned_metric {
public:
    /// `features` and `labels` are as for `nystrom` and `mbo`. The kernel's width plays no part.
    template <class Derived, class Labels>
    learned_metric(const Eigen::DenseBase<Derived>& features, const Eigen::DenseBase<Labels>& labels,
                   const learned_metric_options& options = {})
        : learned_metric(features, labels, cosine{}, options) {}

    template <class Derived, class Labels, detail::radial Kernel>
    learned_metric(const Eigen::DenseBase<Derived>& features, const Eigen::DenseBase<Labels>& labels,
                   const Kernel& /*kernel*/, const learned_metric_options& options = {})
        : threads_(support::thread_count(call, options.threads)), unit_length_(std::same_as<Kernel, cosine>) {
        learn(detail::feature_rows(call, features, unit_length_, threads_),
              detail::checked_labels(call, labels, features.rows()), options.seed);
    }

    /// Whether anything was learned. Nothing is from under 5 labels, over 100 classes or over 1,000 columns.
    [[nodiscard]] bool helps() const { return map_.rows() > 0; }

    /// The new features of these points or any others, with NaN for those that have no data.
    template <class Derived>
    [[nodiscard]] row_matrix<float> operator()(const Eigen::DenseBase<Derived>& features) const {
        const detail::feature_rows rows(call, features, unit_length_, threads_);
        support::require_memory(static_cast<double>(features.size()) * sizeof(float), call, ": the new features");
        row_matrix<float> mapped(features.rows(), features.cols());
        apply(rows, mapped);
        return mapped;
    }

    /// The same in the memory of the old.
    [[nodiscard]] row_matrix<float> operator()(row_matrix<float>&& features) const {
        apply(detail::feature_rows(call, features, unit_length_, threads_), features);
        return std::move(features);
    }

private:
    static constexpr std::string_view call = "graphml::learned_metric";

    template <detail::lazy = void>
    void learn(const detail::feature_rows& rows, const Eigen::VectorXi& labels, std::uint64_t seed) {
        using namespace detail;
        rows.require_some(call);
        frame_ = rows.natural_frame();
        random_stream random(seed);
        row_list labelled = rows.kept();
        const auto end =
            std::remove_if(labelled.begin(), labelled.end(), [&](int row) { return labels[row] == unlabeled; });
        labelled = sample_of(labelled.head(end - labelled.begin()), 4000, random);
        // In the order of their classes, each class's labels fall into different folds.
        std::sort(labelled.begin(), labelled.end(), [&](int a, int b) {
            const auto key = [&](int row) {
                return std::pair(labels[row], derive_seed(seed, static_cast<std::uint64_t>(row)));
            };
            return key(a) < key(b);
        });
        std::map<int, int> places;
        Eigen::VectorXi codes = labels(labelled);
        for (int& code : codes) code = places.try_emplace(code, static_cast<int>(places.size())).first->second;
        if (codes.size() < 5 || places.size() > 100 || rows.dimension() > 1000) return;

        // Unit rows vary little along their common direction, which leaves it free for the brightness.
        frame f = frame_;
        if (unit_length_) f.brightness = 0.3 * f.centre.normalized();
        const row_list some = sample_of(rows.kept(), 2000, random);
        const row_matrix<double> sample = rows.gather(some, f, threads_).cast<double>();
        const Eigen::VectorXd variances =
            (sample.rowwise() - sample.colwise().mean()).array().square().colwise().mean();
        if (unit_length_) f.centre += sample.colwise().mean() / f.scale;
        const examples lit{rows.gather(labelled, f, threads_), codes};
        if (!discriminant_helps({rows.gather(labelled, frame_, threads_), codes}, lit, variances, threads_)) return;
        frame_ = f;
        map_ = discriminant_map(lit, variances, threads_);
    }

    template <detail::lazy = void>
    void apply(const detail::feature_rows& rows, row_matrix<float>& to) const {
        using namespace detail;
        require(rows.dimension() == frame_.centre.size(), call, ": the points have ", rows.dimension(),
                " columns, but those that it learned from had ", frame_.centre.size());
        const row_list& kept = rows.kept();
        for_chunks(kept.size(), threads_, [&] {
            return [&, x = panel<float>(chunk_rows, to.cols()), y = panel<float>(chunk_rows, map_.columns())](chunk c) {
                rows.read(kept.segment(c.first, c.size), frame_, x);
                if (helps()) multiply<float>(x.top(c.size), map_, y);
                for (Index i = 0; i < c.size; ++i) to.row(kept[c.first + i]) = (helps() ? y : x).view().row(i);
            };
        });
        for (Index row = 0, next = 0; row < to.rows(); ++row) {
            if (next < kept.size() && kept[next] == row) {
                ++next;
            } else {
                to.row(row).setConstant(no_data);
            }
        }
    }

    int threads_;
    bool unit_length_;
    detail::frame frame_;
    detail::panel<float> map_;
};

} // namespace starling::graphml
