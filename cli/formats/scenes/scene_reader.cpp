#include "formats/scenes/scene_reader.hpp"

#include "formats/scenes/no_data.hpp"
#include "formats/scenes/zero_rule.hpp"

#include <starling/support/parallel.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace starling::cli {

scene_reader::scene_reader(scene_layout layout, const std::vector<std::size_t>& wanted, bool needs_all, int threads)
    : layout_(std::move(layout)), threads_(threads), plan_(plan_bands(layout_, wanted)) {
    const std::vector<std::size_t> kept = plan_.bands.empty() || needs_all ? plan_.bands : bands_with_data();
    if (kept.empty())
        throw file_error(layout_.parts[0].name + ": every band is marked as bad, or lacks data in most pixels");
    if (kept == plan_.bands) return;
    plan_ = plan_bands(layout_, kept);
    first_ = end_ = 0;
}

Eigen::Map<const row_matrix<float>> scene_reader::read(std::size_t first, std::size_t count) {
    const Eigen::Map<row_matrix<float>> x = held(first, count);
    mark_points_without_data(x, blank_has_no_data(layout_, columns()) ? plan_.blank : std::vector<float>{}, threads_);
    return {x.data(), x.rows(), x.cols()};
}

/// About 64 MB in whole lines. A file's tiles are decoded whole, so it is a row of those, up to 256 MB.
std::size_t scene_reader::points_at_once() const {
    const std::size_t usual = 1 + (std::size_t{16} << 20U) / columns();
    if (layout_.lengths.size() == 1) return usual;
    const std::size_t width = layout_.place.columns;
    std::size_t lines = 1;
    for (const raster& r : layout_.parts) {
        // A picture is decoded from its top each time.
        if (r.open_tiles) lines = std::max(lines, r.is_picture ? layout_.place.rows : r.tile_size.rows);
    }
    if (lines * width <= usual) return usual / (lines * width) * lines * width;
    const std::size_t parts = support::pieces_in(lines * width, 4 * usual);
    return support::pieces_in(lines, parts) * width;
}

Eigen::Map<row_matrix<float>> scene_reader::held(std::size_t first, std::size_t count) {
    const std::size_t width = columns();
    if (first < first_ || first + count > end_) {
        const std::size_t end = std::min(support::round_up(first + count, points_at_once()), layout_.points());
        const std::size_t kept = first >= first_ && first < end_ ? end_ - first : 0;
        const support::shared_array<float> old = buffer_;
        if ((end - first) * width > old.size()) {
            // Pages that are not touched cost nothing, and spare a second buffer when a later call needs more.
            const std::size_t room = std::min(2 * (end - first), layout_.points()) * width;
            support::require_memory(static_cast<double>((end - first) * width) * sizeof(float), layout_.parts[0].name);
            buffer_ = support::shared_array<float>(room);
        }
        if (kept > 0) std::memmove(buffer_.data(), old.data() + (first - first_) * width, kept * width * sizeof(float));
        first_ = end_ = first;
        decode(first + kept, end, buffer_.data() + kept * width);
        end_ = end;
    }
    return {buffer_.data() + (first - first_) * width, static_cast<Eigen::Index>(count),
            static_cast<Eigen::Index>(width)};
}

void scene_reader::decode(std::size_t first, std::size_t end, float* to) const {
    const std::size_t frames_in_part = layout_.parts[0].array.shape[0];
    const std::size_t in_part = frames_in_part * layout_.place.rows * layout_.place.columns;
    for (std::size_t part = 0; part < layout_.parts.size(); ++part) {
        const std::size_t start = layout_.parts_are_bands ? 0 : part * in_part;
        const std::size_t from = std::max(first, start);
        const std::size_t until = std::min(end, start + in_part);
        if (from < until)
            copy_pixels(layout_.parts[part], plan_.routes[part], from - start, until - start,
                        to + (from - first) * columns(), columns(), threads_);
    }
}

/// A large frame is judged by the lines in its middle, or if those have no data by the next that have.
std::vector<std::size_t> scene_reader::bands_with_data() {
    const std::size_t pixels = layout_.place.rows * layout_.place.columns;
    const std::size_t step = std::min(points_at_once(), pixels);
    const std::size_t pieces = support::pieces_in(pixels, step);
    std::vector<bool> has_data(columns(), true);
    for (std::size_t frame = 0; frame < layout_.points() / pixels; ++frame) {
        for (std::size_t n = 0; n < pieces; ++n) {
            const std::size_t first = (n + (pieces - 1) / 2) % pieces * step;
            const auto x = held(frame * pixels + first, std::min(step, pixels - first));
            const std::vector<Eigen::Index> some = pixels_with_data(x, plan_.blank);
            if (some.empty()) continue;
            mark_bands_without_data(x, some, has_data);
            if (frame == 0 && some.size() >= 10) note_flat_pixels(x, some, layout_.parts[0].name);
            break;
        }
    }
    std::vector<std::size_t> kept;
    for (std::size_t column = 0; column < columns(); ++column) {
        if (has_data[column]) kept.push_back(plan_.bands[column]);
    }
    return kept;
}

} // namespace starling::cli
