#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/detail/input/rescaling.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace starling::graphml::detail {

inline constexpr Index max_points = 2'000'000'000;
inline constexpr Index max_features = 1'000'000;

template <lazy>
void check_features(std::string_view call, Index rows, Index columns, std::size_t bytes) {
    require(rows <= max_points, call, ": there are ", rows, " points; the limit is ", max_points);
    require(columns >= 1 && columns <= max_features, call, ": the features have ", columns, " columns; use 1 to ",
            max_features, ", with each point in a row");
    require_memory(static_cast<double>(rows * columns) * static_cast<double>(bytes), call, ": a copy of the features");
}

/// Turns rows of a feature_view into rescaled floats.
class row_reader {
public:
    row_reader() = default;
    row_reader(const row_reader&) = delete;
    row_reader(row_reader&&) = delete;
    row_reader& operator=(const row_reader&) = delete;
    row_reader& operator=(row_reader&&) = delete;
    virtual ~row_reader() = default;

    /// Measures all rows, and returns those that have data. It comes before any other call.
    virtual row_list find_rows_with_data(const run_context& run) = 0;

    /// A row in double, not rescaled but for its length, of which this power is left.
    [[nodiscard]] virtual Eigen::RowVectorXd exact(Index i, double length_power) const = 0;

    /// Writes these rows to the top of `to`.
    virtual void read(std::span<const int> rows, const rescaling& by, const panel<float>& to) const = 0;
};

/// `Wide` holds the numbers until they have been centred.
template <real Wide>
class typed_row_reader final : public row_reader {
    using row = Eigen::Array<Wide, 1, Eigen::Dynamic>;

public:
    typed_row_reader(feature_view features, bool unit_length)
        : features_(std::move(features)), unit_length_(unit_length) {}

    row_list find_rows_with_data(const run_context& run) override {
        row_list found(features_.rows);
        inverse_lengths_.resize(unit_length_ ? features_.rows : 0);
        for_chunks(features_.rows, run, [&](chunk_queue& chunks) {
            row buffer(features_.columns);
            for (chunk c; chunks.take(c);) {
                for (Index i = c.first; i < c.end(); ++i) {
                    const auto x = at(i, buffer);
                    const Wide squares = x.square().sum();
                    const bool ordinary = squares > Wide(1e-25) && squares < Wide(1e35);
                    found[i] = ordinary || has_data(x.data()) ? static_cast<int>(i) : -1;
                    if (unit_length_) inverse_lengths_[i] = ordinary ? 1 / std::sqrt(squares) : 0;
                }
            }
        });
        row_list with_data(std::remove(found.data(), found.data() + found.size(), -1) - found.data());
        std::copy_n(found.data(), with_data.size(), with_data.data());
        return with_data;
    }

    [[nodiscard]] Eigen::RowVectorXd exact(Index i, double length_power) const override {
        row buffer(features_.columns);
        Eigen::RowVectorXd x(features_.columns);
        std::copy_n(at(i, buffer).data(), x.size(), x.data());
        if (!unit_length_) return x;
        return x.stableNormalized() * std::pow(x.stableNorm(), length_power);
    }

    void read(std::span<const int> rows, const rescaling& by, const panel<float>& to) const override {
        const row centre = by.centre.cast<Wide>();
        const row brightness = by.brightness.cast<Wide>();
        const auto scale = static_cast<Wide>(std::min<double>(by.scale, std::numeric_limits<Wide>::max()));
        const auto power = static_cast<Wide>(by.length_power);
        row buffer(features_.columns);
        for (std::size_t n = 0; n < rows.size(); ++n) {
            if (features_.column_step == 1) prefetch_row(rows[std::min(n + 4, rows.size() - 1)]);
            const Wide* values = at(rows[n], buffer).data();
            Wide factor = unit_length_ ? inverse_lengths_[rows[n]] : 1;
            if (factor == 0 || brightness.size() > 0) [[unlikely]] {
                normalize_with_care({values, buffer.size()}, factor, brightness, power, buffer);
                values = buffer.data();
                factor = 1;
            } else if (power > 0) {
                factor = std::pow(factor, 1 - power);
            }
            constexpr Wide farthest = 1e15F; // whose squares can still be summed
            const Eigen::Map<const row> x(values, buffer.size());
            Eigen::Map<Eigen::Array<float, 1, Eigen::Dynamic>, Eigen::Aligned64>(to.data(static_cast<Index>(n)),
                                                                                 x.size()) =
                ((x * factor - centre) * scale).min(farthest).max(-farthest).template cast<float>();
        }
    }

private:
    /// Where a row lies, or else a copy in `buffer`.
    Eigen::Map<const row> at(Index i, row& buffer) const {
        if (features_.in_place)
            return {reinterpret_cast<const Wide*>(features_.data + i * features_.row_bytes), features_.columns};
        features_.convert(features_, i, buffer.data());
        return {buffer.data(), features_.columns};
    }

    void prefetch_row(Index i) const {
        prefetch(features_.data + i * features_.row_bytes,
                 static_cast<std::size_t>(features_.columns) * features_.number_bytes);
    }

    [[nodiscard]] bool has_data(const Wide* x) const {
        bool zero = true;
        for (Index j = 0; j < features_.columns; ++j) {
            if (!std::isfinite(x[j])) return false;
            zero = zero && x[j] == 0;
        }
        return !(unit_length_ && zero);
    }

    /// to = |x|^power x / |x| + log |x| brightness, in two divisions so that no square overflows or vanishes.
    static void normalize_with_care(const Eigen::Map<const row>& x, Wide inverse_length, const row& brightness,
                                    Wide power, row& to) {
        const Wide largest = inverse_length > 0 ? 1 / inverse_length : x.abs().maxCoeff();
        to = x / largest;
        const Wide length = std::sqrt(to.square().sum());
        to /= length;
        if (power > 0) to *= std::pow(largest, power) * std::pow(length, power);
        if (brightness.size() > 0) to += (std::log(largest) + std::log(length)) * brightness;
    }

    feature_view features_;
    bool unit_length_;
    row inverse_lengths_; ///< 0 where the squares would overflow or vanish
};

template <real Wide>
std::shared_ptr<row_reader> open_reader(const feature_view& features, bool unit_length) {
    return std::make_shared<typed_row_reader<Wide>>(features, unit_length);
}

} // namespace starling::graphml::detail
