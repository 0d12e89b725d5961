#pragma once

#include <graphml/detail/fit/block_reader.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <vector>

// The tiles of a large scene on which place is judged, and labels are spread to their neighbours.
namespace starling::graphml::detail {

/// Some images, cut into tiles from their top left corners. Those at the far edges may reach beyond them.
class tiling {
public:
    tiling(image_shape image, Index side)
        : image_(image), tile_{std::min(side, image.height), std::min(side, image.width)},
          down_((image.height - 1) / tile_.height + 1), across_((image.width - 1) / tile_.width + 1) {}

    [[nodiscard]] image_shape tile() const { return tile_; }
    [[nodiscard]] Index area() const { return tile_.height * tile_.width; }
    [[nodiscard]] Index tiles_in(Index pixels) const {
        return pixels / (image_.height * image_.width) * down_ * across_;
    }

    [[nodiscard]] Index tile_of(Index pixel) const {
        const Index line = pixel / image_.width;
        return (line / image_.height * down_ + line % image_.height / tile_.height) * across_ +
               pixel % image_.width / tile_.width;
    }

    /// The pixels of a tile's line `y`; none if that is below its image.
    [[nodiscard]] chunk line_of(Index tile, Index y) const {
        const Index line = tile / across_ % down_ * tile_.height + y;
        const Index left = tile % across_ * tile_.width;
        return {(tile / across_ / down_ * image_.height + line) * image_.width + left,
                line < image_.height ? std::min(tile_.width, image_.width - left) : 0};
    }

private:
    image_shape image_;
    image_shape tile_;
    Index down_;
    Index across_;
};

struct chosen_tiles {
    tiling grid;
    row_list numbers; ///< from the lowest
    bool hold_all_labels = false;
};

/// The largest tiles of which 50,000 pixels hold every label, or else some of those that hold any. Others, at random,
/// bring them to 16,000 pixels; if points `with_data` are known, they are those that hold one.
template <lazy = void>
chosen_tiles choose_tiles(const block_reader& source, const row_list& with_data, random_stream& random) {
    constexpr Index most_pixels = 50'000;
    const tiling finest(source.image(), 8);
    std::vector<bool> is_labeled(static_cast<std::size_t>(finest.tiles_in(source.rows())));
    for (chunk c = source.block_at(0); source.has_labels() && c.size > 0; c = source.block_at(c.end())) {
        const Eigen::VectorXi labels = source.labels(c);
        for (Index i = 0; i < c.size; ++i) {
            if (labels[i] != unlabeled) is_labeled[static_cast<std::size_t>(finest.tile_of(c.first + i))] = true;
        }
    }
    const auto labeled_tiles = [&](const tiling& grid) {
        std::vector<int> tiles;
        for (Index tile = 0; tile < std::ssize(is_labeled); ++tile) {
            if (is_labeled[static_cast<std::size_t>(tile)])
                tiles.push_back(static_cast<int>(grid.tile_of(finest.line_of(tile, 0).first)));
        }
        std::sort(tiles.begin(), tiles.end());
        return row_list(row_list::Map(tiles.data(), std::unique(tiles.begin(), tiles.end()) - tiles.begin()));
    };
    chosen_tiles chosen{tiling(source.image(), 32), {}};
    for (Index side = source.has_labels() ? 64 : 32; side >= 8 && !chosen.hold_all_labels; side /= 2) {
        const tiling grid(source.image(), side);
        chosen.hold_all_labels = labeled_tiles(grid).size() * grid.area() <= most_pixels;
        if (chosen.hold_all_labels) chosen.grid = grid;
    }
    const row_list labeled = sample_of(labeled_tiles(chosen.grid), most_pixels / chosen.grid.area(), random);
    std::set<int> numbers(labeled.begin(), labeled.end());
    for (int trial = 0; trial < 1000 && std::ssize(numbers) * chosen.grid.area() < 16'000; ++trial) {
        const Index pixel =
            with_data.size() > 0 ? with_data[random.below(with_data.size())] : random.below(source.rows());
        numbers.insert(static_cast<int>(chosen.grid.tile_of(pixel)));
    }
    chosen.numbers.resize(std::ssize(numbers));
    std::copy(numbers.begin(), numbers.end(), chosen.numbers.begin());
    return chosen;
}

} // namespace starling::graphml::detail
