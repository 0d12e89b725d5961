#pragma once

#include <starling/support/output_file.hpp>

#include <Eigen/Core>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace examples {

/// Writes a PNG in which 0 is white and 1 is black, with `zoom` pixels along the side of each entry.
inline void save_picture(const std::filesystem::path& path, const Eigen::MatrixXd& shades, int zoom) {
    const auto height = static_cast<int>(shades.rows()) * zoom;
    const auto width = static_cast<int>(shades.cols()) * zoom;
    Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> pixels(height, width);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x)
            pixels(y, x) = static_cast<std::uint8_t>(255 * (1 - std::min(1.0, shades(y / zoom, x / zoom))));
    }
    std::string png;
    const auto append = [](void* to, void* bytes, int size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), static_cast<std::size_t>(size));
    };
    if (stbi_write_png_to_func(append, &png, width, height, 1, pixels.data(), width) == 0)
        throw std::runtime_error("cannot encode " + path.string());
    starling::support::output_file file(path);
    file.write(png);
    file.commit();
}

} // namespace examples
