#pragma once

#include <starling/kinds.hpp>
#include <starling/support/require.hpp>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace starling::cli {

/// Where a flag's value stands among its choices. In it, _ and - stand for each other.
inline std::size_t choose(const std::vector<std::string>& choices, std::string_view flag, const std::string& name) {
    const auto found = std::ranges::find_if(choices, [&](const std::string& one) { return same_name(one, name); });
    support::require(found != choices.end(), flag, ": '", name, "' is not one of ", boost::join(choices, ", "));
    return static_cast<std::size_t>(found - choices.begin());
}

} // namespace starling::cli
