#pragma once

// Clang warns of each loop that its sanitizers keep from being vectorised.
#ifdef __clang__
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(undefined_behavior_sanitizer)
#define STARLING_CLANG_SANITIZER
#endif
#endif

// Asks for the next loop to be vectorised, at any optimisation level that can. The second form adds up `total`.
#if defined(_OPENMP) && !defined(STARLING_CLANG_SANITIZER)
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
