#include "formats/scenes/band_plan.hpp"

#include "formats/number.hpp"
#include "formats/scenes/zero_rule.hpp"

#include <graphml/column_origin.hpp>
#include <starling/support/require.hpp>

#include <algorithm>

namespace starling::cli {
namespace {

using support::require;

/// What to take from a table's column, if it has more digits than a float; otherwise 0.
double origin_of(const raster& r, std::size_t band) {
    const stored_array& a = r.array;
    if (a.format.bytes < (a.format.kind == 'f' ? 8 : 4)) return 0;
    const band_decoder decode(r.coding_of(band), a.format);
    double origin = 0;
    with_reader(a.format, [&](auto read) {
        origin = graphml::column_origin(a.shape[2], [&](std::size_t row) {
            return decode(static_cast<double>(read(a.data + row * a.steps[2] + band * a.steps[3])));
        });
    });
    return origin;
}

/// Where each part's bands start among all, and then how many there are.
std::vector<std::size_t> band_starts(const scene_layout& layout) {
    std::vector<std::size_t> starts;
    std::size_t count = 0;
    for (const raster& r : layout.parts) {
        starts.push_back(layout.parts_are_bands ? count : 0);
        count = starts.back() + r.array.shape[3];
    }
    require(count <= 100'000, layout.parts[0].name, ": there are ", count, " bands; the limit is 100000");
    starts.push_back(count);
    return starts;
}

} // namespace

std::vector<std::string> band_names(const scene_layout& layout) {
    const std::vector<std::size_t> starts = band_starts(layout);
    std::vector<std::string> names(starts.back());
    for (std::size_t part = 0; part < (layout.parts_are_bands ? layout.parts.size() : 1); ++part) {
        const raster& r = layout.parts[part];
        if (r.band_names.size() == r.array.shape[3]) std::ranges::copy(r.band_names, &names[starts[part]]);
    }
    return names;
}

std::vector<std::size_t> bands_in_ranges(const scene_layout& layout, const std::vector<std::string>& ranges) {
    const std::size_t count = band_starts(layout).back();
    std::vector<bool> is_listed(count);
    std::vector<std::size_t> bands;
    const auto add = [&](std::size_t first, std::size_t end) {
        for (std::size_t band = first; band < end; ++band) {
            if (!is_listed[band]) bands.push_back(band);
            is_listed[band] = true;
        }
    };
    if (ranges.empty()) add(0, count);
    for (const std::string& range : ranges) {
        const std::size_t dash = range.find('-', 1);
        const auto first = read_number<std::size_t>("--bands", range.substr(0, dash));
        const auto last =
            dash == std::string::npos ? first : read_number<std::size_t>("--bands", range.substr(dash + 1));
        require(first <= last && last < count, "--bands: ", range, " is not a range within 0-", count - 1);
        add(first, last + 1);
    }
    return bands;
}

band_plan plan_bands(const scene_layout& layout, const std::vector<std::size_t>& wanted) {
    const std::vector<std::size_t> starts = band_starts(layout);
    std::vector<bool> is_used(starts.back());
    for (const std::size_t band : wanted) is_used[band] = true;
    for (std::size_t part = 0; part < layout.parts.size(); ++part) {
        for (std::size_t band = 0; band < layout.parts[part].array.shape[3]; ++band) {
            if (layout.parts[part].coding_of(band).is_bad) is_used[starts[part] + band] = false;
        }
    }
    band_plan plan;
    for (std::size_t part = 0; part < layout.parts.size(); ++part) {
        const raster& r = layout.parts[part];
        std::vector<band_route>& routes = plan.routes.emplace_back();
        std::size_t column = layout.parts_are_bands ? plan.origin.size() : 0;
        for (std::size_t band = 0; band < r.array.shape[3]; ++band) {
            if (!is_used[starts[part] + band]) continue;
            band_coding coding = r.coding_of(band);
            coding.has_customary_fills = !coding.ignored && layout.lengths.size() > 1;
            if (zero_must_fill_pixel(r, coding)) coding.ignored.reset();
            const double origin = layout.lengths.size() == 1 ? origin_of(r, band) : 0;
            coding.offset -= origin;
            routes.push_back({band, column, coding});
            if (column++ < plan.origin.size()) continue;
            plan.bands.push_back(starts[part] + band);
            plan.origin.push_back(origin);
            plan.blank.push_back(static_cast<float>(coding.offset));
        }
    }
    return plan;
}

} // namespace starling::cli
