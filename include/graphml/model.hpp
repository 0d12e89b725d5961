#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/fill_values.hpp>
#include <graphml/image_shape.hpp>
#include <graphml/kinds.hpp>
#include <graphml/point_source.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::graphml {

/// What `fit` used, whether it was told to or chose.
struct fit_choices {
    bool clusters = false;                     ///< it had no labels
    int patch = 1;                             ///< the side of the squares that were averaged
    scaling_kind scaling = scaling_kind::none; ///< of the columns
    kernel_kind kernel = kernel_kind::cosine;  ///< from which a learned metric starts
    bool learned_metric = false;               ///< whether one was learned, and helped
    basis_kind basis = basis_kind::nystrom;    ///< the graph
    method_kind method = method_kind::mbo;     ///< the classifier
    int landmarks = 0;                         ///< the most that a Nystrom basis has
    bool self_trained = false; ///< it also learned from pseudo-labels: a neighbour graph's, or those of place
    double spatial = 0;        ///< how far classes spread to the pixels around, in pixels
};

/// The settings of `model::predict`.
struct model_predict_options {
    image_shape image = {};         ///< of the new points. Patches need it, and without it place does not count
    Eigen::RowVectorXd origin = {}; ///< what the caller has already taken from each column

    /// A pixel of an image has no data if one of its numbers is among these.
    std::vector<double> fill_values{customary_fill_values.begin(), customary_fill_values.end()};

    std::optional<double> spatial = {}; ///< in the place of the range that the model has
    int threads = 0;                    ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;              ///< to the sink, once the work has taken a second
    std::stop_token stop = {};          ///< ends the call with a stopped_error
};

/// Lists of text that are stored with a model. Under "classes" are the names of its classes, and under "columns" those
/// of its features.
using model_metadata = std::map<std::string, std::vector<std::string>>;

class model;

namespace detail {

struct model_data;

/// What a model tells of itself, beside its data.
struct model_summary {
    fit_choices choices;
    Index columns = 0;
    Eigen::VectorXi classes;
    std::size_t bytes = 0;
    model_metadata metadata = {};
};

/// Without a sink, the result has the labels and scores.
template <lazy = void>
result run_predict(const model_data* model, const point_source& source, const result_sink& sink,
                   const model_predict_options& options);

template <lazy = void>
std::vector<Index> find_column_order(const model_data* model, const point_source& source,
                                     const model_predict_options& options);

template <lazy = void>
std::string encode_model(const model_summary& summary, const model_data* model);

template <lazy = void>
std::shared_ptr<const model_data> decode_model(std::string_view bytes, std::string_view name, model_summary& summary);

template <lazy = void>
void save_bytes(const std::filesystem::path& path, std::string_view bytes);

template <lazy = void>
model load_model(const std::filesystem::path& path);

} // namespace detail

/// What `fit` has learned, for labelling other points. It never changes, so any number of threads may use it, and its
/// copies share their data. With the Nystrom basis it holds the landmarks, and nothing for each point. With the
/// neighbour graph it holds the points and their scores.
class model {
public:
    /// A model that has not been fitted, and refuses to predict.
    model() = default;

    /// For the library's own use.
    model(detail::model_summary summary, std::shared_ptr<const detail::model_data> data)
        : summary_(std::move(summary)), data_(std::move(data)) {}

    /// What it was fitted with.
    [[nodiscard]] const fit_choices& choices() const { return summary_.choices; }

    /// How many columns the features must have.
    [[nodiscard]] Eigen::Index columns() const { return summary_.columns; }

    /// The labels that it gives, from the lowest.
    [[nodiscard]] const Eigen::VectorXi& classes() const { return summary_.classes; }

    /// The memory that its matrices take.
    [[nodiscard]] std::size_t bytes() const { return summary_.bytes; }

    /// What has been stored with it.
    [[nodiscard]] const model_metadata& metadata() const { return summary_.metadata; }

    /// A copy with this metadata.
    [[nodiscard]] model with_metadata(model_metadata metadata) const {
        model copy = *this;
        copy.summary_.metadata = std::move(metadata);
        return copy;
    }

    /// The labels and scores of new points, given as the features of `fit` were. They are worked on in blocks, so the
    /// memory beyond the result does not grow with their number. A point's answer does not depend on the others, but
    /// for rounding, patches and place.
    template <class Derived>
    [[nodiscard]] result predict(const Eigen::DenseBase<Derived>& features,
                                 const model_predict_options& options = {}) const {
        return predict(detail::source_of(detail::view_of("graphml::model::predict", features), nullptr), {}, options);
    }

    /// The same for points that are read block by block. The labels and scores go to the sink, or if that is empty
    /// into the result. Labels that the source gives stand, if they are among the model's classes.
    template <detail::lazy = void>
    // NOLINTNEXTLINE(modernize-use-nodiscard): with a sink, the result is seldom needed
    result predict(const point_source& source, const result_sink& sink,
                   const model_predict_options& options = {}) const {
        return detail::run_predict(data_.get(), source, sink, options);
    }

    /// Which column of the new points seems to be each of the model's: 0, 1, 2 and so on, unless another order makes a
    /// sample of them much more like the fitted points.
    template <class Derived>
    [[nodiscard]] std::vector<Eigen::Index> column_order(const Eigen::DenseBase<Derived>& features,
                                                         const model_predict_options& options = {}) const {
        return column_order(detail::source_of(detail::view_of("graphml::model::column_order", features), nullptr),
                            options);
    }

    /// The same for points that are read block by block.
    template <detail::lazy = void>
    [[nodiscard]] std::vector<Eigen::Index> column_order(const point_source& source,
                                                         const model_predict_options& options = {}) const {
        return detail::find_column_order(data_.get(), source, options);
    }

    /// Writes a file for `load`, whole or not at all.
    template <detail::lazy = void>
    void save(const std::filesystem::path& path) const {
        detail::save_bytes(path, to_bytes());
    }

    /// Throws a file_error if the file is missing, damaged, or of a later format.
    template <detail::lazy = void>
    [[nodiscard]] static model load(const std::filesystem::path& path) {
        return detail::load_model(path);
    }

    /// All that it knows, with a version and a checksum, for `from_bytes`.
    template <detail::lazy = void>
    [[nodiscard]] std::string to_bytes() const {
        return detail::encode_model(summary_, data_.get());
    }

    /// Throws a file_error that starts with `name` if the bytes are damaged, or of a later format.
    template <detail::lazy = void>
    [[nodiscard]] static model from_bytes(std::string_view bytes, std::string_view name = "graphml::model") {
        model decoded;
        decoded.data_ = detail::decode_model(bytes, name, decoded.summary_);
        return decoded;
    }

private:
    detail::model_summary summary_;
    std::shared_ptr<const detail::model_data> data_;
};

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/fit/column_order.hpp>
#include <graphml/detail/fit/model_format.hpp>
#include <graphml/detail/fit/prediction.hpp>
#endif
