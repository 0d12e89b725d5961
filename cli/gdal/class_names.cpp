#include "gdal/class_names.hpp"

#include "formats/text.hpp"

#include <cpl_json.h>

#include <set>

namespace starling::cli {
namespace {

/// A palette of greys, or one that gives two classes one colour, was not chosen to tell them apart.
std::map<int, color> colors_of(const GDALColorTable* table) {
    std::map<int, color> colors;
    std::set<color> seen{{0, 0, 0}};
    for (int i = 1; table != nullptr && i < table->GetColorEntryCount(); ++i) {
        const GDALColorEntry& e = *table->GetColorEntry(i);
        const color c{static_cast<std::uint8_t>(e.c1), static_cast<std::uint8_t>(e.c2),
                      static_cast<std::uint8_t>(e.c3)};
        if (c != color{static_cast<std::uint8_t>(i), c[0], c[0]} && seen.insert(c).second) colors[i] = c;
    }
    return colors;
}

} // namespace

std::string default_class_name(int number) {
    return number == 0 ? "Unclassified" : support::concat("Class ", number);
}

stored_legend read_legend(GDALDataset& data) {
    GDALRasterBand& band = *data.GetRasterBand(1);
    stored_legend found{{.colors = colors_of(band.GetColorTable())}, {}};
    const CPLStringList categories(CSLDuplicate(band.GetCategoryNames()));
    for (int i = 1; i < categories.size(); ++i) {
        const std::string name(trimmed(categories[i]));
        if (!name.empty() && name != default_class_name(i)) found.classes.names[i] = name;
    }
    CPLJSONDocument own;
    const char* const text = data.GetMetadataItem(legend_item);
    if (text == nullptr || *text != '{' || !own.LoadMemory(text)) return found;
    std::map<int, color> by_class;
    for (const CPLJSONObject& entry : own.GetRoot().GetArray("classes")) {
        const int number = entry.GetInteger("number");
        const int place = entry.GetInteger("index", number);
        if (number < 1) continue;
        if (!entry.GetString("name").empty()) found.classes.names[number] = entry.GetString("name");
        if (place != number) found.numbers[place] = number;
        if (found.classes.colors.contains(place)) by_class[number] = found.classes.colors[place];
    }
    if (!found.numbers.empty()) found.classes.colors = by_class;
    return found;
}

std::string legend_text(const std::map<int, std::string>& names, const std::map<int, int>& numbers) {
    std::map<int, CPLJSONObject> entries;
    for (const auto& [number, name] : names) entries[number].Add("name", name);
    for (const auto& [place, number] : numbers) entries[number].Add("index", place);
    CPLJSONArray classes;
    for (auto& [number, entry] : entries) {
        entry.Add("number", number);
        classes.Add(entry);
    }
    CPLJSONObject root;
    root.Add("classes", classes);
    return root.Format(CPLJSONObject::PrettyFormat::Plain);
}

} // namespace starling::cli
