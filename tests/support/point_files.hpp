#pragma once

#include <tests/support/npy.hpp>
#include <tests/support/shell.hpp>

#include <cstdint>

namespace support {

/// Every good file below holds (0, 0), (3, 4) and (3, 6).
inline const std::string clean_result = "query,index,distance\n0,1,5\n1,2,2\n2,1,2\n";

template <class T>
std::string points_as(bool big_endian = false) {
    return bytes_of<T>({T(0), T(0), T(3), T(4), T(3), T(6)}, big_endian);
}

inline shell search_in(const std::string& name, const std::string& bytes, const std::string& flags = "") {
    return shell("starling knn " + name + " -k 1 " + flags, {{name, bytes}});
}

} // namespace support

using support::clean_result;
using support::points_as;
using support::search_in;
