#include "commands/segment/stored_model.hpp"

#include "formats/input.hpp"
#include "formats/text.hpp"

#include <starling/support/text.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <set>

namespace starling::cli {
namespace {

using texts = std::vector<std::string>;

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

} // namespace starling::cli
