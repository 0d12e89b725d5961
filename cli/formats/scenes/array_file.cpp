#include "formats/scenes/array_file.hpp"

#include "formats/text.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>

namespace starling::cli {
namespace {

/// 0 unless there is such a scalar.
std::size_t length_named(const array_file& contents, const std::string& name) {
    const auto found = contents.arrays.find(name);
    if (found == contents.arrays.end() || found->second.bytes() != static_cast<double>(found->second.format.bytes))
        return 0;
    const stored_array scalar = contents.read({name}).array;
    double value = 0;
    with_reader(scalar.format, [&](auto get) { value = static_cast<double>(get(scalar.data)); });
    return value >= 1 && value < 0x1p31 ? static_cast<std::size_t>(value) : 0;
}

/// A scalar, or a list of wavelengths, is no rival to a cube.
std::vector<std::string> candidates_in(const array_file& contents) {
    std::vector<std::string> lists;
    std::vector<std::string> others;
    for (const auto& [name, array] : contents.arrays) {
        if (array.bytes() > static_cast<double>(array.format.bytes))
            (array.shape.size() == 1 ? lists : others).push_back(name);
    }
    return others.empty() ? lists : others;
}

void fold_pixels(raster& r, const array_file& contents) {
    stored_array& a = r.array;
    const std::size_t rows = length_named(contents, "nRow");
    const std::size_t columns = length_named(contents, "nCol");
    if (a.shape.size() != 2 || a.shape[1] != rows * columns || rows < 2) return;
    a.steps = {a.steps[1], rows * a.steps[1], a.steps[0]};
    a.shape = {rows, columns, a.shape[0]};
    r.is_image = r.was_folded = true;
}

} // namespace

raster pick_array(const support::mapped_file& file, const array_file& contents, const std::string& wanted) {
    std::vector<std::string> names = candidates_in(contents);
    file.require(!names.empty(),
                 "it holds no array of real numbers; sparse ones, and those in structs and cells, cannot be read");
    std::string listed;
    for (const std::string& name : std::span(names).first(std::min<std::size_t>(names.size(), 30)))
        listed +=
            support::concat(listed.empty() ? "'" : ", '", name, "' (", text_of(contents.arrays.at(name).shape), ")");
    if (!wanted.empty()) {
        names.clear();
        for (const std::string_view name : support::words(wanted, ",")) {
            names.emplace_back(name.substr(std::min(name.find_first_not_of('/'), name.size())));
            file.require(contents.arrays.contains(names.back()), "it holds no array ", shown(name), ", but ", listed);
        }
        file.require(!names.empty(), "name one of its arrays: ", listed);
    } else if (names.size() > 1) {
        file.require(!contents.layers.empty(), "it holds several arrays: ", listed, "; name one, as in ", file.name(),
                     ":", names[0],
                     contents.arrays.at(names[0]).shape.size() == 2 && contents.joins
                         ? ", or all that are bands, with commas between them"
                         : "");
        names = contents.layers;
        support::note(file.name(), ": its bands are ", listed, "; to pick some, name them, as in ", file.name(), ":",
                      names[0], ",", names[1]);
    }
    file.require(names.size() == 1 || contents.joins, "name each array with its file, and pass --stack bands");
    const stored_array& first = contents.arrays.at(names[0]);
    for (const std::string& name : names) {
        const stored_array& a = contents.arrays.at(name);
        require_plausible_size(file, a);
        file.require(names.size() == 1 || (a.shape.size() == 2 && a.shape == first.shape),
                     "only matrices of one shape can be joined as bands, but it holds ", listed);
    }
    raster r = contents.read(names);
    fold_pixels(r, contents);
    return r;
}

} // namespace starling::cli
