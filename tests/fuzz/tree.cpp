#include "targets.hpp"

#include <knn/kd_tree.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace fuzz {
namespace {

namespace knn = starling::knn;

/// With the length and the checksums that its header calls for, or few changes would get past them.
std::string sealed(std::string bytes) {
    knn::detail::tree_header header;
    if (bytes.size() < sizeof header) return bytes;
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.settings_bytes > 1000 || std::ranges::max(header.section_bytes()) > 100'000) return bytes;
    std::size_t start = sizeof header;
    for (std::size_t i = 0; const std::size_t size : header.section_bytes()) {
        bytes.resize(std::max(bytes.size(), start + size));
        header.checksums.at(i++) = starling::detail::simd::crc32c(std::as_bytes(std::span(bytes)).subspan(start, size));
        start += size;
    }
    bytes.resize(start + header.settings_bytes);
    if (header.settings_bytes >= sizeof(std::uint32_t)) {
        const auto settings = std::as_bytes(std::span(bytes)).subspan(start, header.settings_bytes - 4);
        const std::uint32_t checksum = starling::detail::simd::crc32c(settings);
        std::memcpy(&bytes[start + settings.size()], &checksum, sizeof checksum);
    }
    header.own_checksum = header.checksum();
    std::memcpy(bytes.data(), &header, sizeof header);
    return bytes;
}

template <starling::real Scalar>
void search(const std::filesystem::path& path) {
    const auto opened = knn::kd_tree<Scalar>::open(path, {});
    const Eigen::Index present = opened.size() - opened.missing();
    if (present < 2 || opened.size() > 100'000) return;
    const auto are_rows = [&](const auto& indices) {
        return (indices.array() >= 0 && indices.array() < opened.size()).all();
    };
    const Eigen::MatrixX<Scalar> queries = Eigen::MatrixX<Scalar>::Identity(3, opened.dimension());
    expect(are_rows(opened.nearest(queries, std::min<Eigen::Index>(present, 20), {.threads = 1}).indices));
    expect(are_rows(opened.within(queries, 3, {.threads = 1}).indices));
    const auto others = opened.nearest_others(1, {.threads = 1}).indices;
    expect((others.array() == knn::no_neighbor).count() == opened.missing() && are_rows(others.cwiseMax(0)));
    expect(opened.count_within(queries, 100, {.threads = 1}).maxCoeff() <= present);
    expect(knn::kd_tree<Scalar, Eigen::Dynamic, knn::periodic_box>::open(path).size() == opened.size());
}

} // namespace

void tree(std::string_view bytes) {
    const bool is_double = bytes.size() > 12 && bytes[12] == 8;
    (is_double ? search<double> : search<float>)(stored("saved.tree", sealed(std::string(bytes))));
}

} // namespace fuzz
