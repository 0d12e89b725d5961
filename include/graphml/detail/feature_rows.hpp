#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/row_reader.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

namespace starling::graphml::detail {

inline constexpr Index max_points = 2'000'000'000;
inline constexpr Index max_features = 1'000'000;

/// Up to `count` of the rows, in random order.
inline row_list sample_of(row_list rows, Index count, random_stream& random) {
    count = std::min(count, rows.size());
    for (Index i = 0; i < count; ++i) std::swap(rows[i], rows[i + random.below(rows.size() - i)]);
    return rows.head(count);
}

template <class Derived>
double median_of(const Eigen::DenseBase<Derived>& values) {
    Eigen::VectorXd copy = values;
    std::nth_element(copy.begin(), copy.begin() + copy.size() / 2, copy.end());
    return copy[copy.size() / 2];
}

/// A user's matrix, which must outlive this, read a chunk at a time. Rows with no data are left out: those that are not
/// finite, and zero ones where rows are scaled to unit length.
class feature_rows {
public:
    template <class Derived>
    feature_rows(std::string_view call, const Eigen::DenseBase<Derived>& features, bool unit_length, int threads)
        : total_(features.rows()), dimension_(features.cols()), unit_length_(unit_length) {
        static_assert(std::is_arithmetic_v<typename Derived::Scalar>, "graphml: features must be real numbers");
        require(total_ <= max_points, call, ": there are ", total_, " points; the limit is ", max_points);
        require(dimension_ >= 1 && dimension_ <= max_features, call, ": the features have ", dimension_,
                " columns; use 1 to ", max_features, ", with each point in a row");
        if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0) {
            look_at(features.derived(), threads);
        } else {
            require_memory(static_cast<double>(total_) * static_cast<double>(dimension_) *
                               sizeof(typename Derived::Scalar),
                           call, ": a copy of the features");
            const auto copy = std::make_shared<const row_matrix<typename Derived::Scalar>>(features);
            owner_ = copy;
            look_at(*copy, threads);
        }
    }

    [[nodiscard]] Index total() const { return total_; }
    [[nodiscard]] Index dimension() const { return dimension_; }
    [[nodiscard]] const row_list& kept() const { return kept_; }

    void require_some(std::string_view call) const {
        require(total_ > 0, call, ": there are no points");
        require(kept_.size() > 0, call, ": none of the ", total_, " points has data; each is ",
                unit_length_ ? "zero, " : "", "NaN or infinite");
    }

    /// Writes some of the kept rows to the top of `to`.
    void read(const Eigen::Ref<const row_list>& rows, const frame& f, const panel<float>& to) const {
        read_(rows, f, to);
    }

    [[nodiscard]] row_matrix<float> gather(const row_list& rows, const frame& f, int threads) const {
        row_matrix<float> all(rows.size(), dimension_);
        for_chunks(rows.size(), threads, [&] {
            return [&, x = panel<float>(chunk_rows, dimension_)](chunk c) {
                read(rows.segment(c.first, c.size), f, x);
                all.middleRows(c.first, c.size) = x.top(c.size);
            };
        });
        return all;
    }

    [[nodiscard]] frame identity() const { return {Eigen::RowVectorXd::Zero(dimension_), 1}; }

    /// A frame in which most points lie about 1 from the origin. It goes by medians, which no wild pixel moves.
    [[nodiscard]] frame natural_frame() const {
        const Index size = std::min<Index>(kept_.size(), 255);
        Eigen::MatrixXd some(size, dimension_);
        for (Index i = 0; i < size; ++i) some.row(i) = exact_row_(kept_[(2 * i + 1) * kept_.size() / (2 * size)]);
        frame f = identity();
        for (Index j = 0; j < dimension_; ++j) f.centre[j] = median_of(some.col(j));
        const Eigen::VectorXd gaps = (some.rowwise() - f.centre).cwiseAbs().rowwise().maxCoeff();
        for (const double gap : {median_of(gaps), gaps.maxCoeff(), f.centre.cwiseAbs().maxCoeff()}) {
            if (!std::isnormal(gap)) continue;
            f.scale = 1 / gap;
            break;
        }
        return f;
    }

private:
    template <class Matrix>
    void look_at(const Matrix& features, int threads) {
        row_reader<typename Matrix::Scalar> reader(features, unit_length_);
        kept_ = reader.survey(threads);
        const auto shared = std::make_shared<const decltype(reader)>(std::move(reader));
        exact_row_ = [shared](Index row) { return shared->exact(row); };
        read_ = [shared](const Eigen::Ref<const row_list>& rows, const frame& f, const panel<float>& to) {
            shared->read(rows, f, to);
        };
    }

    Index total_;
    Index dimension_;
    bool unit_length_;
    row_list kept_;
    std::shared_ptr<const void> owner_;
    std::function<Eigen::RowVectorXd(Index)> exact_row_;
    std::function<void(const Eigen::Ref<const row_list>&, const frame&, const panel<float>&)> read_;
};

} // namespace starling::graphml::detail
