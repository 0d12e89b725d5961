#pragma once

#include <starling/support/require.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#ifdef __x86_64__
#include <cpuid.h>
#endif

// A package holds one program or module for each instruction set, since two must never share a binary. The code that
// picks one includes this file, and is compiled for the baseline.
namespace starling::support {

/// The levels of the x86-64 psABI that packages are built for. Each includes those before it.
enum class instruction_set : std::uint8_t { baseline, x86_64_v3, x86_64_v4 };

/// As `-march` spells them.
inline constexpr std::array<std::string_view, 3> instruction_set_names{"x86-64", "x86-64-v3", "x86-64-v4"};

constexpr std::string_view name_of(instruction_set set) {
    return instruction_set_names.at(static_cast<std::size_t>(set));
}

/// What an x86-64 processor and its operating system say of themselves.
struct x86_features {
    std::uint32_t basic = 0;      ///< ECX of CPUID leaf 1
    std::uint32_t structured = 0; ///< EBX of leaf 7
    std::uint32_t extended = 0;   ///< ECX of leaf 0x80000001
    std::uint32_t saved = 0;      ///< XCR0: the registers that the system saves when it switches threads
};

/// The highest level that has all its features. A virtual machine may hide any one, and a compiler may use any one.
constexpr instruction_set highest_instruction_set(const x86_features& features) {
    const auto has = [](std::uint32_t word, auto... bits) { return ((((word >> bits) & 1U) != 0) && ...); };
    const bool v2 = has(features.basic, 0, 9, 13, 19, 20, 23) &&    // SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT
                    has(features.extended, 0);                      // LAHF
    const bool v3 = has(features.basic, 12, 22, 27, 28, 29) &&      // FMA, MOVBE, OSXSAVE, AVX, F16C
                    has(features.structured, 3, 5, 8) &&            // BMI1, AVX2, BMI2
                    has(features.extended, 5) &&                    // LZCNT
                    has(features.saved, 1, 2);                      // XMM, YMM
    const bool v4 = has(features.structured, 16, 17, 28, 30, 31) && // AVX-512 F, DQ, CD, BW, VL
                    has(features.saved, 5, 6, 7);                   // masks, upper halves of ZMM0-15, ZMM16-31
    if (!v2 || !v3) return instruction_set::baseline;
    return v4 ? instruction_set::x86_64_v4 : instruction_set::x86_64_v3;
}

/// The highest level that this processor and its operating system run. On other architectures, the baseline.
inline instruction_set supported_instruction_set() {
    x86_features features;
#ifdef __x86_64__
    unsigned unused = 0; // and a leaf that the processor lacks leaves its features at 0
    __get_cpuid(1, &unused, &unused, &features.basic, &unused);
    __get_cpuid_count(7, 0, &unused, &features.structured, &unused, &unused);
    __get_cpuid(0x8000'0001, &unused, &unused, &features.extended, &unused);
    if ((features.basic & bit_OSXSAVE) != 0) // without it, XGETBV is an illegal instruction
        __asm__ volatile("xgetbv" : "=a"(features.saved), "=d"(unused) : "c"(0));
#endif
    return highest_instruction_set(features);
}

/// The supported level, or the one named by the variable STARLING_MAX_INSTRUCTION_SET if that is lower. Throws an
/// argument_error if the variable names no level.
inline instruction_set chosen_instruction_set() {
    const char* const limit = std::getenv("STARLING_MAX_INSTRUCTION_SET"); // NOLINT(concurrency-mt-unsafe)
    if (limit == nullptr || *limit == '\0') return supported_instruction_set();
    const auto& names = instruction_set_names;
    const auto* const named = std::ranges::find(names, std::string_view(limit));
    require(named != names.end(), "STARLING_MAX_INSTRUCTION_SET = '", limit, "' is unknown; use ", names[0], ", ",
            names[1], " or ", names[2]);
    return std::min(supported_instruction_set(), static_cast<instruction_set>(named - names.begin()));
}

} // namespace starling::support
