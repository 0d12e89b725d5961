#pragma once

#include <starling/detail/simd/registers.hpp>

#include <bit>

#include <immintrin.h>

// The forms that take a mask avoid the undefined vectors that g++ 12 warns about.
namespace starling::detail::simd {

STARLING_INLINE unsigned at_most(f32 a, f32 b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

STARLING_INLINE unsigned at_most(f64 a, f64 b) {
    return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
}

STARLING_INLINE unsigned count(unsigned bits) {
    return static_cast<unsigned>(std::popcount(bits));
}

// Compressing within a register is many times faster on Zen 4 than compressing to memory.
STARLING_INLINE u32 compress(u32 v, unsigned bits) {
    return u32(_mm512_mask_compress_epi32(__m512i(v), static_cast<__mmask16>(bits), __m512i(v)));
}

STARLING_INLINE u64 compress(u64 v, unsigned bits) {
    return u64(_mm512_mask_compress_epi64(__m512i(v), static_cast<__mmask8>(bits), __m512i(v)));
}

STARLING_INLINE f32 lesser(f32 a, f32 b) {
    return _mm512_mask_min_ps(a, 0xffff, a, b);
}

STARLING_INLINE f64 lesser(f64 a, f64 b) {
    return _mm512_mask_min_pd(a, 0xff, a, b);
}

STARLING_INLINE f32 greater(f32 a, f32 b) {
    return _mm512_mask_max_ps(a, 0xffff, a, b);
}

STARLING_INLINE f64 greater(f64 a, f64 b) {
    return _mm512_mask_max_pd(a, 0xff, a, b);
}

STARLING_INLINE u32 increment_if_at_most(u32 counts, f32 a, f32 b) {
    const auto sums = __m512i(counts);
    return u32(_mm512_mask_add_epi32(sums, _mm512_cmp_ps_mask(b, a, _CMP_GE_OQ), sums, _mm512_set1_epi32(1)));
}

STARLING_INLINE u64 increment_if_at_most(u64 counts, f64 a, f64 b) {
    const auto sums = __m512i(counts);
    return u64(_mm512_mask_add_epi64(sums, _mm512_cmp_pd_mask(b, a, _CMP_GE_OQ), sums, _mm512_set1_epi64(1)));
}

STARLING_INLINE f64 sqrt(f64 v) {
    return _mm512_mask_sqrt_pd(v, 0xff, v);
}

STARLING_INLINE void keep_rounded(f64& v) {
    asm("" : "+v"(v));
}

} // namespace starling::detail::simd
