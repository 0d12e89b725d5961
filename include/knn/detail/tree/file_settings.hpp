#pragma once

#include <knn/detail/tree/metric_record.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/detail/simd/crc32c.hpp>
#include <starling/support/mapped_file.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

// The section that version 2 added to the end of a tree file.
namespace starling::knn::detail {

struct tree_settings {
    std::uint64_t rows = 0; ///< of the input, with those that have no data
    bool skip_missing = false;
    metric_record metric;
};

/// The metric's parameters and a checksum follow it.
struct settings_head {
    std::uint64_t rows = 0;
    std::uint32_t skip_missing = 0;
    std::uint32_t parameters = 0;
    std::array<char, 32> metric{};
};

static_assert(sizeof(settings_head) == 48);

template <lazy = void>
std::string encoded_settings(const tree_settings& settings) {
    settings_head head{settings.rows, settings.skip_missing ? 1U : 0U,
                       static_cast<std::uint32_t>(settings.metric.parameters.size())};
    settings.metric.name.copy(head.metric.data(), head.metric.size());
    std::string bytes;
    const auto append = [&](const auto& value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
    append(head);
    for (const double parameter : settings.metric.parameters) append(parameter);
    append(simd::crc32c(std::as_bytes(std::span(bytes))));
    return bytes;
}

template <lazy = void>
tree_settings decoded_settings(const mapped_file& file, std::string_view bytes) {
    settings_head head;
    std::uint32_t checksum = 0;
    file.require(bytes.size() >= sizeof head + sizeof checksum, "the file is corrupt: its settings are too short");
    bytes.remove_suffix(sizeof checksum);
    std::memcpy(&checksum, bytes.data() + bytes.size(), sizeof checksum);
    file.require(simd::crc32c(std::as_bytes(std::span(bytes))) == checksum,
                 "the file is corrupt: it fails its checksum");
    std::memcpy(&head, bytes.data(), sizeof head);
    bytes.remove_prefix(sizeof head);

    std::string_view name(head.metric.data(), head.metric.size());
    name = name.substr(0, name.find('\0'));
    file.require(bytes.size() == head.parameters * sizeof(double) && head.skip_missing <= 1 && !name.empty() &&
                     name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos,
                 "the file is corrupt: its settings are not valid");
    tree_settings settings{head.rows, head.skip_missing == 1, {std::string(name), {}}};
    for (; !bytes.empty(); bytes.remove_prefix(sizeof(double)))
        std::memcpy(&settings.metric.parameters.emplace_back(), bytes.data(), sizeof(double));
    return settings;
}

} // namespace starling::knn::detail
