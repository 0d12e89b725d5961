#pragma once

#include <type_traits>

namespace starling::detail {

/// `template <lazy = void>` stands in the place of `inline` on a function that is costly to compile. What it uses is
/// then compiled only in the files that call it, and not in all that include it.
template <class T>
concept lazy = std::is_void_v<T>;

} // namespace starling::detail
