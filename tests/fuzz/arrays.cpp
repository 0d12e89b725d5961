// Tables and rasters, through to the numbers and labels that the commands take from them.

#include "targets.hpp"

#include "formats/input.hpp"
#include "formats/scenes/label_array.hpp"
#include "formats/scenes/scene_reader.hpp"
#include "formats/tables/columns.hpp"
#include "formats/tables/labels.hpp"

#include <starling/error.hpp>

#include <algorithm>
#include <concepts>
#include <optional>

namespace fuzz {
namespace {

namespace cli = starling::cli;

/// A refusal ends this use alone.
template <std::invocable Use>
void attempt(const Use& use) {
    try {
        use();
    } catch (const starling::error& refusal) {
        expect(*refusal.what() != '\0');
    }
}

void use_table(const std::filesystem::path& path) {
    const fenced_file fence{cli::open_input(path)};
    const cli::table t = cli::read_table(fence.file, {});
    attempt([&] { expect(t.numbers<float>(cli::pick_columns(t, {}, std::nullopt)).allFinite()); });
    attempt([&] { expect(cli::match_columns(t, t, {t.columns - 1}).size() == 1); });
    for (std::size_t column = t.columns - std::min<std::size_t>(t.columns, 40); column < t.columns; ++column)
        attempt([&] { expect(static_cast<std::size_t>(cli::read_labels(t, column).codes.size()) == t.rows); });
}

void use_raster(const std::filesystem::path& path) {
    const cli::scene_source labels = cli::open_source(path, {.holds_labels = true});
    const auto* const t = std::get_if<cli::table>(&labels);
    const auto* const own = std::get_if<cli::raster>(&labels);
    if (t == nullptr && own == nullptr) return;
    for (const cli::shape& lengths : {cli::shape{4, 5}, cli::shape{3}, cli::shape{2, 4, 5}}) {
        const cli::scene_layout scene{{cli::raster{}}, false, lengths, {}};
        attempt([&] {
            cli::label_map truth = cli::read_label_map(labels, scene, {.no_label = "-1"});
            truth.numbers.for_each([](std::size_t /*point*/, int number) { expect(number > 0); });
            cli::align(truth, cli::read_label_map(labels, scene, {}), "truth");
        });
    }
    const cli::raster r = t != nullptr ? cli::raster_of(*t, cli::pick_columns(*t, {}, std::nullopt)) : *own;
    std::optional<fenced_file> fence;
    if (r.mapped) fence.emplace(*r.mapped);
    const cli::scene_layout layout = cli::lay_out({r}, {});
    expect(cli::scene_reader(layout, cli::bands_in_ranges(layout, {}), false, 1).read(0, layout.points()).size() > 0);
}

void use_both(const std::filesystem::path& path) {
    attempt([&] { use_table(path); });
    use_raster(path);
}

} // namespace

void npy(std::string_view bytes) {
    use_both(stored("array.npy", bytes));
}

void csv(std::string_view bytes) {
    use_both(stored("table.csv", bytes));
}

void ply(std::string_view bytes) {
    use_table(stored("points.ply", bytes));
}

void las(std::string_view bytes) {
    use_table(stored("points.las", bytes));
}

void pcd(std::string_view bytes) {
    use_table(stored("points.pcd", bytes));
}

void xyz(std::string_view bytes) {
    use_table(stored("points.xyz", bytes));
}

void packed(std::string_view bytes) {
    use_table(stored("table.csv.gz", bytes));
}

/// The header, a zero byte, and the data.
void envi(std::string_view bytes) {
    const std::size_t end = std::min(bytes.find('\0'), bytes.size());
    stored("cube.img", bytes.substr(std::min(end + 1, bytes.size())));
    use_raster(stored("cube.hdr", bytes.substr(0, end)));
}

} // namespace fuzz
