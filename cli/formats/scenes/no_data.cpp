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

/// Without a branch, so that it runs in vectors.
bool holds_gap_or(std::span<const float> values, float suspect) {
    unsigned found = 0;
    for (const float value : values)
        found |= static_cast<unsigned>(!(std::abs(value) <= std::numeric_limits<float>::max())) |
                 static_cast<unsigned>(value == suspect);
    return found != 0;
}

} // namespace

std::vector<Index> pixels_with_data(const points_view& x, const std::vector<float>& blank) {
    const Eigen::Map<const Eigen::Array<float, 1, Eigen::Dynamic>> zero(blank.data(), x.cols());
    std::vector<Index> found;
    for (Index n = 0; n < std::min<Index>(x.rows(), 40'000) && found.size() < 400; ++n) {
        const Index pixel = n * 2'654'435'761 % x.rows(); // a prime above any count of pixels
        if ((x.row(pixel).array().isFinite() && x.row(pixel).array() != zero).any()) found.push_back(pixel);
    }
    return found;
}

void mark_bands_without_data(const points_view& x, const std::vector<Index>& pixels, std::vector<bool>& has_data) {
    for (Index band = 0; band < x.cols(); ++band) {
        if (2 * std::ranges::count_if(pixels, [&](Index i) { return !std::isfinite(x(i, band)); }) > std::ssize(pixels))
            has_data[static_cast<std::size_t>(band)] = false;
    }
}

void note_flat_pixels(const points_view& x, const std::vector<Index>& pixels, const std::string& name) {
    const auto flat = [&](Index i) { return x.cols() > 4 && (x.row(i).array() == x(i, 0)).all(); };
    if (50 * std::ranges::count_if(pixels, flat) > std::ssize(pixels)) {
        support::note(name, ": many pixels have one value in every band, such as ",
                      x(*std::ranges::find_if(pixels, flat), 0), "; if that means no data, pass --ignore-value");
    }
}

void mark_points_without_data(points_view x, const std::vector<float>& blank, int threads) {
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
