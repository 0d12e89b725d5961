#pragma once

#include <tests/support/cubes.hpp>

#include <string>

// The cube as an ENVI image of 30 m pixels in UTM, which GDAL's own tools turn into the other formats.
namespace support::cube {

inline const std::string envi_sizes = "ENVI\nsamples = 19\nlines = 6\nbands = 5\n";
inline const std::string bip_header = envi_sizes + "data type = 4\ninterleave = bip\n";
inline const std::string in_utm = "map info = {UTM, 1, 1, 500000, 4000000, 30, 30, 17, North, WGS-84}\n";

/// Runs `prepare` beside scene.img, few.img and truth.img, and then `starling segment`.
inline shell segment_after(const std::string& prepare, const std::string& flags, files given = {}) {
    const std::string map_header = "ENVI\nsamples = 19\nlines = 6\nbands = 1\ndata type = 3\nbyte order = 0\n" + in_utm;
    given.insert({{"scene.hdr", bip_header + "byte order = 0\n" + in_utm},
                  {"scene.img", bytes_of(values<float>())},
                  {"few.hdr", map_header},
                  {"few.img", bytes_of(few())},
                  {"truth.hdr", map_header},
                  {"truth.img", bytes_of(truth())},
                  {"few.npy", npy("<i4", "6, 19", bytes_of(few()))}});
    return shell("set -e; T() { gdal_translate -q \"$@\"; }\n" + prepare + "\nstarling segment --quiet " + flags,
                 given);
}

/// On the neighbour graph the cube's classes lie apart, and its scores would be 0 or 1 whatever was read.
inline const std::string telling_scores = " --basis nystrom --scores s.npy";

/// Scores show a misread that the labels would survive.
inline std::string scores_after(const std::string& prepare, const std::string& flags, const files& given = {}) {
    const std::string labels = flags.find("--labels") == std::string::npos ? " --labels few.npy" : "";
    return segment_after(prepare, flags + labels + telling_scores, given).folder.read("s.npy");
}

inline const std::string& clean_scores() {
    static const std::string scores = segment("cube.npy --labels few.npy" + telling_scores).folder.read("s.npy");
    if (scores.empty()) throw std::logic_error("the clean cube was refused");
    return scores;
}

/// A label map as the program prints it.
inline std::string printed(const std::vector<int>& labels) {
    std::string text;
    for (std::size_t i = 0; i < labels.size(); ++i) text += std::to_string(labels[i]) + (i % 19 == 18 ? "\n" : ",");
    return text;
}

} // namespace support::cube
