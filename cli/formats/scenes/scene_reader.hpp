#pragma once

#include "formats/scenes/band_plan.hpp"

#include <starling/matrix.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <vector>

namespace starling::cli {

/// Reads the points of a table, an image or a video as rows of floats, with NaN in those that have no data. It holds
/// some lines at a time, or all if they are few.
class scene_reader {
public:
    /// Of the `wanted` bands, it leaves out those that are marked as bad. Unless it `needs_all`, it does so with those
    /// that lack data in most pixels of a frame.
    scene_reader(scene_layout layout, const std::vector<std::size_t>& wanted, bool needs_all, int threads);

    [[nodiscard]] const scene_layout& layout() const { return layout_; }
    [[nodiscard]] const band_plan& plan() const { return plan_; }
    [[nodiscard]] std::size_t columns() const { return plan_.bands.size(); }

    /// Whole lines of an image, or any rows of a table. The view lasts until the next call.
    Eigen::Map<const row_matrix<float>> read(std::size_t first, std::size_t count);

private:
    /// The rows as they are stored, with NaN only in the bands that lack data.
    Eigen::Map<row_matrix<float>> held(std::size_t first, std::size_t count);
    [[nodiscard]] std::size_t points_at_once() const;
    void decode(std::size_t first, std::size_t end, float* to) const;
    std::vector<std::size_t> bands_with_data();

    scene_layout layout_;
    int threads_;
    band_plan plan_;
    support::shared_array<float> buffer_;
    std::size_t first_ = 0; ///< the points in the buffer
    std::size_t end_ = 0;
};

} // namespace starling::cli
