#include "formats/scenes/band_axis.hpp"

#include <starling/random.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace starling::cli {
namespace {

struct step_statistics {
    double size = 0;         ///< the median
    double agreement = 0;    ///< the mean over places along the axis of the squared mean sign, from 0 to 1
    bool is_telling = false; ///< enough of the steps that were drawn had data
};

step_statistics steps_along(const raster& r, std::size_t axis) {
    const stored_array& a = r.array;
    constexpr int places = 24;
    constexpr int draws = 96;
    random_stream random(axis);
    const auto below = [&](std::size_t n) {
        return static_cast<std::size_t>(random.below(static_cast<std::int64_t>(n)));
    };
    step_statistics found;
    std::vector<double> sizes;
    for (int place = 0; place < places && a.shape[axis] > 1; ++place) {
        const char* const slice = a.data + below(a.shape[axis] - 1) * a.steps[axis];
        double signs = 0;
        for (int draw = 0; draw < draws; ++draw) {
            const char* from = slice;
            for (std::size_t other = 0; other < a.shape.size(); ++other)
                from += other == axis ? 0 : below(a.shape[other]) * a.steps[other];
            with_reader(a.format, [&](auto read) {
                const auto here = static_cast<double>(read(from));
                const auto next = static_cast<double>(read(from + a.steps[axis]));
                if (!std::isfinite(next - here) || (here == 0 && next == 0)) return;
                sizes.push_back(std::abs(next - here));
                signs += next == here ? 0 : std::copysign(1.0 / draws, next - here);
            });
        }
        found.agreement += signs * signs / places;
        if (r.mapped) r.mapped->release();
    }
    found.is_telling = sizes.size() >= draws;
    std::ranges::sort(sizes);
    if (!sizes.empty()) found.size = sizes[sizes.size() / 2];
    return found;
}

} // namespace

bool bands_seem_first(const raster& r) {
    const stored_array& array = r.array;
    const std::size_t axis = array.shape.size() - 3;
    const std::size_t first = array.shape[axis];
    const std::size_t middle = array.shape[axis + 1];
    const std::size_t last = array.shape[axis + 2];
    if ((last <= 4 && last <= first) || middle == 1) return false;

    const step_statistics a = steps_along(r, axis);
    const step_statistics b = steps_along(r, axis + 1);
    const step_statistics c = steps_along(r, axis + 2);
    const double least = 0.01 * std::max({a.size, b.size, c.size, 1e-300});
    const auto oddness = [&](const step_statistics& s) {
        return std::abs(std::log((s.size + least) / (b.size + least))) + 1.5 * s.agreement;
    };
    const double evidence = oddness(a) - oddness(c);
    if (first == 1) return c.agreement < 0.25 && oddness(c) < 0.5 && last > 16;
    if (a.is_telling && c.is_telling && std::abs(evidence) > 0.7) return evidence > 0;
    return last > 16 && ((first <= 16 && first < middle) || (middle == last && first != middle));
}

} // namespace starling::cli
