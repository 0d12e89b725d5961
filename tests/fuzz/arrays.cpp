// Tables and rasters, through to the numbers and labels that the commands take from them.

#include "targets.hpp"

#include "formats/scenes/label_map.hpp"
#include "formats/scenes/raster.hpp"
#include "formats/scenes/scene.hpp"
#include "formats/tables/columns.hpp"
#include "formats/tables/labels.hpp"
#include "formats/tables/table.hpp"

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
    const fenced_file fence{starling::detail::mapped_file(path)};
    const cli::table t = cli::read_table(fence.file, {});
    attempt([&] { expect(t.numbers<float>(cli::pick_columns(t, {}, std::nullopt)).allFinite()); });
    attempt([&] { expect(cli::match_columns(t, t, {t.columns - 1}).size() == 1); });
    expect(static_cast<std::size_t>(cli::read_labels(t, t.columns - 1).codes.size()) == t.rows);
}

void use_raster(const std::filesystem::path& path) {
    const cli::raster r = cli::read_raster(path, {});
    std::optional<fenced_file> fence;
    if (r.mapped) fence.emplace(*r.mapped);
    if (const std::size_t axes = r.array.shape.size(); axes >= 1 && axes <= 3) // as a scene has
        attempt([&] { cli::read_label_map(r, r.array.shape); });
    attempt([&] { cli::read_label_map(r, {4, 5}); });
    cli::raster frame = r;
    const cli::shape lengths = cli::arrange(frame, false);
    expect(cli::read_scene({frame}, lengths, {}, 1).features.size() > 0);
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

/// The header, a zero byte, and the data.
void envi(std::string_view bytes) {
    const std::size_t end = std::min(bytes.find('\0'), bytes.size());
    stored("cube.img", bytes.substr(std::min(end + 1, bytes.size())));
    use_raster(stored("cube.hdr", bytes.substr(0, end)));
}

} // namespace fuzz
