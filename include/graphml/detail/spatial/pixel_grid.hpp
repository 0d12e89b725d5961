#pragma once

#include <graphml/detail/classifiers/known_labels.hpp>
#include <graphml/detail/spatial/grid_diffusion.hpp>
#include <graphml/detail/spatial/thin_lines.hpp>
#include <graphml/image_shape.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace starling::graphml::detail {

/// The lines of some images that have been classified pixel by pixel, and are still needed for the spatial step.
class pixel_grid {
public:
    explicit pixel_grid(image_shape image) : image_(image) {}

    /// The lines that are held, counted from the top of the first image.
    [[nodiscard]] chunk lines() const { return {first_line_, std::ssize(pixels_) / image_.width}; }
    [[nodiscard]] std::span<const grid_pixel> pixels() const { return pixels_; }

    /// Adds the next lines: their features in the kernel's coordinates, and the classes that those give.
    template <lazy = void>
    void append(const row_matrix<float>& x, const result& found, const run_context& run) {
        const Index width = image_.width;
        const Index top = lines().end();
        const auto old = static_cast<Index>(pixels_.size());
        pixels_.resize(pixels_.size() + static_cast<std::size_t>(x.rows()));
        given_.resize(pixels_.size());
        const auto has_class = [&](Index i) { return i < 0 ? at(old + i).code >= 0 : found.labels[i] != unlabeled; };
        const auto square = [&](Index i, Index other) {
            if (!has_class(other)) return grid_pixel::no_edge;
            return other < 0 ? (x.row(i) - last_line_.row(width + other)).squaredNorm()
                             : (x.row(i) - x.row(other)).squaredNorm();
        };
        for_rows(x.rows(), run, [&](Index i) {
            grid_pixel& p = at(old + i);
            if (!has_class(i)) {
                p.code = has_scores(found, i) ? grid_pixel::no_class : grid_pixel::no_data;
                return;
            }
            p.code = code_of(found.labels[i], found.classes);
            if (i % width > 0) p.left = square(i, i - 1);
            if ((top + i / width) % image_.height > 0) p.up = square(i, i - width);
        });
        last_line_ = x.bottomRows(width);
    }

    /// Gives the last pixels these labels, where they have data.
    void set_labels(const Eigen::VectorXi& labels, const Eigen::VectorXi& classes) {
        for (Index i = 0, pixel = std::ssize(pixels_) - labels.size(); i < labels.size(); ++i, ++pixel) {
            if (!is_among(labels[i], classes) || at(pixel).code == grid_pixel::no_data) continue;
            at(pixel).code = code_of(labels[i], classes);
            given_[static_cast<std::size_t>(pixel)] = 1;
        }
    }

    /// How many lines `classify` needs on each side of those that it is asked for.
    [[nodiscard]] static Index margin(const spatial_weights& weights) {
        return std::max(thin_lines::margin, 1 + weights.halo() + later_rounds * shortened(weights).halo());
    }

    /// The classes of some of the lines, by MBO on the grid. A first round of diffusion and thresholding gives each
    /// field its class. In the later ones, over a third of the range, a pixel votes for that and for its own, so that
    /// the borders move to where the features put them. The scores are the shares of the votes; a given label stands,
    /// and so does the class of a thin line.
    template <lazy = void>
    [[nodiscard]] result classify(chunk wanted, const Eigen::VectorXi& classes, const spatial_weights& weights,
                                  const run_context& run) {
        const chunk own{wanted.first - first_line_, wanted.size};
        const spatial_weights shorter = shortened(weights);
        weigh_given_labels(weights.range);
        for (Index left = later_rounds; left > 0; --left) {
            const Index top = std::max<Index>(own.first - left * shorter.halo(), 0);
            const chunk some{top, std::min(own.end() + left * shorter.halo(), lines().size) - top};
            threshold(some, classes.size(), left == later_rounds ? weights : shorter, run);
            if (left == later_rounds) weigh_given_labels(std::min(weights.range, 1.0));
        }
        result out;
        out.classes = classes;
        out.scores = diffused_votes(pixels_, image_.width, own, classes.size(), shorter, run);
        for (grid_pixel& p : pixels_) p.previous = grid_pixel::no_data;
        out.labels = Eigen::VectorXi::Constant(out.scores.rows(), unlabeled);
        const thin_lines thin(pixels_, image_.width, weights);
        for_rows(out.labels.size(), run, [&](Index i) {
            const Index pixel = own.first * image_.width + i;
            const int code = at(pixel).code;
            auto scores = out.scores.row(i);
            if (code < 0) {
                scores.setConstant(code == grid_pixel::no_data ? 0 : 1 / static_cast<float>(classes.size()));
            } else if (is_given(pixel)) {
                give_label(out, i, code);
            } else {
                scores /= scores.sum();
                label_by_scores(out, i);
                if (out.labels[i] != classes[code] && thin.contains(pixel)) give_label(out, i, code);
            }
        });
        return out;
    }

    /// The diffusion of the given labels alone, with one vote each, for all lines.
    template <lazy = void>
    [[nodiscard]] row_matrix<float> diffused_labels(Index classes, const spatial_weights& weights,
                                                    const run_context& run) {
        for (Index pixel = 0; pixel < std::ssize(pixels_); ++pixel) at(pixel).votes = is_given(pixel) ? 1 : 0;
        row_matrix<float> reach = diffused_votes(pixels_, image_.width, {0, lines().size}, classes, weights, run);
        for (grid_pixel& p : pixels_) p.votes = 1;
        return reach;
    }

    /// Forgets the lines above this one.
    void drop_above(Index line) {
        const Index count = std::max<Index>(line - first_line_, 0);
        pixels_.erase(pixels_.begin(), pixels_.begin() + count * image_.width);
        given_.erase(given_.begin(), given_.begin() + count * image_.width);
        first_line_ += count;
    }

private:
    static constexpr Index later_rounds = 3;

    static spatial_weights shortened(spatial_weights weights) {
        weights.range /= 3;
        return weights;
    }

    template <lazy = void>
    void threshold(chunk some, Index classes, const spatial_weights& weights, const run_context& run) {
        const row_matrix<float> votes = diffused_votes(pixels_, image_.width, some, classes, weights, run);
        for_rows(votes.rows(), run, [&](Index i) {
            const Index pixel = some.first * image_.width + i;
            grid_pixel& p = at(pixel);
            const float* const own = &votes(i, 0);
            p.previous =
                p.code < 0 || is_given(pixel) ? p.code : static_cast<int>(std::max_element(own, own + classes) - own);
        });
    }

    [[nodiscard]] grid_pixel& at(Index pixel) { return pixels_[static_cast<std::size_t>(pixel)]; }
    [[nodiscard]] bool is_given(Index pixel) const { return given_[static_cast<std::size_t>(pixel)] != 0; }

    /// The mistakes within a field are alike, so a lone label must outvote much of it: it has 6 range^2 votes, up to
    /// 100. Where n of the 3 x 3 pixels around it have a label, they speak together, and it has that over n^2.
    void weigh_given_labels(double range) {
        const Index width = image_.width;
        for (auto next = given_.begin(); (next = std::find(next, given_.end(), 1)) != given_.end(); ++next) {
            const Index pixel = next - given_.begin();
            const Index line = pixel / width;
            const Index y = (first_line_ + line) % image_.height;
            const Index top = y > 0 && line > 0 ? line - 1 : line;
            const Index bottom = y + 1 < image_.height && line + 1 < lines().size ? line + 1 : line;
            const Index x = pixel % width;
            double count = 0;
            for (Index other = top; other <= bottom; ++other) {
                for (Index column = std::max<Index>(x - 1, 0); column < std::min(x + 2, width); ++column)
                    count += is_given(other * width + column) ? 1 : 0;
            }
            at(pixel).votes = static_cast<float>(std::max(std::min(6 * range * range, 100.0) / (count * count), 1.0));
        }
    }

    image_shape image_;
    Index first_line_ = 0;
    std::vector<grid_pixel> pixels_;
    std::vector<unsigned char> given_;
    row_matrix<float> last_line_;
};

} // namespace starling::graphml::detail
