#include "formats/scenes/layout.hpp"

#include "formats/scenes/band_axis.hpp"

#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace starling::cli {
namespace {

using support::concat;
using support::require;

bool has_bands_first(const raster& r, const layout_options& options) {
    const shape& all = r.array.shape;
    require(!r.is_image || !options.bands_first.value_or(false), r.name,
            ": this format says where its bands are, so leave out --bands-first");
    if (r.is_image || all.size() < 2) return false;
    if (options.bands_first || all.size() == 2) return options.bands_first.value_or(false);
    const auto fits_without = [&](std::size_t axis) {
        shape rest = all;
        rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(axis));
        const shape frame(rest.end() - 2, rest.end());
        const bool video =
            options.labels.size() == 3 && same_lengths({options.labels.begin() + 1, options.labels.end()}, frame);
        return !options.labels.empty() && (video || same_lengths(options.labels, frame));
    };
    const bool first = fits_without(all.size() - 3);
    if (first != fits_without(all.size() - 1)) return first;
    if (!bands_seem_first(r)) return false;
    throw file_error(concat(r.name, ": the array is ", text_of(all), ", and its bands seem to come first; pass ",
                            "--bands-first if it has ", all[all.size() - 3], " bands, or --bands-last if it has ",
                            all.back()));
}

/// Makes a raster into frames x rows x columns x bands, and returns the lengths that its label map has.
shape arrange(raster& r, const layout_options& options, bool is_image) {
    stored_array& a = r.array;
    if (a.shape.empty() || a.shape.size() > 4) {
        throw file_error(concat(r.name, ": the array is ", text_of(a.shape),
                                "; give points x bands, rows x columns x bands, or frames of those"));
    }
    if (has_bands_first(r, options)) {
        const std::ptrdiff_t first = a.shape.size() == 4 ? 1 : 0;
        std::ranges::rotate(a.shape.begin() + first, a.shape.begin() + first + 1, a.shape.end());
        std::ranges::rotate(a.steps.begin() + first, a.steps.begin() + first + 1, a.steps.end());
    }
    const auto insert_axis = [&](std::ptrdiff_t place) {
        a.shape.insert(a.shape.begin() + place, 1);
        a.steps.insert(a.steps.begin() + place, 0);
    };
    const bool grey = a.shape.size() == 2 && (is_image || (a.shape[1] > 1 && same_lengths(options.labels, a.shape)));
    if (a.shape.size() == 1 || grey) insert_axis(std::ssize(a.shape));
    shape lengths(a.shape.begin(), a.shape.end() - 1);
    while (a.shape.size() < 4) insert_axis(0);
    return lengths;
}

/// Whether the corners agree to a hundredth of a pixel.
bool is_same_grid(const grid& a, const grid& b) {
    if (!a.transform || !b.transform) return a == b;
    const auto& s = *a.transform;
    const auto& t = *b.transform;
    const std::array reach{1.0, static_cast<double>(a.columns), static_cast<double>(a.rows)};
    for (std::size_t i = 0; i < s.size(); ++i) {
        if (!(std::abs(s[i] - t[i]) * reach[i % 3] <= 0.01 * std::hypot(s[1], s[4]))) return false;
    }
    return a.rows == b.rows && a.columns == b.columns && (a.crs == b.crs || a.crs.empty() || b.crs.empty());
}

void bring_onto_finest(std::vector<raster>& bands) {
    const auto pixels = [](const raster& r) { return r.place.rows * r.place.columns; };
    const grid finest = std::ranges::max_element(bands, {}, pixels)->place;
    for (raster& r : bands) {
        const shape before = r.array.shape;
        bring_onto(finest, r);
        if (r.array.shape != before) support::note(r.name, ": brought onto the grid of the largest band");
    }
}

bool is_band(const raster& r) {
    return r.is_band_file && (r.array.shape.size() == 2 || (r.is_image && r.array.shape.back() == 1));
}

} // namespace

std::size_t scene_layout::points() const {
    return std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies{});
}

bool same_lengths(shape a, shape b) {
    std::erase(a, 1);
    std::erase(b, 1);
    return a == b;
}

void bring_onto(const grid& place, raster& r) {
    if (!place.is_placed() || !r.place.is_placed() || is_same_grid(place, r.place)) return;
    if (!r.resample) throw file_error(r.name + ": it lies on another grid than the scene; warp it with gdalwarp");
    r.array = r.resample(place);
    r.place = place;
    r.open_tiles = {};
    r.resample = {};
    r.mapped.reset();
}

scene_layout lay_out(std::vector<raster> files, const layout_options& options) {

    const bool several = files.size() > 1;
    scene_layout layout{std::move(files), false, {}, {}};
    layout.parts_are_bands =
        several && (options.stack.empty() ? std::ranges::any_of(layout.parts, is_band) : options.stack == "bands");
    if (layout.parts_are_bands) bring_onto_finest(layout.parts);
    const raster& first = layout.parts[0];
    for (raster& r : layout.parts) {
        const shape lengths = arrange(r, options, options.image || layout.parts_are_bands);
        if (&r == &first) layout.lengths = lengths;
        if (&r == &first || (!layout.place.is_placed() && r.place.is_placed())) layout.place = r.place;
        if (lengths == layout.lengths && (layout.parts_are_bands || r.array.shape == first.array.shape)) continue;
        throw file_error(concat(r.name, ": this file has ", text_of(lengths), " points of ", r.array.shape[3],
                                " bands, but ", first.name, " has ", text_of(layout.lengths), " of ",
                                first.array.shape[3]));
    }
    if (several && !layout.parts_are_bands) {
        require(layout.lengths.size() == 2, "several inputs must each be one image, of rows x columns x bands; ",
                "to join them as bands, pass --stack bands");
        for (const raster& r : layout.parts) {
            require(!options.stack.empty() || !r.place.is_placed() || is_same_grid(layout.place, r.place), r.name,
                    " lies on another grid than ", first.name,
                    "; join tiles with gdal_merge.py first, or pass --stack ",
                    "bands, or --stack frames for a video in the place of the first");
        }
        if (options.stack.empty() && first.is_band_file)
            support::note("the files are taken as the frames of a video; to join their bands, pass --stack bands");
        layout.lengths.insert(layout.lengths.begin(), layout.parts.size());
    }
    layout.place.rows = first.array.shape[1];
    layout.place.columns = first.array.shape[2];
    const double points = std::accumulate(layout.lengths.begin(), layout.lengths.end(), 1.0, std::multiplies{});
    require(points <= 2e9, first.name, ": there are ", text_of(layout.lengths), " points; the limit is 2 billion");
    return layout;
}

} // namespace starling::cli
