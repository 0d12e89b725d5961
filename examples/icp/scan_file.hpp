#pragma once

#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <bit>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace icp {

/// The x, y and z of a scan in binary little-endian PLY, whose vertices come first and are floats that start with those
/// three. A beam with no return lies at the origin or is not finite, and is left out. Errors name the file.
inline starling::row_matrix<float> read_scan(const std::filesystem::path& path) {
    static_assert(std::endian::native == std::endian::little);
    const auto require = [&](bool holds, const std::string& why) {
        if (!holds) throw std::runtime_error(path.string() + ": " + why);
    };
    require(std::filesystem::is_regular_file(path), "there is no such file");
    std::ifstream in(path, std::ios::binary);
    require(in.good(), "it cannot be read");
    std::string line;
    require(std::getline(in, line) && line.starts_with("ply"), "it is not a PLY file");

    std::string format;
    std::string element;
    Eigen::Index rows = -1;
    std::vector<std::string> columns;
    while (std::getline(in, line) && !line.starts_with("end_header")) {
        std::istringstream words(line);
        std::string keyword;
        std::string word;
        words >> keyword >> word;
        if (keyword == "format") format = word;
        if (keyword == "element" && element.empty())
            require(word == "vertex" && words >> rows && rows >= 0, "'" + line + "' should give the count of vertices");
        if (keyword == "element") element = word;
        if (keyword == "property" && element == "vertex") {
            require(word == "float" || word == "float32", "'" + line + "' is not a float; only floats are read");
            words >> columns.emplace_back();
        }
    }
    require(in.good(), "its header has no end_header");
    require(format == "binary_little_endian", "its format is '" + format + "'; only binary_little_endian is read");
    require(columns.size() >= 3 && columns[0] == "x" && columns[1] == "y" && columns[2] == "z",
            "its vertices do not start with x, y and z");

    const auto row_bytes = static_cast<Eigen::Index>(columns.size() * sizeof(float));
    const Eigen::Index stored = (static_cast<Eigen::Index>(std::filesystem::file_size(path)) - in.tellg()) / row_bytes;
    require(stored >= rows, "it ends after " + std::to_string(stored) + " of " + std::to_string(rows) + " vertices");
    starling::row_matrix<float> vertices(rows, std::ssize(columns));
    require(in.read(reinterpret_cast<char*>(vertices.data()), rows * row_bytes).good(), "it cannot be read");

    std::vector<Eigen::Index> returns;
    for (Eigen::Index i = 0; i < rows; ++i) {
        const auto point = vertices.row(i).head<3>();
        if (point.allFinite() && !point.isZero(0)) returns.push_back(i);
    }
    require(!returns.empty(), "none of its " + std::to_string(rows) + " vertices is a return");
    return vertices(returns, Eigen::seqN(0, 3));
}

} // namespace icp
