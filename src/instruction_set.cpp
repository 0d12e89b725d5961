// Records the instruction set that this library is built for.

#include <starling/detail/compiled.hpp>

namespace starling::detail {

template <int Alignment, int FloatsInVector, bool FusedMultiplyAdd>
bool build_starling_compiled_with_the_same_instruction_set() noexcept {
    return true;
}

template bool build_starling_compiled_with_the_same_instruction_set<EIGEN_MAX_ALIGN_BYTES, floats_in_vector,
                                                                    has_fused_multiply_add>() noexcept;

} // namespace starling::detail
