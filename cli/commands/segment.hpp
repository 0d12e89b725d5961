#pragma once

#include "exit_status.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace starling::cli {

/// They replace what a file says of its stored numbers.
struct coding_flags {
    std::optional<double> scale;
    std::optional<double> offset;
    std::optional<double> ignore_value;
};

/// The flags of `starling segment`.
struct segment_request {
    std::vector<std::string> inputs;
    std::string labels;
    std::optional<int> classes;
    std::string model;
    std::optional<std::string> classify;
    std::optional<std::string> no_label;

    std::optional<bool> bands_first;
    std::string stack; ///< empty to go by the files
    bool image = false;
    coding_flags coding;
    bool header = false;
    bool no_header = false;
    std::vector<std::string> columns;

    std::vector<std::string> bands;
    std::optional<int> patch;
    std::optional<double> spatial;
    std::optional<bool> standardize; ///< empty to choose by the labels
    std::string kernel;              ///< empty to choose by the data
    std::optional<double> width;
    bool fixed_metric = false;

    std::string basis; ///< empty to choose by the method
    std::optional<int> landmarks;
    std::optional<int> neighbors;
    std::optional<int> eigenvectors;
    std::string method; ///< empty for the library's choice
    std::uint64_t seed = 0;

    std::string out;
    std::string png;
    std::string scores;
    std::string save_model;
    std::string truth;
    bool confusion = false;
    std::optional<int> suggest;
    int threads = 0;
    bool quiet = false;

    /// The input is a table whose own column gives the labels.
    [[nodiscard]] bool labels_itself() const { return classify && labels.empty() && !classes && model.empty(); }
    [[nodiscard]] bool uses_graph() const { return basis == "graph" || method == "poisson"; }
};

exit_status segment(const segment_request& request);

} // namespace starling::cli
