#pragma once

#include <graphml/detail/fit/model_data.hpp>
#include <graphml/model.hpp>
#include <starling/detail/simd/crc32c.hpp>
#include <starling/error.hpp>
#include <starling/kinds.hpp>
#include <starling/support/mapped_file.hpp>
#include <starling/support/output_file.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

// A model as bytes; docs/formats.md describes them.
namespace starling::graphml::detail {

inline constexpr std::string_view model_magic = "STARMODL";
inline constexpr std::uint32_t model_version = 1;

template <class T>
concept stored_matrix = requires(T matrix) { matrix.resize(matrix.rows(), matrix.cols()); };

inline std::uint32_t checksum_of(std::string_view bytes) {
    return starling::detail::simd::crc32c(std::as_bytes(std::span(bytes)));
}

struct model_writer {
    std::string bytes{model_magic};

    template <class T>
    void operator()(const T& field) {
        static_assert(std::endian::native == std::endian::little || sizeof(T) == 0,
                      "graphml: models are little-endian");
        if constexpr (stored_matrix<T>) {
            (*this)(field.rows());
            (*this)(field.cols());
            append(field.data(), field.size());
        } else if constexpr (std::same_as<T, model_metadata> || std::same_as<T, std::vector<std::string>>) {
            (*this)(Index{std::ssize(field)});
            for (const auto& entry : field) (*this)(entry);
        } else if constexpr (std::same_as<T, model_metadata::value_type>) {
            (*this)(field.first);
            (*this)(field.second);
        } else if constexpr (std::same_as<T, std::string>) {
            (*this)(Index{std::ssize(field)});
            bytes += field;
        } else {
            append(&field, 1);
        }
    }

private:
    template <class T>
    void append(const T* first, Index count) {
        bytes.append(reinterpret_cast<const char*>(first), static_cast<std::size_t>(count) * sizeof(T));
    }
};

struct model_reader {
    std::string_view name;
    std::string_view rest;

    template <text_part... Parts>
    void require(bool holds, const Parts&... why) const {
        if (!holds) throw file_error(concat(name, ": ", why...));
    }

    template <class T>
    void operator()(T& field) {
        if constexpr (stored_matrix<T>) {
            const auto rows = take<Index>();
            const auto columns = take<Index>();
            const auto fits = [](Index size, Index fixed) {
                return size >= 0 && (fixed == Eigen::Dynamic || size == fixed);
            };
            require(fits(rows, T::RowsAtCompileTime) && fits(columns, T::ColsAtCompileTime) &&
                        static_cast<double>(rows) * static_cast<double>(columns) * sizeof(typename T::Scalar) <=
                            static_cast<double>(rest.size()),
                    "the model is corrupt: a matrix has no possible size");
            field.resize(rows, columns);
            copy(field.data(), static_cast<std::size_t>(field.size()));
        } else if constexpr (named_kind<T>) {
            const auto number = take<std::uint8_t>();
            require(number < kind_names<T>::names.size(), "the model is corrupt: its ", kind_names<T>::setting,
                    " is unknown");
            field = static_cast<T>(number);
        } else if constexpr (std::same_as<T, bool>) {
            field = take<std::uint8_t>() != 0;
        } else {
            field = take<T>();
        }
    }

    void operator()(model_metadata& metadata) {
        for (std::size_t entries = take_count(); entries > 0; --entries) {
            std::vector<std::string>& values = metadata[take_text()];
            for (std::size_t count = take_count(); count > 0; --count) values.push_back(take_text());
        }
    }

    template <number T>
    T take() {
        T value = 0;
        copy(&value, 1);
        return value;
    }

private:
    std::size_t take_count() {
        const auto count = take<Index>();
        require(count >= 0 && count <= std::ssize(rest), "the model is corrupt: a list has no possible length");
        return static_cast<std::size_t>(count);
    }

    std::string take_text() {
        const std::size_t size = take_count();
        std::string text(rest.substr(0, size));
        rest.remove_prefix(size);
        return text;
    }

    template <number T>
    void copy(T* to, std::size_t count) {
        require(count * sizeof(T) <= rest.size(), "the model is truncated");
        if (count > 0) std::memcpy(to, rest.data(), count * sizeof(T));
        rest.remove_prefix(count * sizeof(T));
    }
};

template <class Choices, class Visit>
void for_each_choice(Choices& c, Visit& visit) {
    const auto all = [&](auto&... fields) { (visit(fields), ...); };
    all(c.clusters, c.patch, c.scaling, c.kernel, c.learned_metric, c.basis, c.method, c.landmarks, c.self_trained,
        c.spatial);
}

/// Whether the sizes of a model's matrices agree, so that a prediction stays within them.
template <lazy = void>
bool is_consistent(const model_data& model) {
    const Index d = model.columns;
    const Index classes = model.classes.size();
    const auto has = [](const auto& matrix, Index rows, Index columns) {
        return matrix.rows() == rows && matrix.cols() == columns;
    };
    const auto by_column = [&](const auto& optional) { return optional.size() == 0 || optional.size() == d; };
    const auto sound = [&](const rescaling& c) { return c.centre.size() == d && by_column(c.brightness); };
    const preprocessing& steps = model.steps;
    const bool common =
        d > 0 && classes > 0 && classes <= max_classes && steps.patch % 2 == 1 && steps.patch <= 99 &&
        std::is_sorted(model.classes.begin(), model.classes.end()) && model.classes[0] >= 0 &&
        model.spatial.range >= 0 && model.spatial.range <= max_spatial_range && by_column(steps.origin) &&
        by_column(steps.offset) && by_column(steps.scaling.mean) &&
        steps.scaling.scale.size() == steps.scaling.mean.size() &&
        (steps.metric.matrix.size() == 0 || (has(steps.metric.matrix, d, d) && sound(steps.metric.coordinates)));
    if (const auto* const g = std::get_if<neighbor_scores>(&model.scorer)) {
        const Index n = g->points.rows();
        return common && sound(g->weights.coordinates) && g->points.cols() == d && has(g->scores, n, classes) &&
               g->labels.size() == n && g->weights.radii.size() == n && n > 0 && g->weights.neighbors >= 0 &&
               g->weights.neighbors <= n;
    }
    const auto& l = std::get<landmark_scores>(model.scorer);
    const Index rank = l.landmarks.rows();
    return common && rank > 0 && sound(l.coordinates) && l.landmarks.cols() == d && has(l.weights, rank, classes + 1) &&
           (has(l.means.centres, 0, 0) || (has(l.means.centres, classes, d) && sound(l.means.coordinates)));
}

template <lazy>
std::string encode_model(const model_summary& summary, const model_data* model) {
    require(model != nullptr, "graphml::model::to_bytes: the model is empty; take one from graphml::fit");
    model_writer write;
    write.bytes.reserve(summary.bytes + 1024);
    write(model_version);
    for_each_choice(summary.choices, write);
    for_each_field(*model, write);
    write(summary.metadata);
    write(checksum_of(write.bytes));
    return std::move(write.bytes);
}

template <lazy>
std::shared_ptr<const model_data> decode_model(std::string_view bytes, std::string_view name, model_summary& summary) {
    model_reader read{name, bytes};
    read.require(bytes.starts_with(model_magic), "this is not a model that Starling saved");
    read.rest.remove_prefix(model_magic.size());
    const auto version = read.take<std::uint32_t>();
    read.require(version <= model_version, "the model has format version ", version,
                 ", which is newer than this Starling's ", model_version, "; upgrade Starling");
    const std::size_t checked = bytes.size() - sizeof(std::uint32_t);
    read.require(model_reader{name, bytes.substr(checked)}.take<std::uint32_t>() ==
                     checksum_of(bytes.substr(0, checked)),
                 "the model is corrupt or truncated: it fails its checksum");
    const auto model = std::make_shared<model_data>();
    for_each_choice(summary.choices, read);
    for_each_field(*model, read);
    read(summary.metadata);
    read.require(read.rest.size() == sizeof(std::uint32_t) && is_consistent(*model),
                 "the model is corrupt: the sizes of its parts disagree");
    summary = {summary.choices, model->columns, model->classes, bytes_of(*model), summary.metadata};
    return model;
}

template <lazy>
void save_bytes(const std::filesystem::path& path, std::string_view bytes) {
    support::output_file file(path.string());
    file.write(bytes);
    file.commit();
}

template <lazy>
model load_model(const std::filesystem::path& path) {
    const mapped_file file(path.string());
    return model::from_bytes(file.bytes(), file.name());
}

} // namespace starling::graphml::detail
