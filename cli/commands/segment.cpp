#include "commands/segment.hpp"

#include "commands/segment/agreement.hpp"
#include "commands/segment/classify.hpp"
#include "commands/segment/input.hpp"
#include "formats/confusion.hpp"
#include "formats/outputs.hpp"
#include "formats/scenes/band_plan.hpp"
#include "formats/scenes/map_output.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <optional>
#include <span>

namespace starling::cli {
namespace {

using Eigen::Index;
using support::concat;
using support::require;

/// What the parser's rules between pairs of flags cannot say.
void check_usage(const segment_request& r) {
    require(!r.labels.empty() || r.classify || r.classes || !r.model.empty(),
            "give some labels with --labels or --classify, the number of classes with --classes, or a --model");
    const bool names_method = r.patch || r.standardize || !r.kernel.empty() || r.width || r.fixed_metric ||
                              !r.basis.empty() || r.landmarks || r.neighbors || r.eigenvectors || !r.method.empty();
    require(r.model.empty() || !(names_method || r.suggest || !r.save_model.empty()),
            "a --model is applied as it was fitted, so leave out --suggest, --save-model, and every flag of the method "
            "other than --spatial");
    if (r.classes) support::require_between("segment", "--classes", *r.classes, 1, graphml::max_classes);
    if (r.suggest) support::require_at_least("segment", "--suggest", *r.suggest, 1);
    require(r.method != "poisson" || (!r.classes && r.basis != "nystrom" && !r.eigenvectors),
            "--method poisson needs --labels, and goes with neither --basis nystrom nor --eigenvectors");
    require(r.uses_graph() || (!r.neighbors && !r.eigenvectors), "--neighbors and --eigenvectors need --basis graph");
    require(!r.uses_graph() || !r.landmarks, "the neighbour graph has no --landmarks");
    require(std::isnormal(r.coding.scale.value_or(1)) && std::isfinite(r.coding.offset.value_or(0)),
            "--scale and --offset must be finite, and the scale not 0");
    require(r.png.empty() || extension_of(r.png) == ".png", r.png, ": --png needs a name that ends in .png");
    require(r.scores.empty() || extension_of(r.scores) == ".npy", r.scores,
            ": --scores needs a name that ends in .npy");
}

void print_suggestions(outputs& out, const Eigen::VectorX<Index>& points, const label_map& map, const shape& lengths) {
    out.text("", place_names(lengths) + ",class\n", static_cast<std::size_t>(points.size()),
             [&](std::size_t i, std::string& to) {
                 const Index point = points[static_cast<Index>(i)];
                 const int number = map.numbers[static_cast<std::size_t>(point)];
                 to += concat(place_of(static_cast<std::size_t>(point), lengths), ",",
                              number == 0 ? "" : class_field(map.classes.label_of(number)), "\n");
             });
}

void print_numbering(const legend& classes) {
    std::string text;
    for (const auto& [number, name] : classes.names)
        text += concat(text.empty() ? "" : ", ", number, " is ", shown(name));
    support::note("as map numbers, ", text);
}

void print_result(const graphml::result& found, const label_map& map, bool by_model) {
    std::cerr << "classes: " << map.numbers.distinct().size()
              << ", points left at 0: " << map.numbers.size() - map.numbers.count()
              << (by_model ? "" : concat(", rounds: ", found.rounds, found.converged ? "" : " (the limit)")) << "\n";
}

/// Takes the library's blocks: keeps their classes, and writes their scores.
class block_collector {
public:
    block_collector(const segment_request& request, segment_input& input, outputs& out)
        : request_(&request), input_(&input), out_(&out),
          map_{class_array(input.labels.numbers.size()), input.labels.classes} {}

    void operator()(Index first, const graphml::result& block) {
        for (Index i = 0; i < block.labels.size(); ++i) {
            const auto point = static_cast<std::size_t>(first + i);
            if (block.labels[i] != graphml::unlabeled) {
                map_.numbers.set(point, number_of(block.labels[i], block.classes));
            } else if (input_->truth && block.scores.row(i).isZero(0)) {
                class_array& truth = input_->truth->numbers;
                without_data_ += truth[point] != 0 && input_->labels.numbers[point] == 0 ? 1U : 0U;
                truth.set(point, 0);
            }
        }
        if (request_->scores.empty()) return;
        if (scores_ == nullptr) {
            shape lengths = input_->points.layout().lengths;
            lengths.push_back(static_cast<std::size_t>(block.classes.size()));
            (scores_ = &out_->open(request_->scores))->write(npy_header<float>(lengths));
        }
        scores_->write(std::as_bytes(std::span(block.scores.data(), static_cast<std::size_t>(block.scores.size()))));
    }

    [[nodiscard]] const label_map& map() const { return map_; }

    /// How many points with a true class have no data. They have been taken from the truth.
    [[nodiscard]] std::size_t without_data() const { return without_data_; }

private:
    [[nodiscard]] int number_of(int label, const Eigen::VectorXi& classes) const {
        if (!input_->model) return label + 1;
        return input_->model->numbers[static_cast<std::size_t>(std::lower_bound(classes.begin(), classes.end(), label) -
                                                               classes.begin())];
    }

    const segment_request* request_;
    segment_input* input_;
    outputs* out_;
    label_map map_;
    support::output_file* scores_ = nullptr;
    std::size_t without_data_ = 0;
};

} // namespace

exit_status segment(const segment_request& request) {
    check_usage(request);
    segment_input input = read_input(request);
    const scene_layout& layout = input.points.layout();
    const shape& lengths = layout.lengths;
    if (input.labels.classes.is_renumbered && lengths.size() > 1) print_numbering(input.labels.classes);

    outputs out(!request.quiet);
    block_collector collected(request, input, out);
    const graphml::fit_result found = classify(request, input, std::ref(collected));
    const label_map& map = collected.map();
    if (!request.quiet) print_result(found, map, input.model.has_value());

    const bool has_result = !request.png.empty() || !request.scores.empty() || !request.truth.empty() ||
                            !request.save_model.empty() || request.suggest;
    if (!request.out.empty() || !has_result)
        write_label_map(out, request.out, map, lengths, layout.place, input.heading);
    if (!request.png.empty()) write_label_map(out, request.png, map, lengths, layout.place, "");
    if (!request.save_model.empty()) {
        out.open(request.save_model)
            .write(bytes_of({found.model, band_names(layout), input.points.plan().bands, map.classes, input.heading,
                             request.coding}));
    }
    out.commit();
    const std::string score =
        input.truth ? agreement_text(
                          map.numbers, *input.truth, input.labels.numbers, collected.without_data(),
                          {.match_classes = finds_clusters(request, input.model), .with_confusion = request.confusion})
                    : "";
    if (request.suggest) {
        std::cerr << score;
        print_suggestions(out, found.suggestions, map, lengths);
    } else {
        out.text("", score, 0, {});
    }
    return exit_status::done;
}

} // namespace starling::cli
