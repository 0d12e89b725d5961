#pragma once

#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <string>
#include <vector>

// Bands and points without data. `blank` is a pixel whose stored numbers are all 0.
namespace starling::cli {

using points_view = Eigen::Map<row_matrix<float>>;

/// Up to 400 pixels that have some data, among 40,000 that are spread over these.
std::vector<Eigen::Index> pixels_with_data(const points_view& x, const std::vector<float>& blank);

/// Clears `has_data` for each band that most of these pixels lack.
void mark_bands_without_data(const points_view& x, const std::vector<Eigen::Index>& pixels,
                             std::vector<bool>& has_data);

/// Tells the user if many of these pixels look like an undeclared fill value.
void note_flat_pixels(const points_view& x, const std::vector<Eigen::Index>& pixels, const std::string& name);

/// Fills with NaN each row that lacks a number, or equals `blank` if that is not empty.
void mark_points_without_data(points_view x, const std::vector<float>& blank, int threads);

} // namespace starling::cli
