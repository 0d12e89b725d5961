#include "formats/scenes/raster.hpp"

#include "formats/tables/columns.hpp"
#include "formats/tables/csv.hpp"
#include "formats/scenes/envi.hpp"
#include "formats/scenes/mat.hpp"
#include "formats/scenes/png.hpp"
#include "formats/text.hpp"

#include <starling/detail/mapped_file.hpp>
#include <starling/detail/npy.hpp>
#include <starling/detail/require.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>

namespace starling::cli {
namespace {

/// The columns of a list of labels, in their usual order; none if the table is no such list.
std::vector<std::string> list_columns(const table& t) {
    std::vector<std::string> found;
    for (const char* const name : {"point", "frame", "row", "column", "class"}) {
        if (std::ranges::count(t.names, name, lower_case) > 0) found.emplace_back(name);
    }
    if (found.size() < 2 || found.back() != "class") found.clear();
    return found;
}

raster csv_raster(const detail::mapped_file& file, const raster_options& options) {
    const table t = read_csv(file, {.header = options.header, .holds_labels = options.as_labels});
    const auto listed = options.as_labels ? list_columns(t) : std::vector<std::string>{};
    const auto picked = pick_columns(t, listed.empty() ? options.columns : listed, std::nullopt);
    const auto values = std::make_shared<row_matrix<double>>(t.numbers<double>(picked, /*gaps=*/true));
    raster r{file.name(),
             {reinterpret_cast<const char*>(values->data()),
              {},
              {t.rows, static_cast<std::size_t>(values->cols())},
              {},
              values}};
    r.array.pack(false);
    r.is_text = true;
    r.column_names = listed.empty() ? t.names : listed;
    return r;
}

raster read_file(const detail::mapped_file& file, const std::string& variable, const raster_options& options) {
    const std::string extension = extension_of(file.name());
    if (extension == ".npy" || extension == ".npz")
        return {.name = file.name(), .array = detail::read_npy(file), .mapped = file};
    if (extension == ".mat") return read_mat(file, variable);
    if (extension == ".png") return read_png(file, options.as_labels);
    if (extension == ".csv" || extension == ".tsv" || extension == ".txt") return csv_raster(file, options);
    return read_envi(file);
}

} // namespace

std::string text_of(std::span<const std::size_t> lengths) {
    std::string text;
    for (const std::size_t length : lengths) text += detail::concat(text.empty() ? "" : " x ", length);
    return text.empty() ? "a single number" : text;
}

raster read_raster(const std::string& name, const raster_options& options) {
    const std::size_t colon = name.rfind(':');
    const bool picks = colon != std::string::npos && extension_of(name.substr(0, colon)) == ".mat";
    const detail::mapped_file file(picks ? name.substr(0, colon) : name);
    raster r = read_file(file, picks ? name.substr(colon + 1) : "", options);
    file.require(r.array.bytes() > 0, "the array is ", text_of(r.array.shape), ", and so is empty");
    detail::require(r.is_text || (!options.header && options.columns.empty()), name,
                    ": --header and --columns are for a CSV; use --bands");
    r.files.push_back(file.name());
    return r;
}

} // namespace starling::cli
