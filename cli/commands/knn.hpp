#pragma once

#include "exit_status.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace starling::cli {

/// The flags of `starling knn`.
struct knn_request {
    std::string points;
    std::string queries;
    std::vector<std::string> columns;
    bool header = false;
    bool no_header = false;
    bool standardize = false;
    std::string standardize_by;

    std::optional<std::int64_t> k;
    std::optional<double> radius;
    bool count = false;
    std::string metric; ///< if empty, that of a saved tree, or else euclidean
    std::vector<std::string> periodic;
    std::optional<double> sphere_radius;

    std::optional<std::string> classify;
    std::optional<std::string> regress;
    std::string weights = "uniform";
    bool confusion = false;

    std::string indices;
    std::string distances;
    std::string offsets;
    std::string out;
    std::string save_tree;
    int threads = 0;
    bool quiet = false;

    [[nodiscard]] bool standardizes() const { return standardize || !standardize_by.empty(); }
};

exit_status find_neighbors(const knn_request& request);

} // namespace starling::cli
