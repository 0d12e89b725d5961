#include "formats/scenes/label_table.hpp"

#include "formats/scenes/class_column.hpp"
#include "formats/scenes/label_array.hpp"
#include "formats/tables/columns.hpp"
#include "formats/tables/labels.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace starling::cli {
namespace {

using support::concat;

/// The columns with a listed point's place; none unless the table has all.
std::vector<std::size_t> place_columns(const table& t, const shape& lengths) {
    std::vector<std::size_t> found;
    const std::string names = place_names(lengths);
    for (const std::string_view name : support::words(names, ",")) {
        auto column = column_named(t, std::string(name));
        if (!column && name == "column") column = column_named(t, "col");
        if (!column) return {};
        found.push_back(*column);
    }
    return found;
}

label_map read_list(const table& t, const std::vector<std::size_t>& columns, std::size_t class_column,
                    const scene_layout& scene, const label_options& options) {
    const row_classes listed = number_classes(t, class_column, options.no_label);
    const row_matrix<double> places = t.numbers<double>(columns, /*gaps=*/true);
    label_map map{class_array(scene.points()), listed.classes};
    for (Eigen::Index row = 0; row < places.rows(); ++row) {
        std::size_t point = 0;
        for (std::size_t axis = 0; axis < columns.size(); ++axis) {
            const double at = places(row, static_cast<Eigen::Index>(axis));
            t.file.require(at == std::trunc(at) && at >= 0 && at < static_cast<double>(scene.lengths[axis]), "label ",
                           row + 1, " of the list: there is no ", lower_case(t.names[columns[axis]]),
                           std::isnan(at) ? " given" : concat(" ", at), "; they count from 0 to ",
                           scene.lengths[axis] - 1);
            point = point * scene.lengths[axis] + static_cast<std::size_t>(at);
        }
        const int number = map.numbers[point];
        if (listed.numbers[row] == 0) continue;
        if (number != 0 && number != listed.numbers[row]) {
            t.file.fail("the label at ", place_names(scene.lengths), " ", place_of(point, scene.lengths), " is ",
                        map.classes.label_of(listed.numbers[row]), ", but also ", map.classes.label_of(number));
        }
        map.numbers.set(point, listed.numbers[row]);
    }
    return map;
}

} // namespace

label_map read_label_column(const table& t, std::size_t column, const label_options& options) {
    // Where empty cells mean no label, or all have their true class, no number means none.
    const bool every_value_counts = options.is_truth || (read_labels(t, column).codes.array() < 0).any();
    return number_classes(t, column, every_value_counts ? options.no_label.value_or("") : options.no_label).as_map();
}

label_map read_label_table(const table& t, const scene_layout& scene, const label_options& options) {
    const auto asked = options.column ? column_picked(t, *options.column) : std::nullopt;
    const auto listed_class = asked ? asked : column_named(t, "class");
    if (const auto places = place_columns(t, scene.lengths); listed_class && !places.empty())
        return read_list(t, places, *listed_class, scene, options);
    if (asked && t.rows == scene.points()) return read_label_column(t, *asked, options);
    const bool has_names = !t.names.empty() && scene.lengths.size() == 1 && t.rows == scene.points();
    std::vector<std::size_t> columns = pick_columns(t, {}, std::nullopt);
    if (has_names && columns.size() > 1) columns = {class_column_of(t, options)};
    if (columns.size() == 1 && t.rows == scene.points()) {
        const labels found = read_labels(t, columns[0]);
        const bool zero_in_doubt = has_names && (found.codes.array() < 0).any(); // since no label has another spelling
        if (found.values.empty() || options.no_label || zero_in_doubt)
            return number_classes(t, columns[0], options.no_label).as_map();
    }
    return read_label_array(raster_of(t, columns), scene, options);
}

label_map read_label_shapes(const shape_table& shapes, const scene_layout& scene, const label_options& options) {
    const table& t = shapes.attributes;
    t.file.require(scene.lengths.size() > 1, "shapes can label an image, but the input is a table");
    const std::size_t column = class_column_of(t, options);
    row_classes listed = number_classes(t, column, options.no_label);
    join_twin_column(t, column, listed);

    constexpr int contested = -1;
    label_map map{class_array(scene.points()), listed.classes};
    shapes.layer.rasterize(scene.place, [&](std::size_t feature, std::size_t pixel) {
        const int number = listed.numbers.data()[feature];
        const int there = map.numbers[pixel];
        if (number != 0) map.numbers.set(pixel, there == 0 || there == number ? number : contested);
    });
    std::size_t count = 0;
    map.numbers.for_each([&](std::size_t pixel, int number) {
        if (number != contested) return;
        map.numbers.set(pixel, 0);
        ++count;
    });
    if (count > 0)
        support::note(t.file.name(), ": pixels that shapes of two classes claim, and so have no label: ", count);
    std::set<int> lost(listed.numbers.begin(), listed.numbers.end());
    for (const int number : map.numbers.distinct()) lost.erase(number);
    lost.erase(0);
    for (const int number : lost)
        support::note(t.file.name(), ": class ", map.classes.title_of(number), " has no pixel in the scene");
    return map;
}

} // namespace starling::cli
