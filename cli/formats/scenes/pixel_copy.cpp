#include "formats/scenes/pixel_copy.hpp"

#include <starling/support/parallel.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstring>
#include <limits>
#include <span>

namespace starling::cli {
namespace {

/// Of an array whose axes from `first` are rows and columns: whether neighbours in a row lie closer than in a column.
bool lies_by_rows(const stored_array& a, std::size_t first) {
    return a.shape[first + 1] > 1 && (a.shape[first] == 1 || a.steps[first] >= a.steps[first + 1]);
}

/// About two million numbers that lie together.
window tile_size_in_memory(const stored_array& a) {
    const std::size_t pixels = 1 + 2'000'000 / a.shape[3];
    const std::size_t fast = lies_by_rows(a, 1) ? 2 : 1;
    const std::size_t along = std::min(a.shape[fast], pixels);
    const std::size_t across = std::max<std::size_t>(pixels / along, fast == 2 ? 1 : 16);
    return fast == 2 ? window{0, 0, across, along} : window{0, 0, along, across};
}

tile view_of(const stored_array& a, std::size_t frame, const window& w) {
    return {{a.data + frame * a.steps[0] + w.top * a.steps[1] + w.left * a.steps[2],
             a.format,
             {w.rows, w.columns, a.shape[3]},
             {a.steps[1], a.steps[2], a.steps[3]},
             {}}};
}

// A block of this many pixels and bands stays in the first-level cache, and fills whole cache lines on both sides.
constexpr std::size_t block_pixels = 128;
constexpr std::size_t block_bands = 16;

using run_reader = void (*)(const char* from, std::size_t step, std::size_t count, double* to);

template <class Reader>
void read_run(const char* from, std::size_t step, std::size_t count, double* to) {
    if (step == Reader::bytes) { // a constant step lets it run in vectors
        for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<double>(Reader{}(from + i * Reader::bytes));
    } else {
        for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<double>(Reader{}(from + i * step));
    }
}

/// Decodes runs of a tile's pixels band by band, and stores them pixel by pixel.
class run_copier {
public:
    /// The routes' columns follow one another.
    run_copier(const stored_array& a, const std::vector<band_route>& routes) : routes_(routes), band_step_(a.steps[2]) {
        with_reader(a.format, [&]<class Reader>(Reader /*read*/) { read_ = read_run<Reader>; });
        decoders_.reserve(routes.size());
        for (const band_route& route : routes) decoders_.emplace_back(route.coding, a.format);
        by_pixel_ = routes.size() >= 2 * block_bands && band_step_ == a.format.bytes &&
                    routes.back().band - routes[0].band == routes.size() - 1 &&
                    std::ranges::count(routes, routes[0].coding, &band_route::coding) == std::ssize(routes);
    }

    /// The steps lead to the next of `count` pixels, which are at most `block_pixels`.
    void operator()(const char* from, std::size_t from_step, float* to, std::size_t to_step, std::size_t count) {
        if (by_pixel_) {
            for (std::size_t i = 0; i < count; ++i) copy_pixel(from + i * from_step, to + i * to_step);
            return;
        }
        for (std::size_t first = 0; first < routes_.size(); first += block_bands) {
            const std::size_t bands = std::min(block_bands, routes_.size() - first);
            for (std::size_t k = 0; k < bands; ++k) {
                read_(from + routes_[first + k].band * band_step_, from_step, count, stored_.data());
                const band_decoder decode = decoders_[first + k];
                for (std::size_t i = 0; i < count; ++i) block_[k][i] = static_cast<float>(decode(stored_[i]));
            }
            store(to + routes_[first].column, to_step, count, bands);
        }
    }

private:
    void copy_pixel(const char* from, float* to) {
        const band_decoder decode = decoders_[0];
        for (std::size_t first = 0; first < routes_.size(); first += stored_.size()) {
            const std::size_t bands = std::min(stored_.size(), routes_.size() - first);
            read_(from + routes_[first].band * band_step_, band_step_, bands, stored_.data());
            float* const values = to + routes_[first].column;
            for (std::size_t k = 0; k < bands; ++k) values[k] = static_cast<float>(decode(stored_[k]));
        }
    }

    /// Transposes the block, four bands at a time where there are as many.
    void store(float* to, std::size_t step, std::size_t count, std::size_t bands) const {
        for (std::size_t next = 0; bands >= 4 && next < bands; next += 4) {
            const std::size_t k = std::min(next, bands - 4); // the last four may overlap those before
            for (std::size_t i = 0; i < count; ++i) {
                const std::array four{block_[k][i], block_[k + 1][i], block_[k + 2][i], block_[k + 3][i]};
                std::memcpy(to + i * step + k, four.data(), sizeof(four));
            }
        }
        for (std::size_t k = 0; bands < 4 && k < bands; ++k) {
            for (std::size_t i = 0; i < count; ++i) to[i * step + k] = block_[k][i];
        }
    }

    std::span<const band_route> routes_;
    std::size_t band_step_;
    bool by_pixel_ = false; ///< many bands lie side by side and are coded alike, so nothing need be transposed
    run_reader read_ = nullptr;
    std::vector<band_decoder> decoders_;
    std::array<double, block_pixels> stored_{};
    std::array<std::array<float, block_pixels>, block_bands> block_{};
};

void clear_pixel(const std::vector<band_route>& routes, float* pixel) {
    for (const band_route& route : routes) pixel[route.column] = std::numeric_limits<float>::quiet_NaN();
}

/// Works in runs of pixels that stay in the cache from one band to the next, whichever way the tile is ordered.
/// `to_steps` lead to the next row and the next column.
void copy_tile(const tile& t, const std::vector<band_route>& routes, float* to, std::array<std::size_t, 2> to_steps) {
    const stored_array& a = t.values;
    const std::size_t fast = lies_by_rows(a, 0) ? 1 : 0;
    const std::size_t slow = 1 - fast;
    run_copier copy_run(a, routes);
    for (std::size_t top = 0; top < a.shape[slow]; top += 16) {
        for (std::size_t j = 0; j < a.shape[fast]; j += block_pixels) {
            for (std::size_t i = top; i < std::min(top + 16, a.shape[slow]); ++i) {
                copy_run(a.data + i * a.steps[slow] + j * a.steps[fast], a.steps[fast],
                         to + i * to_steps[slow] + j * to_steps[fast], to_steps[fast],
                         std::min(block_pixels, a.shape[fast] - j));
            }
        }
    }
    for (std::size_t pixel = 0; pixel < t.mask.size(); ++pixel) {
        if (t.mask[pixel] == 0)
            clear_pixel(routes, to + pixel / a.shape[1] * to_steps[0] + pixel % a.shape[1] * to_steps[1]);
    }
}

struct frame_window {
    std::size_t frame;
    window place;
};

/// What the tiles of this size hold of the pixels from `first` up to `end`.
std::vector<frame_window> tiles_between(const stored_array& a, window size, std::size_t first, std::size_t end) {
    const std::size_t width = a.shape[2];
    const std::size_t end_line = (end - 1) / width + 1;
    const std::size_t end_column = (end - 1) % width + 1;
    std::vector<frame_window> all;
    for (std::size_t line = first / width, rows = 0; line < end_line; line += rows) {
        const std::size_t top = line % a.shape[1];
        rows = std::min({size.rows - top % size.rows, a.shape[1] - top, end_line - line});
        for (std::size_t left = first % width, columns = 0; left < end_column; left += columns) {
            columns = std::min(size.columns - left % size.columns, end_column - left);
            all.push_back({line / a.shape[1], {top, left, rows, columns}});
        }
    }
    return all;
}

} // namespace

void copy_pixels(const raster& r, const std::vector<band_route>& routes, std::size_t first, std::size_t end, float* to,
                 std::size_t width, int threads) {
    if (routes.empty()) return;
    const stored_array& a = r.array;
    const std::vector<frame_window> tiles =
        tiles_between(a, r.open_tiles ? r.tile_size : tile_size_in_memory(a), first, end);
    // Each thread opens the file anew, holds some copies of a tile, and in some formats decodes all that precedes it.
    const std::size_t tile_bytes = r.tile_size.rows * r.tile_size.columns * a.shape[3] * a.format.bytes;
    const auto most = static_cast<int>(
        std::clamp<std::size_t>((std::size_t{96} << 20U) / (tile_bytes + 1), 1, r.is_picture ? 2 : 16));
    support::share_pieces(tiles.size(), 1, r.open_tiles ? std::min(threads, most) : threads,
                          [&](support::piece_queue& queue) {
                              tile_reader read;
                              for (support::piece next; queue.take(next);) {
                                  const auto& [frame, w] = tiles[next.number];
                                  if (r.open_tiles && !read) read = r.open_tiles();
                                  copy_tile(read ? read(w) : view_of(a, frame, w), routes,
                                            to + ((frame * a.shape[1] + w.top) * a.shape[2] + w.left - first) * width,
                                            {a.shape[2] * width, width});
                                  if (r.mapped) r.mapped->release();
                              }
                          });
    for (std::size_t pixel = first; r.mask && pixel < std::min(end, r.mask->size()); ++pixel) {
        if ((*r.mask)[pixel] == 0) clear_pixel(routes, to + (pixel - first) * width);
    }
}

} // namespace starling::cli
