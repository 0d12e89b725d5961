#pragma once

#include <graphml/column_origin.hpp>
#include <graphml/detail/classifiers/known_labels.hpp>
#include <graphml/detail/fit/working_features.hpp>
#include <graphml/image_shape.hpp>
#include <graphml/point_source.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::graphml::detail {

/// Reads a source block by block, takes an origin from its columns, rounds them to floats, blanks the pixels that hold
/// a fill value, and averages patches.
class block_reader {
public:
    /// The source must outlive it. `origin` may be empty. The options are those of `fit` or of `predict`.
    template <class Options>
    block_reader(const point_source& source, const Options& options, int patch, Eigen::VectorXd origin, run_context run)
        : source_(&source), image_(options.image), patch_(patch), origin_(std::move(origin)), run_(std::move(run)) {
        if (!image_.empty()) fill_values_ = options.fill_values;
    }

    [[nodiscard]] Index rows() const { return source_->rows; }
    [[nodiscard]] Index columns() const { return source_->columns; }
    [[nodiscard]] image_shape image() const { return image_; }
    [[nodiscard]] bool has_labels() const { return static_cast<bool>(source_->labels); }

    /// The rows of the block that starts at this one: some million numbers, of which a row has `extra` beside its own.
    /// In an image they are whole lines, and with patches those of one image.
    [[nodiscard]] chunk block_at(Index first, Index extra = 0) const {
        const Index numbers = Index{2'000'000} * std::clamp(run_.threads, 2, 8);
        const Index size = std::clamp<Index>(numbers / (columns() + extra) / chunk_rows, 4, 2048) * chunk_rows;
        if (image_.empty()) return {first, std::min(size, rows() - first)};
        const Index left = patch_ > 1 ? image_.height - first / image_.width % image_.height : rows();
        const Index lines = std::min(std::max<Index>(size / image_.width, patch_), left);
        return {first, std::min(lines * image_.width, rows() - first)};
    }

    /// A block, or all rows.
    template <lazy = void>
    [[nodiscard]] working_features features(chunk block) const {
        if (patch_ == 1) return rounded(block);
        const Index width = image_.width;
        const Index above = std::min<Index>(patch_ / 2, block.first / width % image_.height);
        const Index below = std::min<Index>(patch_ / 2, image_.height - 1 - (block.end() - 1) / width % image_.height);
        working_features x = rounded({block.first - above * width, block.size + (above + below) * width});
        average_patches(x.writable(run_), {std::min(x.view.rows / width, image_.height), width}, patch_, run_);
        if (above + below > 0) x.replace(x.owned.middleRows(above * width, block.size));
        return x;
    }

    template <lazy = void>
    [[nodiscard]] Eigen::VectorXi labels(chunk block) const {
        if (!has_labels()) return Eigen::VectorXi::Constant(block.size, unlabeled);
        return checked_labels(run_.call, source_->labels(block.first, block.size), block.size);
    }

    /// The column_origin of each column of a table with more digits than floats have, by its first rows; else zeros.
    template <lazy = void>
    [[nodiscard]] Eigen::VectorXd table_origin() const {
        Eigen::VectorXd origin = Eigen::VectorXd::Zero(columns());
        if (!image_.empty() || !read({0, 1}).as_double) return origin;
        const feature_view some = read({0, std::min(rows(), std::max<Index>(4'000'000 / columns(), 1000))});
        for (Index j = 0; j < columns(); ++j) {
            feature_view column = some;
            column.data += j * some.column_step * static_cast<Index>(some.number_bytes);
            column.columns = 1;
            origin[j] = column_origin(static_cast<std::size_t>(some.rows), [&](std::size_t row) {
                double value = 0;
                column.convert(column, static_cast<Index>(row), &value);
                return value;
            });
        }
        return origin;
    }

private:
    [[nodiscard]] feature_view read(chunk block) const {
        throw_if_stopped(run_.call, run_.stop);
        feature_view view = source_->read(block.first, block.size).view;
        require(view.rows == block.size && view.columns == columns(), run_.call, ": the source was asked for ",
                block.size, " points of ", columns(), " columns, but gave ", view.rows, " of ", view.columns);
        return view;
    }

    template <lazy = void>
    [[nodiscard]] working_features rounded(chunk block) const {
        working_features x{read(block)};
        const row_list filled = rows_holding(x.view, fill_values_, run_);
        const double* const origin = origin_.isZero(0) ? nullptr : origin_.data();
        if (origin != nullptr || x.view.as_double) x.replace(marked_copy<float>(x.view, {0, block.size}, run_, origin));
        for (const int row : filled) std::fill_n(&x.writable(run_)(row, 0), columns(), no_data);
        return x;
    }

    const point_source* source_;
    image_shape image_;
    int patch_;
    Eigen::VectorXd origin_;
    run_context run_;
    std::vector<double> fill_values_;
};

/// Refuses a source that is beyond the limits, or that disagrees with the options of a call.
template <class Options>
void check_source(std::string_view call, const point_source& source, const Options& options) {
    require(source.read && source.rows >= 0, call, ": the source needs `read`, and its numbers of rows and columns");
    check_features(call, source.rows, source.columns, 0);
    if (!options.image.empty()) require_images(call, source.rows, options.image);
    const Index origins = options.origin.size();
    require(origins == 0 || (origins == source.columns && is_finite(options.origin.data(), origins)), call,
            ": the origin has ", origins, " numbers; give a finite one for each of the ", source.columns, " columns");
}

/// A sink that gathers the blocks of so many points in `all`.
inline result_sink gather_into(result& all, std::string_view call, Index points) {
    return [&all, call, points](Index first, const result& block) {
        if (first == 0) all = blank_result(call, points, block.classes);
        std::copy_n(block.labels.data(), block.labels.size(), all.labels.data() + first);
        std::copy_n(block.scores.data(), block.scores.size(), all.scores.data() + first * all.scores.cols());
    };
}

} // namespace starling::graphml::detail
