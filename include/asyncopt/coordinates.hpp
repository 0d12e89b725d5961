#pragma once

#include <Eigen/Core>

#include <initializer_list>
#include <vector>

namespace starling::asyncopt {

/// A point or a set of bounds as an argument: write a list in braces, a std::vector or any Eigen vector.
/// Eigen itself would take `{3, 1}` for a size.
class coordinates {
public:
    // NOLINTBEGIN(*-explicit-*): converting is its job
    coordinates(std::initializer_list<double> entries) : coordinates(std::vector(entries)) {}
    coordinates(const std::vector<double>& entries)
        : entries_(Eigen::VectorXd::Map(entries.data(), std::ssize(entries))) {}

    template <class Derived>
    coordinates(const Eigen::DenseBase<Derived>& entries)
        : entries_(entries.derived().template cast<double>().reshaped()) {}
    // NOLINTEND(*-explicit-*)

    [[nodiscard]] const Eigen::VectorXd& vector() const { return entries_; }

private:
    Eigen::VectorXd entries_;
};

} // namespace starling::asyncopt
