#pragma once

#include <graphml/detail/fit/block_reader.hpp>
#include <graphml/detail/fit/tile_choice.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <starling/random.hpp>
#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <queue>
#include <utility>

// The points that `fit` learns from: all, or a sample that is drawn in one pass.
namespace starling::graphml::detail {

inline constexpr Index most_training_points = 100'000;

struct training_set {
    working_features x;
    Eigen::VectorXi labels;
    row_list points = {}; ///< the number of each row in the source; empty if it has them all

    image_shape tile = {}; ///< the first `tile_pixels` rows are such images
    Index tile_pixels = 0;
    bool tiles_hold_all_labels = true;
};

/// Bottom-k sampling: a stratum's rows of the sample hold its points with the lowest random keys so far.
class stratum {
public:
    explicit stratum(chunk rows) : rows_(rows) {}

    [[nodiscard]] bool wants(std::uint64_t key) const {
        return std::ssize(kept_) < rows_.size || (rows_.size > 0 && key < kept_.top().first);
    }

    /// The row for a point that it wants.
    Index admit(std::uint64_t key) {
        const bool full = std::ssize(kept_) == rows_.size;
        const Index row = full ? kept_.top().second : rows_.first + std::ssize(kept_);
        if (full) kept_.pop();
        kept_.emplace(key, row);
        return row;
    }

private:
    chunk rows_;
    std::priority_queue<std::pair<std::uint64_t, Index>> kept_;
};

/// A stratum for each label and one for `unlabeled`, in the rows from `end` on, which is moved past them. The labels
/// have at least 30,000 rows if there are as many, and each class at least 20 of them.
template <lazy = void>
std::map<int, stratum> plan_strata(const block_reader& source, Index& end, const run_context& run) {
    std::map<int, Index> counts;
    Index labeled = 0;
    for (chunk c = source.block_at(0); source.has_labels() && c.size > 0; c = source.block_at(c.end())) {
        for (const int label : source.labels(c)) {
            if (label == unlabeled) continue;
            ++counts[label];
            ++labeled;
        }
        require(counts.size() <= max_classes, run.call, ": there are ", counts.size(), " classes; the limit is ",
                max_classes);
    }
    const Index room = most_training_points - end;
    const Index for_labels = std::min(labeled, std::max<Index>(30'000, room - (source.rows() - labeled)));
    std::map<int, stratum> strata;
    const auto add = [&](int label, Index size) { strata.emplace(label, chunk{std::exchange(end, end + size), size}); };
    for (const auto& [label, count] : counts)
        add(label, std::max(std::min<Index>(count, 20), count * for_labels / labeled));
    add(unlabeled, room - for_labels);
    return strata;
}

/// Copies what a block holds of the chosen tiles to the top of the sample.
template <lazy = void>
void copy_tiles(const chosen_tiles& tiles, chunk block, const feature_view& x, const Eigen::VectorXi& labels,
                training_set& to) {
    row_copier copier(x);
    const image_shape tile = tiles.grid.tile();
    for (Index n = 0; n < tiles.numbers.size() * tile.height; ++n) {
        const chunk line = tiles.grid.line_of(tiles.numbers[n / tile.height], n % tile.height);
        for (Index i = 0; line.first >= block.first && line.first < block.end() && i < line.size; ++i) {
            const Index row = n * tile.width + i;
            copier.copy(line.first + i - block.first, &to.x.owned(row, 0));
            to.labels[row] = labels[line.first + i - block.first];
            to.points[row] = static_cast<int>(line.first + i);
        }
    }
}

/// Rows that the sample has no point for are left without data.
template <lazy = void>
training_set draw_sample(const block_reader& source, bool with_tiles, const row_list& with_data, std::uint64_t seed,
                         bool shows_progress, const run_context& run) {
    random_stream random(seed);
    std::optional<chosen_tiles> tiles;
    training_set set;
    if (with_tiles) {
        const chosen_tiles& chosen = tiles.emplace(choose_tiles(source, with_data, random));
        set.tile = chosen.grid.tile();
        set.tile_pixels = chosen.numbers.size() * chosen.grid.area();
        set.tiles_hold_all_labels = chosen.hold_all_labels;
    }
    Index size = set.tile_pixels;
    std::map<int, stratum> strata = plan_strata(source, size, run);
    check_features(run.call, size, source.columns(), sizeof(float));
    set.x.replace(row_matrix<float>::Constant(size, source.columns(), no_data));
    set.labels = Eigen::VectorXi::Constant(size, unlabeled);
    set.points = row_list::Constant(size, -1);

    progress_count progress(shows_progress, "graphml::fit sample", static_cast<std::size_t>(source.rows()));
    Eigen::RowVectorXf values(source.columns());
    stratum& without_label = strata.at(unlabeled);
    for (chunk c = source.block_at(0); c.size > 0; c = source.block_at(c.end())) {
        const working_features x = source.features(c);
        const Eigen::VectorXi labels = source.labels(c);
        if (tiles) copy_tiles(*tiles, c, x.view, labels, set);
        row_copier copier(x.view);
        for (Index i = 0; i < c.size; ++i) {
            const std::uint64_t key = derive_seed(seed, static_cast<std::uint64_t>(c.first + i));
            stratum& its = labels[i] == unlabeled ? without_label : strata.at(labels[i]);
            if (!its.wants(key)) continue;
            if (tiles &&
                std::binary_search(tiles->numbers.begin(), tiles->numbers.end(), tiles->grid.tile_of(c.first + i)))
                continue;
            copier.copy(i, values.data());
            if (!is_finite(values.data(), values.size())) continue;
            const Index row = its.admit(key);
            set.x.owned.row(row) = values;
            set.labels[row] = labels[i];
            set.points[row] = static_cast<int>(c.first + i);
        }
        progress.add(static_cast<std::size_t>(c.size));
    }
    mark_no_data(set.x.owned, run);
    return set;
}

/// `with_tiles` asks for whole tiles of an image among the points.
template <lazy = void>
training_set training_set_of(const block_reader& source, bool with_tiles, std::uint64_t seed, bool shows_progress,
                             const run_context& run) {
    if (source.rows() <= most_training_points) {
        const chunk all{0, source.rows()};
        return {
            .x = source.features(all), .labels = source.labels(all), .tile = source.image(), .tile_pixels = all.size};
    }
    training_set set = draw_sample(source, with_tiles, {}, seed, shows_progress, run);
    const row_list rows = feature_rows(set.x.view, /*unit_length=*/false, run).with_data();
    const Index in_tiles = (rows.array() < static_cast<int>(set.tile_pixels)).count();
    if (!with_tiles || in_tiles >= std::min<Index>(2000, rows.size() / 2)) return set;
    // The scene is mostly empty, and so were the tiles.
    const row_list with_data = set.points(rows);
    set = {};
    return draw_sample(source, with_tiles, with_data, seed, shows_progress, run);
}

} // namespace starling::graphml::detail
