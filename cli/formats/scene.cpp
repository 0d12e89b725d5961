#include "formats/scene.hpp"

#include "formats/number.hpp"

#include <starling/detail/memory.hpp>
#include <starling/detail/parallel.hpp>
#include <starling/detail/require.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>

namespace starling::cli {
namespace {

using detail::require;
using Eigen::Index;
using band_list = std::vector<std::size_t>;

constexpr float missing = std::numeric_limits<float>::quiet_NaN();

/// The value that stands for no data in one band. 0 does not: it is a fair reading, unless a whole pixel is 0.
float ignored_in(const raster& r) {
    return r.ignored.value_or(0) != 0 ? static_cast<float>(r.ignored.value_or(0)) : missing;
}

bool has_any_data(const raster& r, std::size_t band) {
    const detail::stored_array& a = r.array;
    bool found = false;
    detail::with_reader(a.format, [&](auto read) {
        for (std::size_t line = 0; line < a.shape[0] * a.shape[1] && !found; ++line) {
            const char* const from =
                a.data + line / a.shape[1] * a.steps[0] + line % a.shape[1] * a.steps[1] + band * a.steps[3];
            for (std::size_t x = 0; x < a.shape[2] && !found; ++x) {
                const auto value = static_cast<float>(read(from + x * a.steps[2]));
                found = std::isfinite(value) && value != ignored_in(r);
            }
        }
    });
    if (r.mapped) r.mapped->release();
    return found;
}

band_list pick_bands(const std::vector<raster>& frames, const std::vector<std::string>& ranges) {
    const std::size_t count = frames[0].array.shape[3];
    std::vector<bool> wanted(count, ranges.empty());
    for (const std::string& range : ranges) {
        const std::size_t dash = range.find('-', 1);
        const auto first = read_number<std::size_t>("--bands", range.substr(0, dash));
        const auto last =
            dash == std::string::npos ? first : read_number<std::size_t>("--bands", range.substr(dash + 1));
        require(first <= last && last < count, "--bands: ", range, " is not a range within 0-", count - 1);
        for (std::size_t band = first; band <= last; ++band) wanted[band] = true;
    }
    band_list bands;
    for (std::size_t band = 0; band < count; ++band) {
        const auto bad = [&](const raster& r) { return std::ranges::binary_search(r.bad_bands, band); };
        const auto filled = [&](const raster& r) { return has_any_data(r, band); };
        if (wanted[band] && std::ranges::none_of(frames, bad) && std::ranges::any_of(frames, filled))
            bands.push_back(band);
    }
    if (bands.empty()) throw file_error(frames[0].name + ": every band is marked as bad, or holds no data");
    const auto dropped = std::ranges::count(wanted, true) - std::ssize(bands);
    if (dropped > 0) std::cerr << frames[0].name << ": bands left out as bad or without data: " << dropped << '\n';
    return bands;
}

/// Copies a frame in squares that stay in the cache whichever way the file is ordered, and keeps little of the file in
/// memory.
void copy_frame(const raster& r, std::size_t frame, const band_list& bands, float* to, int threads) {
    const detail::stored_array& a = r.array;
    const bool by_rows = a.shape[2] == 1 || (a.shape[1] > 1 && a.steps[1] >= a.steps[2]);
    const std::size_t slow = by_rows ? 1 : 2;
    const std::size_t fast = 3 - slow;
    const std::size_t to_slow = bands.size() * (by_rows ? a.shape[2] : 1);
    const std::size_t to_fast = bands.size() * (by_rows ? 1 : a.shape[2]);
    constexpr std::size_t side = 16;
    const std::size_t across = detail::pieces_in(a.shape[fast], side);
    const float ignored = ignored_in(r);
    const auto copy_square = [&](std::size_t square, auto read) {
        const std::size_t top = square / across * side;
        const std::size_t left = square % across * side;
        for (std::size_t i = top; i < std::min(top + side, a.shape[slow]); ++i) {
            for (std::size_t j = left; j < std::min(left + side, a.shape[fast]); ++j) {
                const char* const from = a.data + frame * a.steps[0] + i * a.steps[slow] + j * a.steps[fast];
                float* pixel = to + i * to_slow + j * to_fast;
                for (const std::size_t band : bands) {
                    const auto value = static_cast<float>(read(from + band * a.steps[3]));
                    *pixel++ = value == ignored ? missing : value;
                }
            }
        }
    };
    const std::size_t squares = across * detail::pieces_in(a.shape[slow], side);
    const std::size_t batch = 1 + 2'000'000 / (a.shape[3] * std::min(side, a.shape[1]) * std::min(side, a.shape[2]));
    detail::for_each_piece(squares, batch, threads, [&](detail::piece p) {
        detail::with_reader(a.format, [&](auto read) {
            for (std::size_t square = p.begin; square < p.end; ++square) copy_square(square, read);
        });
        if (r.mapped) r.mapped->release();
    });
    for (std::size_t pixel = 0; pixel < r.transparent.size(); ++pixel) {
        if (r.transparent[pixel]) to[pixel * bands.size()] = missing;
    }
}

} // namespace

shape arrange(raster& r, bool is_image) {
    detail::stored_array& a = r.array;
    if (a.shape.empty() || a.shape.size() > 4) {
        throw file_error(detail::concat(r.name, ": the array is ", text_of(a.shape),
                                        "; give points x bands, rows x columns x bands, or frames of those"));
    }
    const auto insert_axis = [&](std::ptrdiff_t place) {
        a.shape.insert(a.shape.begin() + place, 1);
        a.steps.insert(a.steps.begin() + place, 0);
    };
    if (a.shape.size() == 1 || (a.shape.size() == 2 && is_image)) insert_axis(std::ssize(a.shape));
    shape lengths(a.shape.begin(), a.shape.end() - 1);
    while (a.shape.size() < 4) insert_axis(0);
    return lengths;
}

scene read_scene(const std::vector<raster>& frames, const shape& lengths, const std::vector<std::string>& bands,
                 int threads) {
    const shape& all = frames[0].array.shape;
    const std::size_t pixels = all[1] * all[2];
    const std::size_t points = frames.size() * all[0] * pixels;
    require(points <= 2'000'000'000 && all[3] <= 100'000, frames[0].name, ": there are ", points, " points with ",
            all[3], " bands; the limits are 2 billion and 100000, and the bands are the last axis");
    const band_list picked = pick_bands(frames, bands);
    detail::require_memory(static_cast<double>(points) * static_cast<double>(picked.size() * sizeof(float)),
                           frames[0].name);
    scene s{lengths, row_matrix<float>(points, picked.size()), frames[0].is_picture, frames[0].georeference};
    detail::prefer_huge_pages(s.features.data(), points * picked.size());
    for (std::size_t frame = 0; frame < frames.size() * all[0]; ++frame) {
        copy_frame(frames[frame / all[0]], frame % all[0], picked, &s.features(static_cast<Index>(frame * pixels), 0),
                   threads);
    }
    return s;
}

} // namespace starling::cli
