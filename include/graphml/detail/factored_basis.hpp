#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/feature_rows.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace starling::graphml::detail {

/// A tall matrix of floats that starts without values. Copies share it.
class tall_matrix {
public:
    tall_matrix() = default;

    tall_matrix(std::string_view call, Index rows, Index columns) : rows_(rows), columns_(columns) {
        require_room(call, rows, columns);
        values_ = shared_array<float>(static_cast<std::size_t>(rows * columns));
    }

    static void require_room(std::string_view call, Index rows, Index columns) {
        require_memory(static_cast<double>(rows) * static_cast<double>(columns) * sizeof(float), call, ": a basis of ",
                       rows, " by ", columns);
    }

    [[nodiscard]] Eigen::Map<row_matrix<float>> view() const { return {values_.data(), rows_, columns_}; }
    [[nodiscard]] Eigen::Map<row_matrix<float>> rows(chunk c) const {
        return {values_.data() + c.first * columns_, c.size, columns_};
    }

    /// Threads that meet a fresh huge page together would each clear one. Here each takes pages of its own.
    void claim_pages(int threads) const {
        constexpr std::size_t page = huge_page / sizeof(float);
        if (threads > 1) for_each_piece(values_.size(), page, threads, [&](piece p) { values_[p.begin] = 0; });
    }

    /// The memory of the chunk that starts at this row, which may be past the last.
    [[nodiscard]] std::span<const float> chunk_at(Index first) const {
        return values_.span().subspan(static_cast<std::size_t>(first * columns_),
                                      static_cast<std::size_t>(std::min(chunk_rows, rows_ - first) * columns_));
    }

private:
    Index rows_ = 0;
    Index columns_ = 0;
    shared_array<float> values_;
};

/// Eigenvectors as the product `factor * mixing`, which is never formed: it would cost as much as the rest of a basis.
struct factors {
    Index total = 0; ///< the points, with those that have no data
    row_list kept;   ///< the point of each row of the factor
    tall_matrix factor;
    Eigen::MatrixXd mixing;
    Eigen::VectorXd eigenvalues;
    bool unit_length = false;   ///< whether the kernel compares directions
    Eigen::VectorXi components; ///< for each row its connected part, numbered from 0; empty if all are one
};

/// The same for a basis and its extensions, and hardly ever for two bases.
inline std::uint64_t id_of(const factors& basis) {
    std::uint64_t id = 1;
    for (const double value : basis.mixing.reshaped()) id = derive_seed(id, std::bit_cast<std::uint64_t>(value));
    return id;
}

/// What the built-in bases have in common. Copies share their data.
class factored_basis {
public:
    explicit factored_basis(factors data) : data_(std::make_shared<const factors>(std::move(data))) {}

    // Moving copies, so that no basis is ever left empty.
    factored_basis(const factored_basis&) = default;
    factored_basis& operator=(const factored_basis&) = default;
    factored_basis(factored_basis&& other) noexcept : data_(other.data_) {} // NOLINT(performance-move-constructor-init)
    factored_basis& operator=(factored_basis&& other) noexcept { return *this = other; }
    ~factored_basis() = default;

    /// The number of points, with those that have no data.
    [[nodiscard]] Index size() const { return data_->total; }

    /// Of the normalised Laplacian I - D^-1/2 W D^-1/2, from the lowest.
    [[nodiscard]] const Eigen::VectorXd& eigenvalues() const { return data_->eigenvalues; }

    /// One in each column, with zeros for the points that have no data. They are computed anew at each call.
    [[nodiscard]] row_matrix<float> eigenvectors() const {
        const panel<float> mixing(data_->mixing);
        row_matrix<float> all = row_matrix<float>::Zero(size(), mixing.columns());
        for_chunks(data_->kept.size(), 1, [&] {
            return [&, some = panel<float>(chunk_rows, mixing.columns())](chunk c) {
                multiply<float>(data_->factor.rows(c), mixing, some);
                for (Index i = 0; i < c.size; ++i) all.row(data_->kept[c.first + i]) = some.view().row(i);
            };
        });
        return all;
    }

    friend std::shared_ptr<const factors> shared_factors(const factored_basis& b) { return b.data_; }

private:
    std::shared_ptr<const factors> data_;
};

} // namespace starling::graphml::detail
