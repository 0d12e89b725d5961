#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/detail/input/rescaling.hpp>
#include <graphml/detail/input/row_reader.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace starling::graphml::detail {

inline std::span<const int> rows_in(const row_list& rows, chunk c) {
    return {rows.data() + c.first, static_cast<std::size_t>(c.size)};
}

/// Up to `count` of the rows, in random order: the first steps of a Fisher-Yates shuffle.
inline row_list sample_of(row_list rows, Index count, random_stream& random) {
    row_list sample(std::min(count, rows.size()));
    for (Index i = 0; i < sample.size(); ++i)
        sample[i] = std::exchange(rows[i + random.below(rows.size() - i)], rows[i]);
    return sample;
}

inline double median_of(std::vector<double> values) {
    std::nth_element(values.begin(), values.begin() + std::ssize(values) / 2, values.end());
    return values[values.size() / 2];
}

/// The rows of a feature_view that have data, read a chunk at a time. A row has none if it is not finite, or is zero
/// where rows are scaled to unit length.
class feature_rows {
public:
    feature_rows(const feature_view& features, bool unit_length, const run_context& run)
        : size_(features.rows), dimension_(features.columns), unit_length_(unit_length),
          reader_(features.open(features, unit_length)), with_data_(reader_->find_rows_with_data(run)) {}

    /// With the rows that have no data.
    [[nodiscard]] Index size() const { return size_; }
    [[nodiscard]] Index dimension() const { return dimension_; }
    [[nodiscard]] const row_list& with_data() const { return with_data_; }

    void require_data(std::string_view call) const {
        require(size_ > 0, call, ": there are no points");
        require(with_data_.size() > 0, call, ": none of the ", size_, " points has data; each is ",
                unit_length_ ? "zero, " : "", "NaN or infinite");
    }

    /// Writes a chunk of a list of rows with data to the top of `to`.
    void read(const row_list& rows, chunk c, const rescaling& by, const panel<float>& to) const {
        reader_->read(rows_in(rows, c), by, to);
    }

    /// A copy of some rows with data.
    [[nodiscard]] row_matrix<float> gather(const row_list& rows, const rescaling& by, const run_context& run) const {
        row_matrix<float> all(rows.size(), dimension_);
        for_chunks(rows.size(), run, [&](chunk_queue& chunks) {
            const panel<float> x(chunk_rows, dimension_);
            for (chunk c; chunks.take(c);) {
                read(rows, c, by, x);
                for (Index i = 0; i < c.size; ++i) std::copy_n(x.data(i), dimension_, &all(c.first + i, 0));
            }
        });
        return all;
    }

    [[nodiscard]] rescaling no_rescaling() const {
        rescaling none{unit_length_, Eigen::RowVectorXd(dimension_)};
        std::fill_n(none.centre.data(), dimension_, 0.0);
        return none;
    }

    /// The centre is each column's median over up to 255 rows, and the scale 1 / their median distance from it in the
    /// maximum norm. No outlier moves either.
    [[nodiscard]] rescaling median_rescaling(double length_power = 0) const {
        const Index count = std::min<Index>(with_data_.size(), 255);
        const panel<double> columns(dimension_, count);
        for (Index i = 0; i < count; ++i) {
            const Eigen::RowVectorXd x =
                reader_->exact(with_data_[(2 * i + 1) * with_data_.size() / (2 * count)], length_power);
            for (Index j = 0; j < dimension_; ++j) columns.data(j)[i] = x[j];
        }
        rescaling by = no_rescaling();
        by.length_power = length_power;
        std::vector<double> distances(static_cast<std::size_t>(count));
        double largest_median = 0;
        for (Index j = 0; j < dimension_; ++j) {
            const double* const column = columns.data(j);
            const double median = by.centre[j] = median_of({column, column + count});
            largest_median = std::max(largest_median, std::abs(median));
            for (std::size_t i = 0; i < distances.size(); ++i)
                distances[i] = std::max(distances[i], std::abs(column[i] - median));
        }
        const double farthest = *std::max_element(distances.begin(), distances.end());
        for (const double unit : {median_of(distances), farthest, largest_median}) {
            if (!std::isnormal(unit)) continue;
            by.scale = 1 / unit;
            break;
        }
        return by;
    }

private:
    Index size_;
    Index dimension_;
    bool unit_length_;
    std::shared_ptr<row_reader> reader_;
    row_list with_data_;
};

} // namespace starling::graphml::detail
