#pragma once

#include <starling/detail/simd/registers.hpp>
#include <starling/detail/simd/shuffles.hpp>

#include <bit>

#include <immintrin.h>

namespace starling::detail::simd {

STARLING_INLINE unsigned at_most(f32 a, f32 b) {
    return static_cast<unsigned>(_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ)));
}

STARLING_INLINE unsigned at_most(f64 a, f64 b) {
    return static_cast<unsigned>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ)));
}

STARLING_INLINE unsigned count(unsigned bits) {
    return static_cast<unsigned>(std::popcount(bits));
}

STARLING_INLINE __m256i shuffled(__m256i v, const std::array<std::uint8_t, 8>& order) {
    return _mm256_permutevar8x32_epi32(v, _mm256_cvtepu8_epi32(_mm_loadu_si64(order.data())));
}

STARLING_INLINE u32 compress(u32 v, unsigned bits) {
    return u32(shuffled(__m256i(v), compress_shuffles<8, 1>[bits]));
}

STARLING_INLINE u64 compress(u64 v, unsigned bits) {
    return u64(shuffled(__m256i(v), compress_shuffles<4, 2>[bits]));
}

STARLING_INLINE f32 lesser(f32 a, f32 b) {
    return _mm256_min_ps(a, b);
}

STARLING_INLINE f64 lesser(f64 a, f64 b) {
    return _mm256_min_pd(a, b);
}

STARLING_INLINE f32 greater(f32 a, f32 b) {
    return _mm256_max_ps(a, b);
}

STARLING_INLINE f64 greater(f64 a, f64 b) {
    return _mm256_max_pd(a, b);
}

STARLING_INLINE u32 increment_if_at_most(u32 counts, f32 a, f32 b) {
    return counts - u32(a <= b);
}

STARLING_INLINE u64 increment_if_at_most(u64 counts, f64 a, f64 b) {
    return counts - u64(a <= b);
}

STARLING_INLINE f64 sqrt(f64 v) {
    return _mm256_sqrt_pd(v);
}

STARLING_INLINE void keep_rounded(f64& v) {
    asm("" : "+x"(v));
}

} // namespace starling::detail::simd
