#pragma once

#include <starling/detail/simd/registers.hpp>
#include <starling/detail/simd/shuffles.hpp>

#include <cmath>

// The portable operations, for registers of 16 bytes. Instruction sets take from here what they have no instruction
// for.
namespace starling::detail::simd::lane_by_lane {

STARLING_INLINE unsigned at_most(f32 a, f32 b) {
    const u32 bits = u32(a <= b) & u32{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
}

STARLING_INLINE unsigned at_most(f64 a, f64 b) {
    const u64 bits = u64(a <= b) & u64{1, 2};
    return static_cast<unsigned>(bits[0] | bits[1]);
}

STARLING_INLINE unsigned count(unsigned bits) {
    return static_cast<unsigned>(0x4332'3221'3221'2110U >> (4 * bits)) & 7U; // hex digit i counts the bits of i
}

STARLING_INLINE u32 compress(u32 v, unsigned bits) {
    const auto& from = compress_shuffles<4, 1>[bits];
    return u32{v[from[0]], v[from[1]], v[from[2]], v[3]};
}

STARLING_INLINE u64 compress(u64 v, unsigned bits) {
    return u64{v[~bits & 1U], v[1]};
}

template <class Register>
STARLING_INLINE Register lesser(Register a, Register b) {
    return a < b ? a : b;
}

template <class Register>
STARLING_INLINE Register greater(Register a, Register b) {
    return a > b ? a : b;
}

STARLING_INLINE u32 increment_if_at_most(u32 counts, f32 a, f32 b) {
    return counts - u32(a <= b);
}

STARLING_INLINE u64 increment_if_at_most(u64 counts, f64 a, f64 b) {
    return counts - u64(a <= b);
}

STARLING_INLINE f64 sqrt(f64 v) {
    return f64{std::sqrt(v[0]), std::sqrt(v[1])};
}

STARLING_INLINE void keep_rounded(f64& v) {
    asm("" : "+m"(v));
}

} // namespace starling::detail::simd::lane_by_lane
