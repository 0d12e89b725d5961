#include "formats/scenes/no_data.hpp"

#include <starling/support/notes.hpp>
#include <starling/support/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace starling::cli {
namespace {

using Eigen::Index;

/// Up to 400 pixels that have some data, among 40,000 that are spread over a frame.
std::vector<Index> some_pixels(const row_matrix<float>& x, Index first, Index pixels, const std::vector<float>& blank) {
    const Eigen::Map<const Eigen::Array<float, 1, Eigen::Dynamic>> zero(blank.data(), x.cols());
    std::vector<Index> found;
    for (Index n = 0; n < std::min<Index>(pixels, 40'000) && found.size() < 400; ++n) {
        const Index pixel = first + n * 2'654'435'761 % pixels; // a prime above any count of pixels
        if ((x.row(pixel).array().isFinite() && x.row(pixel).array() != zero).any()) found.push_back(pixel);
    }
    return found;
}

/// Without a branch, so that it runs in vectors.
bool holds_gap_or(std::span<const float> values, float suspect) {
    unsigned found = 0;
    for (const float value : values)
        found |= static_cast<unsigned>(!(std::abs(value) <= std::numeric_limits<float>::max())) |
                 static_cast<unsigned>(value == suspect);
    return found != 0;
}

} // namespace

std::vector<Index> bands_with_data(const row_matrix<float>& x, Index pixels_in_frame, const std::vector<float>& blank,
                                   const std::string& name) {
    std::vector<Index> kept(static_cast<std::size_t>(x.cols()));
    for (Index band = 0; Index & entry : kept) entry = band++;
    for (Index first = 0; first < x.rows(); first += pixels_in_frame) {
        const std::vector<Index> pixels = some_pixels(x, first, pixels_in_frame, blank);
        std::erase_if(kept, [&](Index band) {
            return 2 * std::ranges::count_if(pixels, [&](Index i) { return !std::isfinite(x(i, band)); }) >
                   std::ssize(pixels);
        });
        const auto flat = [&](Index i) { return x.cols() > 4 && (x.row(i).array() == x(i, 0)).all(); };
        if (first == 0 && 50 * std::ranges::count_if(pixels, flat) > std::ssize(pixels)) {
            support::note(name, ": many pixels have one value in every band, such as ",
                          x(*std::ranges::find_if(pixels, flat), 0), "; if that means no data, pass --ignore-value");
        }
    }
    return kept;
}

void keep_columns(row_matrix<float>& x, const std::vector<Index>& columns) {
    const Index rows = x.rows();
    if (std::ssize(columns) == x.cols()) return;
    float* to = x.data();
    for (Index i = 0; i < rows; ++i) {
        for (const Index column : columns) *to++ = x(i, column);
    }
    // Eigen keeps the numbers where their count stays, and shortens a row-major matrix without a copy.
    x.resize(x.size(), 1);
    x.conservativeResize(rows * std::ssize(columns), 1);
    x.resize(rows, std::ssize(columns));
}

void mark_points_without_data(row_matrix<float>& x, const std::vector<float>& blank, int threads) {
    constexpr float no_data = std::numeric_limits<float>::quiet_NaN();
    const auto width = static_cast<std::size_t>(x.cols());
    const std::span all(x.data(), static_cast<std::size_t>(x.size()));
    support::for_each_piece(all.size(), (1 + 16'384 / width) * width, threads, [&](support::piece p) {
        if (!holds_gap_or(all.subspan(p.begin, p.end - p.begin), blank.empty() ? no_data : blank[0])) return;
        for (std::size_t at = p.begin; at < p.end; at += width) {
            const std::span row = all.subspan(at, width);
            if (holds_gap_or(row, no_data) || std::ranges::equal(row, blank)) std::ranges::fill(row, no_data);
        }
    });
}

} // namespace starling::cli
