#pragma once

#include <concepts>

namespace starling::detail::simd {

/// `out[i] = table[places[i]]`, by plain loads. A compiler would choose gather instructions, which are slower on AMD's
/// processors and on Intel's with current microcode.
template <std::copyable T>
void gather(T* out, const T* table, const int* places, int count) {
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) {
        auto place = static_cast<unsigned long>(static_cast<unsigned>(places[i]));
        asm("" : "+r"(place));
        out[i] = table[place];
    }
}

} // namespace starling::detail::simd
