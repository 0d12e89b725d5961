#include "interruption.hpp"
#include "matrices.hpp"
#include "settings.hpp"
#include "simd_module.hpp"

#include <graphml/fill_values.hpp>
#include <graphml/fit.hpp>
#include <graphml/model.hpp>

#include <nanobind/eigen/dense.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

namespace starling::python {
namespace {

template <class Use>
auto with_features(const any_matrix& array, const Use& use) {
    return with_view<float, double, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::int64_t>(array, use);
}

/// Those of `fit` and of `predict`.
template <class Options>
Options shared_options(const settings_reader& set) {
    Options options;
    set("height", options.image.height);
    set("image_width", options.image.width);
    bool is_decoded = false;
    set("is_decoded", is_decoded);
    if (is_decoded) options.fill_values.clear();
    set("spatial", options.spatial);
    set("threads", options.threads);
    set("progress", options.progress);
    return options;
}

nb::dict fit(const any_matrix& features, const std::optional<Eigen::VectorXi>& labels, const nb::dict& given) {
    const settings_reader set(given);
    auto options = shared_options<graphml::fit_options>(set);
    set("classes", options.classes);
    set("patch", options.patch);
    set("suggest", options.suggest);
    set("scaling", options.scaling);
    set("kernel", options.kernel);
    set("width", options.width);
    set("learn_metric", options.learn_metric);
    set("basis", options.basis);
    set("landmarks", options.landmarks);
    set("neighbors", options.neighbors);
    set("eigenvectors", options.eigenvectors);
    set("method", options.method);
    set("seed", options.seed);
    graphml::fit_result fitted = interruptible([&](const std::stop_token& stop) {
        options.stop = stop;
        return with_features(features, [&](const auto& view) {
            return labels ? graphml::fit(view, *labels, options) : graphml::fit(view, options);
        });
    });
    nb::dict found;
    found["labels"] = std::move(fitted.labels);
    found["scores"] = std::move(fitted.scores);
    found["model"] = std::move(fitted.model);
    found["rounds"] = fitted.rounds;
    found["converged"] = fitted.converged;
    found["suggestions"] = std::move(fitted.suggestions);
    return found;
}

auto predict(const graphml::model& model, const any_matrix& features, const nb::dict& given) {
    auto options = shared_options<graphml::model_predict_options>(settings_reader(given));
    graphml::result found = interruptible([&](const std::stop_token& stop) {
        options.stop = stop;
        return with_features(features, [&](const auto& view) { return model.predict(view, options); });
    });
    return std::tuple(std::move(found.labels), std::move(found.scores), found.outliers);
}

std::vector<Eigen::Index> column_order(const graphml::model& model, const any_matrix& features, const nb::dict& given) {
    auto options = shared_options<graphml::model_predict_options>(settings_reader(given));
    return interruptible([&](const std::stop_token& stop) {
        options.stop = stop;
        return with_features(features, [&](const auto& view) { return model.column_order(view, options); });
    });
}

nb::dict choices_of(const graphml::model& model) {
    const graphml::fit_choices& chosen = model.choices();
    nb::dict all;
    all["patch"] = chosen.patch;
    all["scaling"] = name_of(chosen.scaling);
    all["kernel"] = name_of(chosen.kernel);
    all["learned_metric"] = chosen.learned_metric;
    all["basis"] = name_of(chosen.basis);
    all["method"] = name_of(chosen.method);
    all["landmarks"] = chosen.landmarks;
    all["self_trained"] = chosen.self_trained;
    all["spatial"] = chosen.spatial;
    return all;
}

} // namespace

void bind_classifier(nb::module_& scope) {
    nb::class_<graphml::model> type(scope, "Model");
    type.def("predict", predict);
    type.def("column_order", column_order);
    type.def("choices", choices_of);
    type.def("columns", &graphml::model::columns);
    type.def("classes", [](const graphml::model& model) { return Eigen::VectorXi(model.classes()); });
    type.def("metadata", &graphml::model::metadata);
    type.def("with_metadata", &graphml::model::with_metadata);
    type.def("save", [](const graphml::model& model, const std::filesystem::path& path) {
        const gil_released others_run;
        model.save(path);
    });
    type.def_static("load", [](const std::filesystem::path& path) {
        const gil_released others_run;
        return graphml::model::load(path);
    });
    type.def("to_bytes", [](const graphml::model& model) {
        const std::string bytes = interruptible([&](const std::stop_token& /*stop*/) { return model.to_bytes(); });
        return nb::bytes(bytes.data(), bytes.size());
    });
    type.def_static("from_bytes", [](const nb::bytes& bytes) {
        const std::string_view all(bytes.c_str(), bytes.size());
        const gil_released others_run;
        return graphml::model::from_bytes(all, "the pickled model");
    });
    type.attr("fill_values") =
        std::vector(graphml::customary_fill_values.begin(), graphml::customary_fill_values.end());
    scope.def("fit", fit, nb::arg(), nb::arg().none(), nb::arg());
}

} // namespace starling::python
