#include "formats/scenes/png.hpp"

#include <starling/detail/require.hpp>

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <vector>

namespace starling::cli {
namespace {

/// stb gives only colours, so entry i of the palette is made the grey i. It does not look at the chunks' checksums.
void number_the_palette(std::string& png) {
    for (std::size_t at = 8, length = 0; at + 8 <= png.size(); at += length + 12) {
        length = detail::number_reader<std::uint32_t, std::endian::native == std::endian::little>{}(&png[at]);
        if (png.compare(at + 4, 4, "PLTE") != 0) continue;
        for (std::size_t i = 0; i < length && at + 8 + i < png.size(); ++i) png[at + 8 + i] = static_cast<char>(i / 3);
    }
}

} // namespace

color color_of(int label) {
    if (label == 0) return {0, 0, 0};
    // Steps of the golden angle keep the hues of close numbers apart, and three shades tell those that come round
    // again.
    const double hue = 6 * std::fmod(0.58 + 0.381966 * (label - 1), 1.0);
    const auto shade = static_cast<std::size_t>((label - 1) / 5 % 3);
    const double value = std::array{0.92, 0.6, 1.0}[shade];
    const double saturation = std::array{0.8, 0.9, 0.38}[shade];
    const auto channel = [&](double offset) {
        const double turn = std::fmod(hue + offset, 6);
        return static_cast<std::uint8_t>(255 * value *
                                         (1 - saturation * std::clamp(std::min(turn, 4 - turn), 0.0, 1.0)));
    };
    return {channel(5), channel(3), channel(1)};
}

raster read_png(const detail::mapped_file& file, bool as_labels) {
    std::string bytes(file.bytes());
    file.require(bytes.starts_with("\x89PNG") && bytes.size() > 26, "this is not a PNG file");
    file.require(bytes.size() <= std::numeric_limits<int>::max(), "the picture is over the limit of 2 GB");
    if (as_labels) number_the_palette(bytes);
    const auto* const data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto size = static_cast<int>(bytes.size());
    int width = 0;
    int height = 0;
    int channels = 0;
    const auto check = [&](bool worked) {
        if (!worked) file.fail("the picture is truncated, corrupt or too large: ", stbi_failure_reason());
    };
    check(stbi_info_from_memory(data, size, &width, &height, &channels) != 0);
    // A pixel takes at least a bit, and deflate shrinks bytes at most 1032 times.
    file.require(1.0 * width * height <= 8 * 1032.0 * size, "the file is truncated: it is too short for ", height,
                 " x ", width, " pixels");
    const std::size_t depth = stbi_is_16_bit_from_memory(data, size) != 0 ? 2 : 1;
    void* const loaded = depth == 2
                             ? static_cast<void*>(stbi_load_16_from_memory(data, size, &width, &height, &channels, 4))
                             : stbi_load_from_memory(data, size, &width, &height, &channels, 4);
    const std::shared_ptr<void> owner(loaded, stbi_image_free);
    check(loaded != nullptr);

    raster r{file.name(),
             {static_cast<const char*>(loaded),
              {'u', depth},
              {static_cast<std::size_t>(height), static_cast<std::size_t>(width), 4},
              {},
              owner}};
    r.array.pack(false);
    r.is_image = r.is_picture = true;
    r.transparent.resize(r.array.shape[0] * r.array.shape[1]);
    bool grey = true;
    for (std::size_t i = 0; i < r.transparent.size(); ++i) {
        const auto channel = [&](std::size_t c) { return std::string_view(r.array.data + (4 * i + c) * depth, depth); };
        r.transparent[i] = channel(3).find_first_not_of('\0') == std::string_view::npos;
        grey = grey && (r.transparent[i] || (channel(0) == channel(1) && channel(1) == channel(2)));
    }
    // stb stretches greys of 1, 2 or 4 bits to 255.
    if (const int bits = data[24]; as_labels && bytes[25] == 0 && bits < 8) {
        for (stbi_uc& value : std::span(static_cast<stbi_uc*>(loaded), 4 * r.transparent.size())) {
            value = static_cast<stbi_uc>(value * ((1 << bits) - 1) / 255);
        }
    }
    r.array.shape[2] = grey ? 1 : 3;
    return r;
}

void write_png(outputs& out, const std::string& path, std::span<const int> labels, std::size_t width) {
    detail::require(labels.size() <= 250'000'000, path, ": the picture would be over the limit of 250 million pixels");
    std::map<int, color> palette;
    std::vector<color> pixels(labels.size());
    std::ranges::transform(labels, pixels.begin(), [&](int label) {
        const auto known = palette.find(label);
        return known != palette.end() ? known->second : palette[label] = color_of(label);
    });
    std::string bytes;
    const auto append = [](void* to, void* data, int size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    };
    if (stbi_write_png_to_func(append, &bytes, static_cast<int>(width), static_cast<int>(labels.size() / width), 3,
                               pixels.data(), 0) == 0) {
        throw file_error(path + ": the picture cannot be encoded");
    }
    out.open(path).write(bytes);
}

} // namespace starling::cli
