#pragma once

#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <span>
#include <vector>

namespace starling::knn {

/// The type of `others`.
struct others_t {
    explicit others_t() = default;
};

/// In the place of a matrix of queries: each of the index's own points looks for the others. A copy of the point is
/// such another.
inline constexpr others_t others{};

/// Any Eigen matrix, array or expression.
template <class Matrix>
concept dense = requires(const Matrix& matrix) { []<class Derived>(const Eigen::DenseBase<Derived>&) {}(matrix); };

/// A matrix with a query in each row, or `others`.
template <class Queries>
concept query_rows = dense<Queries> || std::same_as<Queries, others_t>;

/// One radius, or several: a number, an Eigen vector, a range of numbers or a list in braces.
class radii {
public:
    // NOLINTBEGIN(google-explicit-constructor): it stands for its argument
    template <std::convertible_to<double> Number>
        requires(!dense<Number>)
    radii(const Number& radius) : one_(static_cast<double>(radius)) {}

    radii(std::initializer_list<double> list) : is_one_(list.size() == 1), several_(list) {
        if (is_one_) one_ = several_[0];
    }

    template <dense Vector>
    radii(const Vector& vector)
        : is_one_(Vector::SizeAtCompileTime == 1), several_(static_cast<std::size_t>(vector.size())) {
        support::require(vector.rows() == 1 || vector.cols() == 1 || vector.size() == 0, "knn: the radii are ",
                         vector.rows(), " by ", vector.cols(), "; give one row or one column");
        Eigen::Map<Eigen::MatrixXd>(several_.data(), vector.rows(), vector.cols()) =
            vector.derived().matrix().template cast<double>();
        if (is_one_) one_ = several_[0];
    }

    template <class Range>
        requires(!dense<Range>) && std::convertible_to<std::ranges::range_value_t<const Range>, double> &&
                (!std::same_as<std::ranges::range_value_t<const Range>, char>)
    radii(const Range& range) : is_one_(false) {
        for (const auto radius : range) several_.push_back(static_cast<double>(radius));
    }
    // NOLINTEND(google-explicit-constructor)

    /// Whether it was given as a single number, which then holds for every query.
    [[nodiscard]] bool is_one() const { return is_one_; }

    /// All of them.
    [[nodiscard]] std::span<const double> values() const { return is_one_ ? std::span(&one_, 1) : several_; }

private:
    double one_ = 0;
    bool is_one_ = true;
    std::vector<double> several_;
};

} // namespace starling::knn
