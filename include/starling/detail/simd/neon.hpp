#pragma once

#include <starling/detail/simd/lane_by_lane.hpp>
#include <starling/detail/simd/registers.hpp>
#include <starling/detail/simd/shuffles.hpp>

#include <arm_neon.h>

namespace starling::detail::simd {

STARLING_INLINE unsigned at_most(f32 a, f32 b) {
    return vaddvq_u32(uint32x4_t(u32(a <= b) & u32{1, 2, 4, 8}));
}

STARLING_INLINE unsigned at_most(f64 a, f64 b) {
    return static_cast<unsigned>(vaddvq_u64(uint64x2_t(u64(a <= b) & u64{1, 2})));
}

using lane_by_lane::count;
using lane_by_lane::increment_if_at_most;

STARLING_INLINE u32 compress(u32 v, unsigned bits) {
    return u32(vqtbl1q_u8(uint8x16_t(v), vld1q_u8(compress_shuffles<4, 4>[bits].data())));
}

STARLING_INLINE u64 compress(u64 v, unsigned bits) {
    return u64(vqtbl1q_u8(uint8x16_t(v), vld1q_u8(compress_shuffles<2, 8>[bits].data())));
}

STARLING_INLINE f32 lesser(f32 a, f32 b) {
    return f32(vminq_f32(float32x4_t(a), float32x4_t(b)));
}

STARLING_INLINE f64 lesser(f64 a, f64 b) {
    return f64(vminq_f64(float64x2_t(a), float64x2_t(b)));
}

STARLING_INLINE f32 greater(f32 a, f32 b) {
    return f32(vmaxq_f32(float32x4_t(a), float32x4_t(b)));
}

STARLING_INLINE f64 greater(f64 a, f64 b) {
    return f64(vmaxq_f64(float64x2_t(a), float64x2_t(b)));
}

STARLING_INLINE f64 sqrt(f64 v) {
    return f64(vsqrtq_f64(float64x2_t(v)));
}

STARLING_INLINE void keep_rounded(f64& v) {
    asm("" : "+w"(v));
}

} // namespace starling::detail::simd
