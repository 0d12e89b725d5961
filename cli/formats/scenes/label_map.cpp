#include "formats/scenes/label_map.hpp"

#include "formats/scenes/envi.hpp"
#include "formats/text.hpp"

#include <starling/detail/require.hpp>

#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

namespace starling::cli {
namespace {

using detail::concat;

std::size_t size_of(const shape& lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies{});
}

bool is_envi(const std::string& path) {
    return extension_of(path) == ".hdr" || extension_of(path) == ".img";
}

std::string header_for(const std::string& path) {
    return extension_of(path) == ".hdr" ? path : std::filesystem::path(path).replace_extension(".hdr").string();
}

/// With the axes in a scene's order.
detail::stored_array fitted(const raster& r, const shape& lengths) {
    detail::stored_array a = r.array;
    if (r.is_picture && a.shape[2] > 1) {
        throw file_error(r.name + ": colours are no class numbers; save the labels in grey or with a palette");
    }
    const bool video = lengths.size() == 3;
    if (same_lengths(a.shape, lengths) || (video && same_lengths(a.shape, {lengths[1], lengths[2]}))) return a;
    if (video && r.is_image && a.shape == shape{lengths[1], lengths[2], lengths[0]}) { // a band for each frame
        return {a.data, a.format, lengths, {a.steps[2], a.steps[0], a.steps[1]}, a.owner};
    }
    if (r.is_image && a.shape[2] == 1) a.shape.pop_back();
    std::string hint;
    if (a.shape.size() == lengths.size() && (a.shape.size() == 1 || a.shape[0] == lengths[1]))
        hint = "; correct their shape, or pass --bands-first if the input's bands come first";
    if (r.is_text) {
        hint = concat(a.shape[0] == lengths[0] + 1 ? "; if the first line is a header of numbers, delete it" : "",
                      a.shape[0] < lengths[0] && r.column_names.size() < 2
                          ? "; blank rows are skipped, so write 0 for no label"
                          : "",
                      "; a list of labels must be headed '", place_names(lengths), ",class'");
    }
    throw file_error(
        concat(r.name, ": the labels are ", text_of(a.shape), ", but the input's points are ", text_of(lengths), hint));
}

using label_sink = std::function<void(std::size_t point, double value)>;

void each_in(const detail::stored_array& a, const label_sink& use) {
    detail::with_reader(a.format, [&](auto read) {
        for (std::size_t point = 0, size = size_of(a.shape); point < size; ++point) {
            const char* from = a.data;
            for (std::size_t axis = a.shape.size(), rest = point; axis-- > 0; rest /= a.shape[axis])
                from += rest % a.shape[axis] * a.steps[axis];
            use(point, static_cast<double>(read(from)));
        }
    });
}

void each_listed(const raster& r, const shape& lengths, const label_sink& use) {
    std::size_t point = 0;
    each_in(r.array, [&](std::size_t cell, double value) {
        const std::size_t axis = cell % (lengths.size() + 1);
        if (axis == lengths.size()) return use(std::exchange(point, 0), value);
        if (value != std::trunc(value) || value < 0 || value >= static_cast<double>(lengths[axis])) {
            throw file_error(concat(r.name, ": label ", cell / (lengths.size() + 1) + 1, " of the list: there is no ",
                                    r.column_names[axis], std::isnan(value) ? " given" : concat(" ", value),
                                    "; they count from 0 to ", lengths[axis] - 1));
        }
        point = point * lengths[axis] + static_cast<std::size_t>(value);
    });
}

} // namespace

bool same_lengths(shape a, shape b) {
    std::erase(a, 1);
    std::erase(b, 1);
    return a == b;
}

std::string place_names(const shape& lengths) {
    return std::array{"point", "row,column", "frame,row,column"}[lengths.size() - 1];
}

std::string place_of(std::size_t point, const shape& lengths) {
    std::string place;
    for (std::size_t axis = lengths.size(); axis-- > 0; point /= lengths[axis])
        place = concat(axis > 0 ? "," : "", point % lengths[axis], place);
    return place;
}

Eigen::VectorXi read_label_map(const raster& r, const shape& lengths) {
    Eigen::VectorXi labels = Eigen::VectorXi::Zero(static_cast<Eigen::Index>(size_of(lengths)));
    const auto set = [&](std::size_t point, double value) {
        if (std::isnan(value) || value == 0 || value == r.ignored || (!r.transparent.empty() && r.transparent[point]))
            return;
        int& label = labels.data()[point];
        const bool whole = value > 0 && value <= std::numeric_limits<int>::max() && value == std::trunc(value);
        if (!whole || (label != 0 && label != value)) {
            throw file_error(concat(
                r.name, ": the label at ", place_names(lengths), " ", place_of(point, lengths), " is ", value,
                whole ? concat(", but also ", label) : "; use whole numbers from 1 to 2147483647, and 0 for no label"));
        }
        label = static_cast<int>(value);
    };
    std::string heading;
    for (const std::string& name : r.column_names) heading += lower_case(name) + ",";
    if (heading == place_names(lengths) + ",class,") {
        each_listed(r, lengths, set);
    } else {
        each_in(fitted(r, lengths), set);
    }
    return labels;
}

std::vector<std::string> label_map_files(const std::string& path, const shape& lengths, int highest) {
    const std::string extension = extension_of(path);
    detail::require(is_envi(path) || extension == ".npy" || extension == ".csv" || extension == ".txt" ||
                        extension.empty(),
                    path, ": that format cannot be written; name a .npy, .hdr or .csv file, or use --png");
    if (!is_envi(path)) return {path};
    detail::require(lengths.size() > 1, path, ": the input is a table, not an image; name a .npy or .csv file");
    detail::require(highest <= 65'535, path, ": there is a class ", highest,
                    ", but ENVI's end at 65535; name a .npy file");
    detail::require(std::filesystem::exists(header_for(path)) || !std::filesystem::exists(envi_data_path(path)) ||
                        path == envi_data_path(path),
                    path, ": its data would replace ", envi_data_path(path), "; choose another name");
    return {header_for(path), envi_data_path(path)};
}

void write_label_map(outputs& out, const std::string& path, const Eigen::VectorXi& labels, const shape& lengths,
                     const envi_extras& extras) {
    const std::span all(labels.data(), size_of(lengths));
    if (is_envi(path)) return write_envi(out, header_for(path), all, lengths, extras);
    out.array(path, all, lengths);
}

} // namespace starling::cli
