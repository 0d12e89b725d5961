#pragma once

// Asks for the next loop to be vectorised, at any optimisation level that can. The second form adds up `total`.
#ifdef _OPENMP
#define STARLING_PRAGMA(text) _Pragma(#text)
#ifdef __AVX512F__ // compilers otherwise keep to half of Intel's vectors
#define STARLING_SIMD_LOOP STARLING_PRAGMA(omp simd simdlen(16))
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define STARLING_SIMD_SUM(total) STARLING_PRAGMA(omp simd simdlen(8) reduction(+ : total))
#else
#define STARLING_SIMD_LOOP STARLING_PRAGMA(omp simd)
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define STARLING_SIMD_SUM(total) STARLING_PRAGMA(omp simd reduction(+ : total))
#endif
#else
#define STARLING_SIMD_LOOP
#define STARLING_SIMD_SUM(total)
#endif
