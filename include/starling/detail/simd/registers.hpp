#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// The instruction set follows the compiler's target. STARLING_SIMD_PORTABLE asks for the one without intrinsics.
#if defined(STARLING_SIMD_PORTABLE)
#elif defined(__AVX512F__) && defined(__AVX512DQ__)
#define STARLING_SIMD_AVX512
#elif defined(__AVX2__)
#define STARLING_SIMD_AVX2
#elif defined(__aarch64__) && defined(__ARM_NEON) && defined(__AARCH64EL__)
#define STARLING_SIMD_NEON
#elif defined(__SSE2__)
#define STARLING_SIMD_SSE2
#else
#define STARLING_SIMD_PORTABLE
#endif

// Values stay in registers only if their loops are unrolled and their functions inlined, at -O2 as well.
#define STARLING_UNROLL _Pragma("GCC unroll 24")
#ifdef __OPTIMIZE__
#define STARLING_INLINE [[gnu::always_inline]] inline
#else
#define STARLING_INLINE inline
#endif

namespace starling::detail::simd {

struct instruction_set {
    std::string_view name;
    std::size_t register_bytes = 0;
    std::size_t registers = 0;
};

#if defined(STARLING_SIMD_AVX512)
inline constexpr instruction_set target{"avx512", 64, 32};
#elif defined(STARLING_SIMD_AVX2)
inline constexpr instruction_set target{"avx2", 32, 16};
#elif defined(STARLING_SIMD_NEON)
inline constexpr instruction_set target{"neon", 16, 32};
#elif defined(STARLING_SIMD_SSE2)
inline constexpr instruction_set target{"sse2", 16, 16};
#else
inline constexpr instruction_set target{"portable", 16, 16};
#endif

/// One register of T, with the compiler's own lane-wise operators. Each instruction set's header adds what those lack:
///   at_most(a, b)         a bit for each lane in which a <= b
///   count(bits)           how many of one register's lane bits are set
///   compress(v, bits)     the lanes whose bit is set, moved to the front
///   lesser, greater       of two registers, lane by lane
///   increment_if_at_most(counts, a, b)
///                         counts, plus 1 in each lane in which a <= b
///   sqrt(v)               for doubles, correctly rounded
///   keep_rounded(v)       stops the compiler from fusing the product v into a following sum
template <class T>
struct register_of {
    using type [[gnu::vector_size(target.register_bytes)]] = T;
};

using f32 = register_of<float>::type;
using f64 = register_of<double>::type;
using i32 = register_of<std::int32_t>::type;
using u32 = register_of<std::uint32_t>::type;
using u64 = register_of<std::uint64_t>::type;

} // namespace starling::detail::simd
