#pragma once

#include <starling/random.hpp>

#include <concepts>
#include <string>
#include <string_view>

namespace starling::asyncopt {

/// A set of genomes to search. `read(write(x))` gives `x` back exactly.
template <class Space>
concept search_space =
    std::copyable<Space> && std::semiregular<typename Space::genome_type> &&
    requires(const Space& space, const typename Space::genome_type& x, random_stream& random, std::string_view text) {
        { space.sample(random) } -> std::same_as<typename Space::genome_type>;
        { space.write(x) } -> std::convertible_to<std::string>;
        { space.read(text) } -> std::same_as<typename Space::genome_type>;
    };

} // namespace starling::asyncopt
