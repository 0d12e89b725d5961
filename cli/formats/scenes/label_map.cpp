#include "formats/scenes/label_map.hpp"

#include "formats/scenes/label_array.hpp"
#include "formats/scenes/label_table.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <utility>

namespace starling::cli {
namespace {

std::string name_in(const legend& of, int number) {
    return of.names.contains(number) ? of.names.at(number) : support::to_text(number);
}

} // namespace

label_map read_label_map(const scene_source& file, const scene_layout& scene, const label_options& options) {
    if (const auto* const r = std::get_if<raster>(&file)) return read_label_array(*r, scene, options);
    if (const auto* const shapes = std::get_if<shape_table>(&file)) return read_label_shapes(*shapes, scene, options);
    return read_label_table(std::get<table>(file), scene, options);
}

shape shape_of(const scene_source& labels) {
    shape lengths;
    if (const auto* const r = std::get_if<raster>(&labels)) lengths = r->array.shape;
    if (const auto* const t = std::get_if<table>(&labels); t != nullptr && t->names.empty())
        lengths = {t->rows, t->columns};
    std::erase(lengths, 1);
    return lengths;
}

void align(label_map& truth, const label_map& labels, const std::string& truth_name) {
    legend classes = labels.classes;

    std::map<std::string, int> by_name;
    for (const auto& [number, name] : classes.names) by_name.emplace(name, number);
    const std::set<int> present = truth.numbers.distinct();
    if (present.empty()) return;
    const bool share_names =
        std::ranges::any_of(present, [&](int number) { return by_name.contains(name_in(truth.classes, number)); });
    const bool numbered_alike = std::ranges::all_of(truth.classes.names, [&](const auto& entry) {
        return !by_name.contains(entry.second) || by_name[entry.second] == entry.first;
    });
    if (!classes.is_renumbered && !truth.classes.is_renumbered && numbered_alike) {
        truth.classes.names.insert(classes.names.begin(), classes.names.end());
        return;
    }
    if (!share_names && (classes.has_text() || truth.classes.has_text())) {
        throw file_error(support::concat(truth_name, ": none of its classes, such as '",
                                         name_in(truth.classes, *present.rbegin()), "', is among the labels'; give ",
                                         "both the same names, or pick an attribute of numbers with --classify"));
    }
    int unused = std::max(
        {*present.rbegin(), labels.numbers.highest(), classes.names.empty() ? 0 : classes.names.rbegin()->first});
    if (unused > std::numeric_limits<int>::max() - std::ssize(present))
        throw file_error(truth_name + ": a class is too large");
    bool all_matched = true;
    std::map<int, int> renumbered;
    for (const int number : present) {
        const std::string name = name_in(truth.classes, number);
        const int own = classes.is_renumbered ? 0 : support::parse_number<int>(name).value_or(0);
        if (!by_name.contains(name) && own < 1) {
            classes.names[by_name[name] = ++unused] = name;
            if (std::exchange(all_matched, false)) support::note(truth_name, ": no label has its class ", shown(name));
        }
        renumbered[number] = by_name.contains(name) ? by_name[name] : own;
    }
    truth.numbers.for_each([&](std::size_t point, int number) { truth.numbers.set(point, renumbered[number]); });
    truth.classes = classes;
}

std::string place_names(const shape& lengths) {
    return std::array{"point", "row,column", "frame,row,column"}[lengths.size() - 1];
}

std::string place_of(std::size_t point, const shape& lengths) {
    std::string place;
    for (std::size_t axis = lengths.size(); axis-- > 0; point /= lengths[axis])
        place = support::concat(axis > 0 ? "," : "", point % lengths[axis], place);
    return place;
}

} // namespace starling::cli
