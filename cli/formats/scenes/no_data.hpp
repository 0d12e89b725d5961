#pragma once

#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <string>
#include <vector>

// Bands and points without data. `blank` is a pixel whose stored numbers are all 0.
namespace starling::cli {

/// The columns that, in each frame, most of a sample of the pixels with any data have.
std::vector<Eigen::Index> bands_with_data(const row_matrix<float>& x, Eigen::Index pixels_in_frame,
                                          const std::vector<float>& blank, const std::string& name);

/// In place. `columns` ascend.
void keep_columns(row_matrix<float>& x, const std::vector<Eigen::Index>& columns);

/// Fills with NaN each row that lacks a number, or equals `blank` if that is not empty.
void mark_points_without_data(row_matrix<float>& x, const std::vector<float>& blank, int threads);

} // namespace starling::cli
