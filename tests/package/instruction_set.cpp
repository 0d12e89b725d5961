// The psABI's table of levels, in the compiler's own names for the bits. qemu has no AVX-512, and cannot play a system
// that leaves registers unsaved, so launcher.py cannot try these.

#include <starling/support/instruction_set.hpp>

#include <cstdint>

#include <cpuid.h>

namespace {

using starling::support::highest_instruction_set;
using starling::support::instruction_set;
using starling::support::x86_features;

constexpr x86_features needed_for_v3{.basic = bit_SSE3 | bit_SSSE3 | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 |
                                              bit_POPCNT | bit_FMA | bit_MOVBE | bit_OSXSAVE | bit_AVX | bit_F16C,
                                     .structured = bit_BMI | bit_AVX2 | bit_BMI2,
                                     .extended = bit_LAHF_LM | bit_ABM,
                                     .saved = 0x06};
constexpr x86_features added_by_v4{
    .structured = bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL, .saved = 0xe0};

/// Whether a processor that lacks just one bit of `word` gets the highest level that does without it, for every bit.
constexpr bool heeds_each_bit(std::uint32_t x86_features::* word) {
    for (std::uint32_t bit = 1; bit != 0; bit <<= 1U) {
        x86_features features{~0U, ~0U, ~0U, ~0U};
        features.*word = ~bit;
        auto expected = instruction_set::x86_64_v4;
        if ((added_by_v4.*word & bit) != 0) expected = instruction_set::x86_64_v3;
        if ((needed_for_v3.*word & bit) != 0) expected = instruction_set::baseline;
        if (highest_instruction_set(features) != expected) return false;
    }
    return true;
}

static_assert(highest_instruction_set({}) == instruction_set::baseline);
static_assert(highest_instruction_set(needed_for_v3) == instruction_set::x86_64_v3);
static_assert(heeds_each_bit(&x86_features::basic));
static_assert(heeds_each_bit(&x86_features::structured));
static_assert(heeds_each_bit(&x86_features::extended));
static_assert(heeds_each_bit(&x86_features::saved));

} // namespace
