// Records the instruction set that this library is built for.

#include <starling/detail/compiled.hpp>

namespace starling::detail {

/// A program that needs this file for two instruction sets defines this twice, and so does not link.
extern const bool link_starling_compiled_with_only_one_instruction_set;
const bool link_starling_compiled_with_only_one_instruction_set = true;

template <int Alignment, int FloatsInVector, bool FusedMultiplyAdd>
bool build_starling_compiled_with_the_same_instruction_set() noexcept {
    return true;
}

template bool build_starling_compiled_with_the_same_instruction_set<EIGEN_MAX_ALIGN_BYTES, floats_in_vector,
                                                                    has_fused_multiply_add>() noexcept;

} // namespace starling::detail
