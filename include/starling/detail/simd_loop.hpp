#pragma once

// Asks for the next loop to be vectorised, at any optimisation level that can. The second form adds up `total`.
#ifdef _OPENMP
#define STARLING_PRAGMA(text) _Pragma(#text)
#define STARLING_SIMD_LOOP STARLING_PRAGMA(omp simd)
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define STARLING_SIMD_SUM(total) STARLING_PRAGMA(omp simd reduction(+ : total))
#else
#define STARLING_SIMD_LOOP
#define STARLING_SIMD_SUM(total)
#endif
