#pragma once

#include <graphml/detail/chunks.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace starling::graphml::detail {

using row_list = Eigen::VectorXi;

/// Points are worked on as floats, at (x - centre) * scale, where neither an offset nor a unit costs any precision.
struct frame {
    Eigen::RowVectorXd centre;
    double scale = 1;
    Eigen::RowVectorXd brightness = {}; ///< if set, added to a row of unit length times the logarithm of its old length
};

/// What holds numbers until they have been centred.
template <class Scalar>
    requires std::is_arithmetic_v<Scalar>
using wide_enough = std::conditional_t<std::numeric_limits<Scalar>::digits <= 24, float, double>;

/// Turns the rows of a matrix in memory into floats. This is all that is compiled anew for each type of number.
template <class Scalar>
    requires std::is_arithmetic_v<Scalar>
class row_reader {
    using wide = wide_enough<Scalar>;
    using row = Eigen::Array<wide, 1, Eigen::Dynamic>;

public:
    template <class Matrix>
    row_reader(const Matrix& m, bool unit_length)
        : data_(m.data()), rows_(m.rows()), size_(m.cols()), down_(m.rowStride()), across_(m.colStride()),
          unit_length_(unit_length) {}

    /// Measures all rows, and returns those that have data. It comes before any other call.
    row_list survey(int threads) {
        row_list kept(rows_);
        shrink_.resize(unit_length_ ? rows_ : 0);
        for_chunks(rows_, threads, [&] {
            return [&, buffer = row(size_)](chunk c) mutable {
                for (Index i = c.first; i < c.first + c.size; ++i) {
                    const auto x = at(i, buffer);
                    const wide squares = x.square().sum();
                    const bool ordinary = squares > wide(1e-25) && squares < wide(1e35);
                    kept[i] =
                        ordinary || (x.allFinite() && !(unit_length_ && (x == 0).all())) ? static_cast<int>(i) : -1;
                    if (unit_length_) shrink_[i] = ordinary ? 1 / std::sqrt(squares) : 0;
                }
            };
        });
        kept.conservativeResize(std::remove(kept.begin(), kept.end(), -1) - kept.begin());
        return kept;
    }

    /// A row outside any frame.
    [[nodiscard]] Eigen::RowVectorXd exact(Index i) const {
        row buffer(size_);
        const Eigen::RowVectorXd x = at(i, buffer).template cast<double>();
        return unit_length_ ? x.stableNormalized() : x;
    }

    void read(const Eigen::Ref<const row_list>& rows, const frame& f, const panel<float>& to) const {
        const row centre = f.centre.cast<wide>();
        const row brightness = f.brightness.cast<wide>();
        const auto scale = static_cast<wide>(std::min<double>(f.scale, std::numeric_limits<wide>::max()));
        const auto write = [&](Index n, const auto& x) {
            constexpr wide farthest = 1e15F; // whose squares can still be summed
            Eigen::Map<Eigen::Array<float, 1, Eigen::Dynamic>, Eigen::Aligned64>(to.data(n), size_) =
                ((x - centre) * scale).min(farthest).max(-farthest).template cast<float>();
        };
        row buffer(size_);
        for (Index n = 0; n < rows.size(); ++n) {
            if (across_ == 1)
                prefetch(data_ + rows[std::min(n + 4, rows.size() - 1)] * down_, static_cast<std::size_t>(size_));
            const auto x = at(rows[n], buffer);
            const wide shrink = unit_length_ ? shrink_[rows[n]] : 1;
            if (shrink > 0 && brightness.size() == 0) [[likely]] {
                write(n, x * shrink);
                continue;
            }
            const wide largest = shrink > 0 ? 1 / shrink : x.abs().maxCoeff();
            buffer = x / largest;
            const wide length = std::sqrt(buffer.square().sum());
            buffer /= length;
            if (brightness.size() > 0) buffer += (std::log(largest) + std::log(length)) * brightness;
            write(n, buffer);
        }
    }

private:
    /// Where a row lies, or else a copy in `buffer`.
    Eigen::Map<const row> at(Index i, row& buffer) const {
        const Scalar* const first = data_ + i * down_;
        if constexpr (std::is_same_v<Scalar, wide>) {
            if (across_ == 1) return {first, size_};
        }
        for (Index j = 0; j < size_; ++j) buffer[j] = static_cast<wide>(first[j * across_]);
        return {buffer.data(), size_};
    }

    const Scalar* data_;
    Index rows_;
    Index size_;
    Index down_;
    Index across_;
    bool unit_length_;
    Eigen::ArrayX<wide> shrink_; ///< 1 / length, or 0 where the squares would overflow or vanish
};

} // namespace starling::graphml::detail
