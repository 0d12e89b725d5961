#pragma once

#include <starling/detail/simd/lane_by_lane.hpp>
#include <starling/detail/simd/registers.hpp>

#include <emmintrin.h>

// What every x86-64 processor has, and so what a build without -march gets.
namespace starling::detail::simd {

STARLING_INLINE unsigned at_most(f32 a, f32 b) {
    return static_cast<unsigned>(_mm_movemask_ps(_mm_cmple_ps(a, b)));
}

STARLING_INLINE unsigned at_most(f64 a, f64 b) {
    return static_cast<unsigned>(_mm_movemask_pd(_mm_cmple_pd(a, b)));
}

using lane_by_lane::compress;
using lane_by_lane::count;
using lane_by_lane::increment_if_at_most;

STARLING_INLINE f32 lesser(f32 a, f32 b) {
    return _mm_min_ps(a, b);
}

STARLING_INLINE f64 lesser(f64 a, f64 b) {
    return _mm_min_pd(a, b);
}

STARLING_INLINE f32 greater(f32 a, f32 b) {
    return _mm_max_ps(a, b);
}

STARLING_INLINE f64 greater(f64 a, f64 b) {
    return _mm_max_pd(a, b);
}

STARLING_INLINE f64 sqrt(f64 v) {
    return _mm_sqrt_pd(v);
}

STARLING_INLINE void keep_rounded(f64& v) {
    asm("" : "+x"(v));
}

} // namespace starling::detail::simd
