#include "gdal/palette.hpp"

#include "gdal/class_names.hpp"

#include <algorithm>
#include <memory>

namespace starling::cli {
namespace {

/// What a place in a palette stands for. Without values, it is transparent.
using lookup = std::vector<std::vector<int>>;

/// Replaces each pixel of a raster of one band by its entry, of `width` values.
void look_up(raster& r, const lookup& entries, std::size_t width) {
    r.array.shape[2] = width;
    r.array.format = element_type::of<int>();
    r.coding = {band_coding{}};
    r.resample = {};
    r.open_tiles = [open = r.open_tiles, entries, width]() -> tile_reader {
        return [read = open(), entries, width](const window& w) {
            tile t = read(w);
            const auto values = std::make_shared<std::vector<int>>(w.rows * w.columns * width);
            t.mask.resize(w.rows * w.columns, 1);
            with_reader(t.values.format, [&](auto get) {
                for (std::size_t i = 0; i < t.mask.size(); ++i) {
                    const auto place = static_cast<double>(get(t.values.data + i * t.values.steps[1]));
                    const bool listed = place >= 0 && place < static_cast<double>(entries.size());
                    if (listed) std::ranges::copy(entries[static_cast<std::size_t>(place)], &(*values)[i * width]);
                    if (!listed || entries[static_cast<std::size_t>(place)].empty()) t.mask[i] = 0;
                }
            });
            t.values = {reinterpret_cast<const char*>(values->data()),
                        element_type::of<int>(),
                        {w.rows, w.columns, width},
                        {},
                        values};
            t.values.pack(false);
            return t;
        };
    };
}

} // namespace

void apply_palette(raster& r, GDALDataset& data, bool as_labels) {
    const GDALColorTable* const table = r.array.shape[2] == 1 ? data.GetRasterBand(1)->GetColorTable() : nullptr;
    const std::map<int, int> numbers = read_legend(data).numbers;
    const bool hides = table != nullptr && std::string_view(data.GetDriverName()) == "PNG";
    if (as_labels ? numbers.empty() && (!hides || r.place.is_placed()) : table == nullptr) return;
    lookup entries(table != nullptr ? static_cast<std::size_t>(table->GetColorEntryCount()) : 65'536);
    for (int i = 0; i < std::ssize(entries); ++i) {
        const GDALColorEntry e = table != nullptr ? *table->GetColorEntry(i) : GDALColorEntry{0, 0, 0, 1};
        if (e.c4 == 0 || r.coding[0].ignored == i) continue;
        entries[static_cast<std::size_t>(i)] =
            as_labels ? std::vector{numbers.contains(i) ? numbers.at(i) : i} : std::vector<int>{e.c1, e.c2, e.c3};
    }
    look_up(r, entries, as_labels ? 1 : 3);
    r.is_picture = true;
}

} // namespace starling::cli
