#include "commands/segment/band_matching.hpp"

#include "formats/scenes/band_plan.hpp"
#include "formats/text.hpp"

#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>

namespace starling::cli {
namespace {

using support::concat;
using texts = std::vector<std::string>;

/// Wavelengths, with or without their unit after them, may differ by a recalibration of 1%.
bool is_same_band(const std::string& a, const std::string& b) {
    const auto wavelength = [](const std::string& name) {
        const std::size_t space = std::min(name.find(' '), name.size());
        const std::string unit = lower_case(name.substr(space));
        const bool is_length = unit.empty() || unit.ends_with("meters") || unit == " nm" || unit == " um";
        return is_length ? support::parse_number<double>(name.substr(0, space)).value_or(0) : 0;
    };
    return lower_case(a) == lower_case(b) || std::abs(wavelength(a) - wavelength(b)) < 0.01 * wavelength(a);
}

/// Such as "6 bands ('B1', 'B2', 'B3', ...)", from the name at `first` on.
std::string bands_text(const texts& names, std::size_t first, std::string_view noun) {
    std::string listed = first > 0 ? "..." : "";
    for (std::size_t i = first; has_names(names) && i < std::min(names.size(), first + 8); ++i)
        listed += concat(listed.empty() ? "" : ", ", shown(names[i]));
    if (!listed.empty()) listed = concat(" (", listed, names.size() > first + 8 ? ", ...)" : ")");
    return concat(names.size(), " ", noun, names.size() == 1 ? "" : "s", listed);
}

/// Those that the model uses, if the scene has all of their names once, in any order.
std::optional<std::vector<std::size_t>> found_by_name(const stored_model& stored, const texts& names) {
    std::vector<std::size_t> found;
    for (const std::size_t band : stored.bands) {
        if (std::ranges::count(names, stored.band_names[band]) != 1 ||
            std::ranges::count(stored.band_names, stored.band_names[band]) != 1)
            return std::nullopt;
        found.push_back(static_cast<std::size_t>(std::ranges::find(names, stored.band_names[band]) - names.begin()));
    }
    return found;
}

} // namespace

void require_band_order(const segment_request& request, const std::vector<std::size_t>& bands,
                        const std::vector<Eigen::Index>& likely) {
    if (std::ranges::is_sorted(likely)) return;
    std::string given;
    std::string better;
    for (std::size_t i = 0; i < bands.size(); ++i) {
        given += concat(i > 0 ? "," : "", bands[i]);
        better += concat(i > 0 ? "," : "", bands[static_cast<std::size_t>(likely[i])]);
    }
    throw file_error(concat(request.inputs[0], ": the bands seem to be in another order than ", request.model,
                            " was fitted to. If so, pass --bands ", better,
                            "; if their order and units are the same, --bands ",
                            bands.back() + 1 == bands.size() ? concat("0-", bands.back()) : given));
}

std::vector<std::size_t> bands_for(const stored_model& stored, const segment_request& request,
                                   const scene_layout& layout) {
    const texts names = band_names(layout);
    const texts& own = stored.band_names;
    const bool is_table = layout.lengths.size() == 1;
    const std::string noun = layout.parts[0].is_table ? "column" : "band";
    if (!request.bands.empty() || !request.columns.empty()) {
        std::vector<std::size_t> picked = bands_in_ranges(layout, request.bands);
        if (picked.size() == stored.bands.size()) return picked;
        if (picked.size() != own.size()) {
            throw file_error(concat(request.inputs[0], ": ", picked.size(), " of its ", noun, "s are picked, but ",
                                    request.model, " uses ", stored.bands.size()));
        }
        std::vector<std::size_t> used;
        used.reserve(stored.bands.size());
        for (const std::size_t band : stored.bands) used.push_back(picked[band]);
        return used;
    }
    const bool are_named = has_names(names) && has_names(own);
    const auto is_same = [&](const std::string& a, const std::string& b) {
        return is_table ? lower_case(a) == lower_case(b) : is_same_band(a, b);
    };
    const auto differs = std::ranges::mismatch(names, own, is_same).in1;
    if (const auto found = are_named ? found_by_name(stored, names) : std::nullopt) return *found;
    if (names.size() == own.size() && (!are_named || differs == names.end())) return stored.bands;
    const std::size_t first =
        names.size() == own.size() ? static_cast<std::size_t>(differs - names.begin()) / 8 * 8 : 0;
    throw file_error(concat(
        request.inputs[0], request.inputs.size() > 1 ? " and the other files have " : " has ",
        bands_text(names, first, noun), ", but ", request.model, " was fitted to ", bands_text(own, first, noun),
        names.size() >= stored.bands.size() ? concat("; if it has the ", stored.bands.size(),
                                                     " that the model uses, list them in that order with --", noun, "s")
                                            : ""));
}

} // namespace starling::cli
