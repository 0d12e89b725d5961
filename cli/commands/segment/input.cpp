#include "commands/segment/input.hpp"

#include "commands/segment/band_matching.hpp"
#include "formats/confusion.hpp"
#include "formats/outputs.hpp"
#include "formats/scenes/class_column.hpp"
#include "formats/scenes/label_array.hpp"
#include "formats/scenes/map_output.hpp"
#include "formats/tables/columns.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>
#include <starling/support/progress_line.hpp>
#include <starling/support/require.hpp>
#include <starling/support/threads.hpp>

#include <algorithm>
#include <chrono>
#include <filesystem>

namespace starling::cli {
namespace {

using support::require;

/// Opens files, and remembers them, so that no output replaces one.
class source_opener {
public:
    std::vector<std::string> files;

    scene_source operator()(const std::string& name, const table_options& options) {
        scene_source opened = open_source(name, options);
        files.push_back(name);
        std::ranges::copy(files_of(opened), std::back_inserter(files));
        return opened;
    }

    std::optional<scene_source> labels(const std::string& name) {
        return name.empty() ? std::nullopt : std::optional((*this)(name, {.holds_labels = true}));
    }
};

void apply_coding_flags(const coding_flags& flags, raster& r) {
    for (band_coding& coding : r.coding) {
        coding.scale = flags.scale.value_or(coding.scale);
        coding.offset = flags.offset.value_or(coding.offset);
        if (flags.ignore_value) coding.ignored = flags.ignore_value;
    }
}

bool is_same_file(const std::string& a, const std::string& b) {
    std::error_code absent;
    return std::filesystem::equivalent(a, b, absent);
}

/// The input's column that holds classes, and so is no feature.
std::optional<std::size_t> class_column_in(const segment_request& request, const std::string& name, const table& t) {
    const bool is_its_own = is_same_file(name, request.labels) || is_same_file(name, request.truth);
    require(request.classify || !is_its_own || !request.columns.empty(), name,
            " holds both the points and their classes; name the column of those with --classify");
    if (!request.classify) return std::nullopt;
    return is_its_own || request.labels_itself() ? find_column(t, *request.classify)
                                                 : column_named(t, *request.classify);
}

/// Refuses a --classify that is not the input's, and that neither the labels nor the truth have.
void require_class_column(const std::string& name, const std::optional<scene_source>& labels,
                          const std::optional<scene_source>& truth) {
    const table* first = nullptr;
    for (const auto* const file : {&labels, &truth}) {
        if (!*file || std::holds_alternative<raster>(**file)) continue;
        const auto* const shapes = std::get_if<shape_table>(&**file);
        const table& t = shapes != nullptr ? shapes->attributes : std::get<table>(**file);
        if (column_picked(t, name)) return;
        if (first == nullptr) first = &t;
    }
    if (first != nullptr && first->columns > 0) find_column(*first, name); // which lists them
    throw argument_error("--classify: neither the labels nor the truth have a column or attribute " + shown(name));
}

/// What is known before the scene is read.
struct known_input {
    std::optional<stored_model> model;
    label_map labels = {};
    std::string heading = {};
};

/// A model's columns are found by name, if both it and the table have names.
std::vector<std::string> columns_of(const segment_request& request, const table& t, const known_input& input) {
    if (!input.model || !request.columns.empty() || !request.bands.empty()) return request.columns;
    const auto is_there = [&](const std::string& name) { return !name.empty() && column_named(t, name); };
    return std::ranges::all_of(input.model->band_names, is_there) ? input.model->band_names : request.columns;
}

/// The input's points. If it is a table whose own column gives the labels, they go into `input`.
raster points_in(const segment_request& request, const std::string& name, scene_source opened, known_input& input) {
    if (const auto* const shapes = std::get_if<shape_table>(&opened))
        shapes->attributes.file.fail("shapes are labels, not a scene; pass them to --labels");
    if (auto* const r = std::get_if<raster>(&opened)) {
        require(!request.header && request.columns.empty(), r->name,
                ": --header and --columns are for a table; use --bands");
        require(!request.labels_itself(), r->name,
                ": --classify names a column of a table, or an attribute of the --labels");
        return std::move(*r);
    }
    auto& t = std::get<table>(opened);
    // In a mere table, colours beside x, y and z are features like any other.
    if (const std::string ending = extension_of(t.file.name());
        t.is_text() && (ending == ".csv" || ending == ".tsv" || ending == ".txt")) {
        t.coordinates.clear();
        t.default_columns_note = {};
    }
    const std::optional<std::size_t> column = class_column_in(request, name, t);
    if (column) input.heading = t.names.empty() ? "class" : t.names[*column];
    if (column && request.labels_itself()) input.labels = read_label_column(t, *column, {.no_label = request.no_label});
    return raster_of(t, pick_columns(t, columns_of(request, t, input), column));
}

void check_labels(const label_map& labels, const std::string& name) {
    if (labels.numbers.count() == 0)
        throw file_error(name + ": no point has a label; every label is 0 or empty, which means none");
    if (labels.numbers.count() == labels.numbers.size())
        support::note(name, ": every point has a label; those without must be 0 or empty");
}

/// The labels, or none with the classes of a model.
void read_known_classes(const segment_request& request, const std::optional<scene_source>& labels,
                        const scene_layout& layout, known_input& input) {
    if (labels) input.labels = read_label_map(*labels, layout, {request.classify, request.no_label});
    if (labels || request.labels_itself()) {
        check_labels(input.labels, labels ? request.labels : request.inputs[0]);
    } else {
        input.labels = {class_array(layout.points()), input.model ? input.model->classes : legend{}};
    }
    if (input.model && layout.lengths.size() == 1) input.heading = input.model->heading;
}

label_map read_truth(const segment_request& request, const scene_source& file, const scene_layout& layout,
                     const known_input& input) {
    const label_map& labels = input.labels;
    label_options options{request.classify, request.no_label, /*is_truth=*/true};
    const auto is_zero = [](const auto& entry) { return entry.second == "0"; };
    if (labels.classes.is_renumbered && std::ranges::any_of(labels.classes.names, is_zero))
        options.no_label = request.no_label.value_or("");
    label_map truth = read_label_map(file, layout, options);
    if (request.confusion) require_confusion_size(truth.numbers.distinct().size());
    if (!finds_clusters(request, input.model)) align(truth, labels, request.truth);
    return truth;
}

scene_reader open_scene(const segment_request& request, scene_layout layout, const std::vector<std::size_t>& wanted) {
    const bool for_model = !request.model.empty();
    scene_reader points(std::move(layout), wanted, for_model, support::thread_count("segment", request.threads));
    for (const std::size_t band : wanted) {
        if (!for_model || std::ranges::binary_search(points.plan().bands, band)) continue;
        throw file_error(
            support::concat(request.inputs[0], ": band ", band, " is marked as bad, but ", request.model, " needs it"));
    }
    if (points.columns() < wanted.size())
        support::note("bands left out as bad or mostly without data: ", wanted.size() - points.columns());
    return points;
}

} // namespace

segment_input read_input(const segment_request& request) {
    std::optional<support::progress_line> line;
    if (!request.quiet) line.emplace("reading");
    source_opener open;
    const auto labels = open.labels(request.labels);
    const auto truth = open.labels(request.truth);

    known_input input{request.model.empty() ? std::nullopt : std::optional(read_model(request.model))};
    if (input.model) open.files.push_back(request.model);
    std::vector<raster> parts;
    for (const std::string& name : request.inputs) {
        const table_options options{.header = request.header, .no_header = request.no_header};
        raster& part = parts.emplace_back(points_in(request, name, open(name, options), input));
        if (input.model) apply_coding_flags(input.model->coding, part);
        apply_coding_flags(request.coding, part);
    }
    if (request.classify && input.heading.empty()) require_class_column(*request.classify, labels, truth);
    if (!request.labels_itself()) input.heading.clear();
    const std::optional<scene_source>& shaped = labels && !shape_of(*labels).empty() ? labels : truth;
    scene_layout layout = lay_out(
        std::move(parts), {request.bands_first, request.image, request.stack, shaped ? shape_of(*shaped) : shape{}});
    require(layout.lengths.size() > 1 || (request.png.empty() && !request.patch && request.spatial.value_or(0) == 0),
            request.inputs[0],
            " is a table, so --png, --patch and --spatial do not apply; an image has rows x columns x bands");
    for (const std::string& name : request.inputs) {
        require(!layout.parts_are_bands || std::ranges::count(request.inputs, name) == 1, name,
                " is named twice; name each band's file once");
    }
    require(input.heading.empty() || layout.lengths.size() == 1, "a column of classes goes with one table");

    read_known_classes(request, labels, layout, input);
    std::vector<std::string> written = label_map_files(request.out, layout, input.labels);
    if (!request.png.empty()) written.push_back(label_map_files(request.png, layout, input.labels)[0]);
    written.insert(written.end(), {request.scores, request.save_model});
    check_outputs(written, open.files);
    std::optional<label_map> true_classes;
    if (truth) true_classes = read_truth(request, *truth, layout, input);
    const std::vector<std::size_t> bands =
        input.model ? bands_for(*input.model, request, layout) : bands_in_ranges(layout, request.bands);
    return {open_scene(request, std::move(layout), bands),
            bands,
            std::move(input.labels),
            std::move(input.model),
            std::move(true_classes),
            std::move(input.heading)};
}

} // namespace starling::cli
