#pragma once

#include <Eigen/Core>

#include <type_traits>

// With `starling::compiled`, STARLING_COMPILED is defined. A header then declares its costly templates `extern`, and a
// file of src/ instantiates them. Both see the same code.
namespace starling::detail {

/// `template <lazy = void>` stands in the place of `inline` on a function that is costly to compile. What it uses is
/// then compiled only in the files that call it, and the function can be declared `extern`.
template <class T>
concept lazy = std::is_void_v<T>;

#ifdef STARLING_COMPILED

#ifdef EIGEN_VECTORIZE_FMA
inline constexpr bool has_fused_multiply_add = true;
#else
inline constexpr bool has_fused_multiply_add = false;
#endif

/// Files with different instruction sets share Eigen's symbols, but align and pack its arrays differently, and crash.
/// src/ defines this for its own flags alone, so such a program fails to link, with this name in the message.
template <int Alignment, int FloatsInVector, bool FusedMultiplyAdd>
bool build_starling_compiled_with_the_same_instruction_set() noexcept;

inline constexpr int floats_in_vector = Eigen::internal::packet_traits<float>::size;

inline const bool instruction_sets_agree =
    build_starling_compiled_with_the_same_instruction_set<EIGEN_MAX_ALIGN_BYTES, floats_in_vector,
                                                          has_fused_multiply_add>();

#endif

} // namespace starling::detail
