#include "formats/scenes/scene.hpp"

#include "formats/number.hpp"

#include <starling/detail/memory.hpp>
#include <starling/detail/parallel.hpp>
#include <starling/detail/require.hpp>
#include <starling/detail/say.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace starling::cli {
namespace {

using detail::require;
using Eigen::Index;
using band_list = std::vector<std::size_t>;

constexpr float missing = std::numeric_limits<float>::quiet_NaN();

/// Turns the value that stands for no data into NaN. 0 never does: it is a fair reading, unless a whole pixel is 0.
class gap_marker {
public:
    // A header gives a value such as -3.40282e+38 to six digits.
    explicit gap_marker(const raster& r)
        : value_(r.ignored.value_or(0) != 0
                     ? static_cast<float>(std::clamp(r.ignored.value_or(0), -3.4028234e38, 3.4028234e38))
                     : missing),
          slack_(std::abs(value_) > 1e10F ? 1e-5F * std::abs(value_) : 0) {}

    float operator()(float value) const { return std::abs(value - value_) <= slack_ ? missing : value; }

private:
    float value_;
    float slack_;
};

/// Up to 400 pixels that have some data, among 40,000 that are spread over a frame.
std::vector<Eigen::ArrayXf> some_pixels(const raster& r, std::size_t frame) {
    const detail::stored_array& a = r.array;
    const std::size_t pixels = a.shape[1] * a.shape[2];
    const gap_marker mark(r);
    std::vector<Eigen::ArrayXf> found;
    Eigen::ArrayXf x(a.shape[3]);
    for (std::size_t n = 0; n < std::min<std::size_t>(pixels, 40'000) && found.size() < 400; ++n) {
        const std::size_t pixel = n * 2'654'435'761 % pixels; // a prime above any count of pixels
        const char* const from =
            a.data + frame * a.steps[0] + pixel / a.shape[2] * a.steps[1] + pixel % a.shape[2] * a.steps[2];
        detail::with_reader(a.format, [&](auto read) {
            for (std::size_t band = 0; band < a.shape[3]; ++band)
                x.data()[band] = mark(static_cast<float>(read(from + band * a.steps[3])));
        });
        if ((x.isFinite() && x != 0).any()) found.push_back(x);
    }
    if (r.mapped) r.mapped->release();
    return found;
}

/// Unmarks the bands that a file calls bad, and those that most of a frame's pixels lack.
void drop_bad_bands(const raster& r, std::vector<bool>& wanted) {
    for (const std::size_t band : r.bad_bands) wanted[band] = false;
    for (std::size_t frame = 0; frame < r.array.shape[0]; ++frame) {
        const auto pixels = some_pixels(r, frame);
        for (std::size_t band = 0; band < wanted.size(); ++band) {
            const auto lacks = [&](const Eigen::ArrayXf& x) { return !std::isfinite(x.data()[band]); };
            if (2 * std::ranges::count_if(pixels, lacks) > std::ssize(pixels)) wanted[band] = false;
        }
        const auto flat = [](const Eigen::ArrayXf& x) { return x.size() > 4 && (x == x[0]).all(); };
        if (frame == 0 && 50 * std::ranges::count_if(pixels, flat) > std::ssize(pixels)) {
            detail::note(r.name, ": many pixels have one value in every band, such as ",
                         (*std::ranges::find_if(pixels, flat))[0], "; if that means no data, pass --ignore-value");
        }
    }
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
    const auto asked = std::ranges::count(wanted, true);
    for (const raster& r : frames) {
        drop_bad_bands(r, wanted);
        if (std::ranges::count(wanted, true) == 0)
            throw file_error(r.name + ": every band is marked as bad, or lacks data in most pixels");
    }
    band_list bands;
    for (std::size_t band = 0; band < count; ++band) {
        if (wanted[band]) bands.push_back(band);
    }
    const auto dropped = asked - std::ssize(bands);
    if (dropped > 0) detail::note("bands left out as bad or mostly without data: ", dropped);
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
    const gap_marker mark(r);
    const auto copy_square = [&](std::size_t square, auto read) {
        const std::size_t top = square / across * side;
        const std::size_t left = square % across * side;
        for (std::size_t i = top; i < std::min(top + side, a.shape[slow]); ++i) {
            for (std::size_t j = left; j < std::min(left + side, a.shape[fast]); ++j) {
                const char* const from = a.data + frame * a.steps[0] + i * a.steps[slow] + j * a.steps[fast];
                float* pixel = to + i * to_slow + j * to_fast;
                for (const std::size_t band : bands)
                    *pixel++ = mark(static_cast<float>(read(from + band * a.steps[3])));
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
    scene s{lengths, row_matrix<float>(points, picked.size()), frames[0].is_picture};
    detail::prefer_huge_pages(s.features.data(), points * picked.size());
    for (std::size_t frame = 0; frame < frames.size() * all[0]; ++frame) {
        copy_frame(frames[frame / all[0]], frame % all[0], picked, &s.features(static_cast<Index>(frame * pixels), 0),
                   threads);
    }
    return s;
}

} // namespace starling::cli
