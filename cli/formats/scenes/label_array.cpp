#include "formats/scenes/label_array.hpp"

#include "formats/scenes/class_column.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <memory>

namespace starling::cli {
namespace {

using support::concat;

[[noreturn]] void refuse_shape(const raster& r, const scene_layout& scene) {
    const shape& lengths = scene.lengths;
    shape own = r.array.shape;
    if (r.is_image && own.back() == 1) own.pop_back();
    std::string hint;
    if (r.place.is_placed() != scene.place.is_placed())
        hint =
            concat("; they could be resampled if ", r.place.is_placed() ? "the scene" : "they", " had georeferencing");
    if (r.is_table) {
        hint = concat(own[0] == lengths[0] + 1 ? "; if the first line is a header of numbers, delete it" : "",
                      own[0] < lengths[0] && own[1] == 1 ? "; write 0 for no label, also at the end" : "",
                      "; a list of labels must be headed '", place_names(lengths), ",class'",
                      scene.place.is_placed()
                          ? "; turn map coordinates into points with ogr2ogr points.gpkg FILE -oo X_POSSIBLE_NAMES=x "
                            "-oo Y_POSSIBLE_NAMES=y -oo KEEP_GEOM_COLUMNS=NO -a_srs EPSG:CODE"
                          : "");
    }
    throw file_error(
        concat(r.name, ": the labels are ", text_of(own), ", but the input's points are ", text_of(lengths), hint));
}

/// The shape and steps with which an array's numbers come in the order of the scene's points.
stored_array in_point_order(const raster& r, stored_array a, const scene_layout& scene) {
    const shape& lengths = scene.lengths;
    const bool video = lengths.size() == 3;
    if (r.is_picture && a.shape.size() == 3) a.shape[2] = 1;
    if (same_lengths(a.shape, lengths)) return a;
    if (video && (same_lengths(a.shape, {lengths[1], lengths[2]}) ||
                  same_lengths(a.shape, {lengths[0] * lengths[1], lengths[2]}))) {
        return a;
    }
    if (video && r.is_image && a.shape == shape{lengths[1], lengths[2], lengths[0]}) // a band for each frame
        return {a.data, a.format, lengths, {a.steps[2], a.steps[0], a.steps[1]}, a.owner};
    if (scene.parts[0].was_folded && !r.is_image && same_lengths(a.shape, {scene.points()})) {
        const std::size_t step = a.steps[a.shape[0] > 1 ? 0 : a.shape.size() - 1];
        return {a.data, a.format, lengths, {step, lengths[0] * step}, a.owner};
    }
    refuse_shape(r, scene);
}

void require_grey(const raster& r, const tile& whole) {
    const stored_array& a = whole.values;
    for (std::size_t pixel = 0;
         r.is_picture && a.shape.size() == 3 && a.shape[2] > 1 && pixel < a.shape[0] * a.shape[1]; ++pixel) {
        const char* const at = a.data + pixel / a.shape[1] * a.steps[0] + pixel % a.shape[1] * a.steps[1];
        const auto channel = [&](std::size_t c) { return std::string_view(at + c * a.steps[2], a.format.bytes); };
        if ((whole.mask.empty() || whole.mask[pixel] != 0) && (channel(0) != channel(1) || channel(1) != channel(2)))
            throw file_error(r.name + ": colours are no class numbers; save the labels in grey or with a palette");
    }
}

/// Calls `use(point, value)`, with NaN for what the file marks as no data. Returns whether its no-data value occurs.
template <std::invocable<std::size_t, double> Use>
bool each_label(const stored_array& a, const tile& whole, band_coding coding, const Use& use) {
    coding.scale = 1;
    coding.offset = 0;
    const band_decoder decode(coding, a.format);
    bool has_fill = false;
    with_reader(a.format, [&](auto read) {
        const auto size = static_cast<std::size_t>(a.bytes()) / a.format.bytes;
        shape at(a.shape.size());
        const char* from = a.data;
        for (std::size_t point = 0; point < size; ++point) {
            const auto stored = static_cast<double>(read(from));
            has_fill = has_fill || stored == coding.ignored;
            const bool masked = !whole.mask.empty() && whole.mask[point % whole.mask.size()] == 0;
            use(point, masked ? std::numeric_limits<double>::quiet_NaN() : decode(stored));
            std::size_t axis = at.size();
            for (; axis > 0 && ++at[axis - 1] == a.shape[axis - 1]; --axis) {
                from -= (a.shape[axis - 1] - 1) * a.steps[axis - 1];
                at[axis - 1] = 0;
            }
            if (axis > 0) from += a.steps[axis - 1];
        }
    });
    return has_fill;
}

/// Once the user has said what means no label, any other number is a class, as in a column.
label_map any_numbers(const raster& r, const stored_array& a, const tile& whole, std::size_t points,
                      const std::string& no_label) {
    std::vector<double> values(points, std::numeric_limits<double>::quiet_NaN());
    each_label(a, whole, r.coding[0], [&](std::size_t point, double value) { values[point] = value; });
    const auto* const bytes = reinterpret_cast<const char*>(values.data());
    table column{support::mapped_file(r.name, {bytes, points * sizeof(double)}, nullptr), points, 1};
    column.stored = {{bytes, sizeof(double), {}}};
    label_map map = number_classes(column, 0, no_label).as_map();
    if (!map.classes.is_renumbered) map.classes = r.classes;
    return map;
}

/// Zeros that are not most of the labels may be a class. If no label has another spelling too, they may well be.
void question_zeros(const raster& r, bool of_table, bool has_fill, std::size_t zeros, std::size_t others) {
    const bool declares_fill = r.coding[0].ignored.value_or(0) != 0;
    if (zeros == 0 || zeros >= 3 * others || !(of_table || declares_fill)) return;
    if (has_fill && r.marks_gaps) {
        throw file_error(concat(r.name, ": it has both ", zeros, " zeros and its own no-data value; pass --no-label=0 ",
                                "if 0 means no label, or --no-label=none if it is a class"));
    }
    support::note(r.name, ": ", zeros, " labels are 0, which means none; if it is a class, pass --no-label=none");
}

} // namespace

raster raster_of(const table& t, const std::vector<std::size_t>& columns) {
    t.file.require(t.rows > 0, "there are no rows in it");
    const auto values = std::make_shared<row_matrix<double>>(t.numbers<double>(columns, /*gaps=*/true));
    raster r{t.file.name(), {reinterpret_cast<const char*>(values->data()), {}, {t.rows, columns.size()}, {}, values}};
    r.array.pack(false);
    r.is_table = true;
    for (const std::size_t column : columns) r.band_names.push_back(t.names.empty() ? "" : t.names[column]);
    return r;
}

label_map read_label_array(raster r, const scene_layout& scene, const label_options& options) {
    bring_onto(scene.place, r);
    static_cast<void>(in_point_order(r, r.array, scene)); // before a file of the wrong size is read
    const tile_reader read_tile = r.open_tiles ? r.open_tiles() : nullptr;
    const tile whole = read_tile ? read_tile({0, 0, r.array.shape[0], r.array.shape[1]}) : tile{r.array};
    require_grey(r, whole);
    const stored_array a = in_point_order(r, whole.values, scene);

    if (options.no_label.value_or("0") != "0")
        return any_numbers(r, a, whole, scene.points(), options.no_label.value_or(""));

    label_map map{class_array(scene.points()), r.classes};
    std::size_t zeros = 0;
    const bool has_fill = each_label(a, whole, r.coding[0], [&](std::size_t point, double value) {
        if (r.mapped && point % (1U << 22U) == 0) r.mapped->release();
        zeros += value == 0 ? 1 : 0;
        if (std::isnan(value)) return;
        if (value < 0 || value > std::numeric_limits<int>::max() || value != std::trunc(value)) {
            throw file_error(concat(r.name, ": the label at ", place_names(scene.lengths), " ",
                                    place_of(point, scene.lengths), " is ", value,
                                    "; use whole numbers from 1, and 0 for ",
                                    "no label, or pass --no-label with the value that means none"));
        }
        map.numbers.set(point, static_cast<int>(value));
    });
    if (!options.no_label) question_zeros(r, scene.lengths.size() == 1, has_fill, zeros, map.numbers.count());
    return map;
}

} // namespace starling::cli
