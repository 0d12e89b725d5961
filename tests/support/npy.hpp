#pragma once

// .npy files made and read without the code under test.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace support {

template <class T>
std::string bytes_of(const std::vector<T>& values, bool big_endian = false) {
    std::string bytes;
    for (const T& value : values) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        if (big_endian) std::reverse(bytes.end() - sizeof value, bytes.end());
    }
    return bytes;
}

inline std::string npy(const std::string& type, const std::string& shape, const std::string& bytes,
                       bool fortran = false) {
    std::string header =
        "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': (" + shape + "), }";
    header.resize(117, ' ');
    return std::string("\x93NUMPY\1\0v\0", 10) + header + "\n" + bytes;
}

template <class T>
std::vector<T> npy_values(const std::string& file, const std::string& type, const std::string& shape) {
    const std::size_t start = file.find('\n', 10) + 1;
    const std::string header = file.substr(0, start);
    if (start % 64 != 0 || header.find("'" + type + "'") == std::string::npos ||
        header.find("(" + shape) == std::string::npos) {
        throw std::logic_error("another header was expected than " + header);
    }
    std::vector<T> values((file.size() - start) / sizeof(T));
    std::memcpy(values.data(), file.data() + start, values.size() * sizeof(T));
    return values;
}

} // namespace support
