#pragma once

#include <knn/detail/query/points.hpp>
#include <knn/query_arguments.hpp>
#include <starling/support/require.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace starling::knn::detail {

/// The radius of each row of a result.
template <real Scalar>
struct radius_view {
    const Scalar* values = &infinity<Scalar>;
    std::size_t step = 0; ///< 0 if they all share one

    Scalar operator[](std::size_t row) const { return values[row * step]; }
};

template <real Scalar>
Scalar checked_radius(std::string_view call, double radius) {
    require_at_least(call, "radius", radius, 0);
    return rounded<Scalar>(radius);
}

/// A user's radii, rounded as distances are.
template <real Scalar>
class checked_radii {
public:
    checked_radii(std::string_view call, const radii& given) : step_(given.is_one() ? 0 : 1) {
        values_.reserve(given.values().size());
        for (const double radius : given.values()) {
            require(given.is_one() || radius >= 0, call, ": radius ", values_.size(), " is ", radius,
                    "; use 0 or more");
            values_.push_back(checked_radius<Scalar>(call, radius));
        }
    }

    /// There must be one for all of `rows` queries, or one for each.
    checked_radii(std::string_view call, const radii& given, std::size_t rows) : checked_radii(call, given) {
        require(given.is_one() || values_.size() == rows, call, ": there are ", values_.size(), " radii for ", rows,
                " queries; give a single number, or one for each");
    }

    [[nodiscard]] std::span<const Scalar> values() const { return values_; }
    [[nodiscard]] radius_view<Scalar> view() const { return {values_.data(), step_}; }

private:
    std::vector<Scalar> values_;
    std::size_t step_;
};

} // namespace starling::knn::detail
