#pragma once

#include <knn/detail/query/points.hpp>

#include <cstddef>

// A *packet* is a few queries that lie close together. They take one lane each, and search a tree as one.
namespace starling::knn::detail {

inline constexpr std::size_t packet_lanes = simd::target.register_bytes > 16 ? 16 : 8;

/// In more dimensions, neighbouring queries share too few of their neighbours.
inline constexpr std::size_t max_packet_dimension = 8;

/// A key for each query of a packet. They are floats for an index of doubles too.
using packet_keys = pack<float, packet_lanes>;

} // namespace starling::knn::detail
