#pragma once

#include "commands/segment.hpp"
#include "formats/scenes/legend.hpp"

#include <graphml/model.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace starling::cli {

/// A model, with what the program keeps in its metadata: how its scene was read, and what its classes are called.
struct stored_model {
    graphml::model model;
    std::vector<std::string> band_names; ///< of all the scene's bands; each is empty if the file gave none
    std::vector<std::size_t> bands;      ///< those that it uses
    legend classes;
    std::string heading; ///< of a table's column of classes
    coding_flags coding;

    /// The map's number for each of the model's classes.
    std::vector<int> numbers = {};
};

inline bool has_names(const std::vector<std::string>& names) {
    return std::ranges::none_of(names, &std::string::empty);
}

/// Whether the classes are found without labels, now or when the model was fitted, so that their numbers mean nothing.
inline bool finds_clusters(const segment_request& request, const std::optional<stored_model>& stored) {
    return stored ? stored->model.choices().clusters : request.classes.has_value();
}

std::string bytes_of(const stored_model& stored);

/// One that C++ or Python saved uses all bands, and its classes are numbered as those of a table would be.
stored_model read_model(const std::string& name);

} // namespace starling::cli
