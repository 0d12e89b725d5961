#include "commands/segment/stored_model.hpp"

#include "formats/input.hpp"
#include "formats/scenes/band_plan.hpp"
#include "formats/text.hpp"

#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <set>

namespace starling::cli {
namespace {

using support::concat;
using texts = std::vector<std::string>;

bool has_names(const texts& names) {
    return std::ranges::none_of(names, &std::string::empty);
}

/// Wavelengths, with or without their unit after them, may differ by a recalibration of 1%.
bool is_same_band(const std::string& a, const std::string& b, bool of_image) {
    const auto number = [](const std::string& name) {
        return support::parse_number<double>(name.substr(0, name.find(' '))).value_or(0);
    };
    return lower_case(a) == lower_case(b) || (of_image && std::abs(number(a) - number(b)) < 0.01 * number(a));
}

/// Such as "6 bands ('B1', 'B2', 'B3', ...)", from the name at `first` on.
std::string bands_text(const texts& names, std::size_t first = 0) {
    std::string listed = first > 0 ? "..." : "";
    for (std::size_t i = first; has_names(names) && i < std::min(names.size(), first + 8); ++i)
        listed += concat(listed.empty() ? "" : ", ", shown(names[i]));
    if (!listed.empty()) listed = concat(" (", listed, names.size() > first + 8 ? ", ...)" : ")");
    return concat(names.size(), names.size() == 1 ? " band" : " bands", listed);
}

/// Reads the lists of a model's metadata.
struct metadata_reader {
    const support::mapped_file* file;
    graphml::model_metadata lists;

    /// A list that is absent is empty. Any other must have this size.
    const texts& list(const std::string& key, std::size_t size) {
        file->require(lists[key].empty() || lists[key].size() == size, "its metadata has ", lists[key].size(), " '",
                      key, "', but the model needs ", size);
        return lists[key];
    }

    template <support::number T>
    std::vector<T> numbers(const std::string& key, std::size_t size) {
        std::vector<T> all;
        for (const std::string& text : list(key, size)) {
            const auto value = support::parse_number<T>(text);
            if (!value) file->fail("its metadata has ", shown(text), " among the '", key, "', which must be numbers");
            all.push_back(*value);
        }
        return all;
    }

    std::optional<double> setting(const std::string& key) {
        const std::vector<double> all = numbers<double>(key, 1);
        return all.empty() ? std::nullopt : std::optional(all[0]);
    }
};

/// Classes that are whole numbers from 1 keep them, as in a file of labels. Others get the model's, plus 1.
void read_classes(metadata_reader& read, stored_model& stored) {
    const Eigen::VectorXi& labels = stored.model.classes();
    const auto size = static_cast<std::size_t>(labels.size());
    read.file->require(labels.maxCoeff() < std::numeric_limits<int>::max(), "a class is too large");
    texts names = read.list("classes", size);
    for (std::size_t i = names.size(); i < size; ++i)
        names.push_back(support::to_text(labels.data()[i] + (stored.model.choices().clusters ? 1 : 0)));
    for (const std::string& name : names) stored.numbers.push_back(support::parse_number<int>(name).value_or(0));
    const std::set distinct(stored.numbers.begin(), stored.numbers.end());
    stored.classes.is_renumbered = *distinct.begin() < 1 || distinct.size() < size || read.setting("renumbered");
    const texts& titles = stored.classes.is_renumbered ? names : read.list("class_titles", size);
    const auto colors = read.numbers<std::uint8_t>("class_colors", 3 * size);
    for (std::size_t i = 0; i < size; ++i) {
        if (stored.classes.is_renumbered) stored.numbers[i] = labels.data()[i] + 1;
        if (!titles.empty() && !titles[i].empty()) stored.classes.names[stored.numbers[i]] = titles[i];
        if (!colors.empty())
            stored.classes.colors[stored.numbers[i]] = {colors[3 * i], colors[3 * i + 1], colors[3 * i + 2]};
    }
}

} // namespace

std::string bytes_of(const stored_model& stored) {
    graphml::model_metadata lists{{"band_names", stored.band_names}, {"heading", {stored.heading}}};
    for (const std::size_t band : stored.bands) {
        lists["bands"].push_back(support::to_text(band));
        if (has_names(stored.band_names)) lists["columns"].push_back(stored.band_names[band]);
    }
    for (const int label : stored.model.classes()) {
        const legend& classes = stored.classes;
        lists["classes"].push_back(classes.label_of(label + 1));
        lists["class_titles"].push_back(classes.names.contains(label + 1) ? classes.names.at(label + 1) : "");
        for (const int channel : classes.color_of(label + 1))
            lists["class_colors"].push_back(support::to_text(channel));
    }
    if (stored.classes.is_renumbered) lists["renumbered"] = {"1"};
    for (const auto& [key, value] : {std::pair{"scale", stored.coding.scale},
                                     {"offset", stored.coding.offset},
                                     {"ignore_value", stored.coding.ignore_value}}) {
        if (value) lists[key] = {support::to_text(*value)};
    }
    return stored.model.with_metadata(lists).to_bytes();
}

stored_model read_model(const std::string& name) {
    const support::mapped_file file = open_input(name);
    const graphml::model model = graphml::model::from_bytes(file.bytes(), file.name());
    metadata_reader read{&file, model.metadata()};
    const auto columns = static_cast<std::size_t>(model.columns());
    const texts& heading = read.list("heading", 1);
    stored_model stored{model,
                        read.lists["band_names"],
                        read.numbers<std::size_t>("bands", columns),
                        {},
                        heading.empty() ? "" : heading[0],
                        {read.setting("scale"), read.setting("offset"), read.setting("ignore_value")}};
    if (stored.bands.empty()) {
        stored.band_names = read.list("columns", columns);
        stored.band_names.resize(columns);
        stored.bands.resize(columns);
        std::iota(stored.bands.begin(), stored.bands.end(), 0);
    }
    file.require(std::ranges::is_sorted(stored.bands) && stored.bands.back() < stored.band_names.size(),
                 "the 'bands' of its metadata are not among its 'band_names'");
    read_classes(read, stored);
    return stored;
}

std::vector<std::size_t> bands_for(const stored_model& stored, const segment_request& request,
                                   const scene_layout& layout) {
    const texts names = band_names(layout);
    std::vector<std::size_t> picked = bands_in_ranges(layout, request.bands);
    const std::string& scene = request.inputs[0];
    const texts& own = stored.band_names;
    if (!request.bands.empty() || !request.columns.empty()) {
        if (picked.size() == stored.bands.size()) return picked;
        if (request.bands.empty() && picked.size() == own.size()) return stored.bands;
        throw file_error(concat(scene, ": ", picked.size(), " of its bands are picked, but ", request.model, " uses ",
                                stored.bands.size()));
    }
    const auto differs = std::ranges::mismatch(names, own, [&](const std::string& a, const std::string& b) {
                             return is_same_band(a, b, layout.lengths.size() > 1);
                         }).in1;
    if (names.size() == own.size() && (!has_names(names) || !has_names(own) || differs == names.end()))
        return stored.bands;
    const std::size_t first =
        names.size() == own.size() ? static_cast<std::size_t>(differs - names.begin()) / 8 * 8 : 0;
    throw file_error(concat(
        scene, request.inputs.size() > 1 ? " and the other files have " : " has ", bands_text(names, first), ", but ",
        request.model, " was fitted to ", bands_text(own, first),
        names.size() >= stored.bands.size() ? concat("; if it has the ", stored.bands.size(),
                                                     " that the model uses, in their order, pick them with --bands")
                                            : ""));
}

} // namespace starling::cli
