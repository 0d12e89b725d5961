#pragma once

#include <boost/crc.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#if defined(__x86_64__) && !defined(STARLING_SIMD_PORTABLE)
#include <nmmintrin.h>
#endif

namespace starling::detail::simd {

#if defined(__x86_64__) && !defined(STARLING_SIMD_PORTABLE)
[[gnu::target("sse4.2")]] inline std::uint32_t crc32c_by_instruction(std::span<const std::byte> bytes) {
    std::uint64_t sum = 0xffff'ffff;
    for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        sum = _mm_crc32_u64(sum, word);
    }
    for (const std::byte last : bytes) sum = _mm_crc32_u8(static_cast<unsigned>(sum), static_cast<std::uint8_t>(last));
    return ~static_cast<std::uint32_t>(sum);
}
#endif

/// Castagnoli's checksum. By table, checking a saved tree would take longer than building it again.
inline std::uint32_t crc32c(std::span<const std::byte> bytes) {
#if defined(__x86_64__) && !defined(STARLING_SIMD_PORTABLE)
    if (static_cast<bool>(__builtin_cpu_supports("sse4.2"))) return crc32c_by_instruction(bytes);
#endif
    boost::crc_optimal<32, 0x1edc'6f41, 0xffff'ffff, 0xffff'ffff, true, true> sum;
    sum.process_bytes(bytes.data(), bytes.size());
    return static_cast<std::uint32_t>(sum.checksum());
}

} // namespace starling::detail::simd
