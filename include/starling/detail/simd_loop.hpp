#pragma once

// Asks for the next loop to be vectorised, at any optimisation level that can.
#ifdef _OPENMP
#define STARLING_SIMD_LOOP _Pragma("omp simd")
#else
#define STARLING_SIMD_LOOP
#endif
