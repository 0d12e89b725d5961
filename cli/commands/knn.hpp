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
    std::optional<std::string> radius_column;
    bool count = false;
    bool pairs = false;
    bool groups = false;
    std::vector<std::string> count_pairs;
    std::string metric; ///< if empty, that of a saved tree, or else euclidean
    std::optional<double> minkowski;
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

    [[nodiscard]] bool has_radius() const { return radius || radius_column; }
    [[nodiscard]] bool searches() const { return k || has_radius() || !count_pairs.empty(); }
    [[nodiscard]] bool predicts() const { return classify || regress; }
    [[nodiscard]] bool wants_arrays() const { return !indices.empty() || !distances.empty() || !offsets.empty(); }
    [[nodiscard]] bool standardizes() const { return standardize || !standardize_by.empty(); }
};

exit_status find_neighbors(const knn_request& request);

} // namespace starling::cli
