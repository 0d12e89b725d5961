#pragma once

#include "formats/stored_array.hpp"
#include <starling/support/mapped_file.hpp>
#include <starling/support/output_file.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// NumPy's .npy, versions 1 to 3: a magic word, the version, the length of a Python dictionary, that, and the numbers.
namespace starling::cli {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// The dictionary's text from the value of `key` on.
inline std::string_view npy_value(const support::mapped_file& file, std::string_view header, std::string_view key) {
    const std::size_t colon = header.find(':', header.find(key));
    const std::size_t value = header.find_first_not_of(": ", colon);
    file.require(value != std::string_view::npos, "the .npy header has no '", key, "'");
    return header.substr(value);
}

inline element_type npy_format(const support::mapped_file& file, std::string_view value) {
    file.require(!value.starts_with('['), "the array has named fields; save a plain one, as made by ",
                 "numpy.lib.recfunctions.structured_to_unstructured");
    const std::string_view type = value.substr(1, value.find(value[0], 1) - 1).substr(0, 20);
    element_type format{.bytes = 0};
    if (type.size() >= 3 && std::string_view("<>|=").find(type[0]) != std::string_view::npos) {
        format = {type[1] == 'b' ? 'u' : type[1], support::parse_number<std::size_t>(type.substr(2)).value_or(0)};
        if (type[0] == '<' || type[0] == '>') format.order = type[0] == '<' ? std::endian::little : std::endian::big;
    }
    file.require(format.is_known(), "the array's dtype is '", type, "'; save whole or real numbers of up to 8 bytes");
    return format;
}

inline std::vector<std::size_t> npy_shape(const support::mapped_file& file, std::string_view value) {
    file.require(value.starts_with('(') && value.find(')') != std::string_view::npos, "the .npy shape is no tuple");
    std::vector<std::size_t> shape;
    // Python 2 ended long numbers with L.
    for (const std::string_view word : support::words(value.substr(1, value.find(')') - 1), ", L")) {
        const auto length = support::parse_number<std::int64_t>(word).value_or(-1);
        file.require(length >= 0, "the .npy shape holds '", word.substr(0, 30), "', which is no length");
        shape.push_back(static_cast<std::size_t>(length));
    }
    return shape;
}

inline stored_array read_npy(const support::mapped_file& file) {
    std::string_view bytes = file.bytes();
    file.require(!bytes.starts_with("PK"), "this is a zip archive such as .npz; save one array with numpy.save");
    file.require(bytes.starts_with(npy_magic.substr(0, bytes.size())), "this is not a .npy file");
    const auto take = [&](std::size_t size) {
        file.require(size <= bytes.size(), "the file is truncated: it ends within its header");
        const std::string_view taken = bytes.substr(0, size);
        bytes.remove_prefix(size);
        return taken;
    };
    const int version = static_cast<unsigned char>(take(8)[6]);
    file.require(version >= 1 && version <= 3, "the file has .npy version ", version, "; 1 to 3 are known");
    std::size_t length = 0;
    for (unsigned shift = 0; const char byte : take(version == 1 ? 2 : 4)) {
        length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
        shift += 8;
    }
    file.require(length <= 65'535, "the .npy header has ", length, " bytes; the limit is 65535");
    const std::string_view header = take(length);

    stored_array array{bytes.data(),
                       npy_format(file, npy_value(file, header, "descr")),
                       npy_shape(file, npy_value(file, header, "shape")),
                       {},
                       file.owner()};
    const std::string_view fortran = npy_value(file, header, "fortran_order");
    file.require(fortran.starts_with("True") || fortran.starts_with("False"), "fortran_order is not True or False");
    array.pack(fortran.starts_with("True"));
    file.require(array.bytes() <= static_cast<double>(bytes.size()), "the file is truncated: its header promises ",
                 array.bytes(), " bytes of numbers, but it has ", bytes.size());
    file.require(array.bytes() == static_cast<double>(bytes.size()), "the file goes on after its array, which has ",
                 array.bytes(), " of its ", bytes.size(), " bytes; save one array in a file");
    return array;
}

/// What goes before numbers whose last index changes fastest.
template <support::number T>
std::string npy_header(const std::vector<std::size_t>& shape) {
    constexpr element_type format = element_type::of<T>();
    std::string header =
        support::concat("{'descr': '", format.order == std::endian::little ? "<" : ">", std::string(1, format.kind),
                        format.bytes, "', 'fortran_order': False, 'shape': (");
    for (const std::size_t length : shape) header.append(support::concat(length, ", "));
    header.append(")}");
    header.append(63 - (header.size() + 10) % 64, ' ').append("\n"); // the numbers start at a multiple of 64
    const std::string sizes{1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
    return support::concat(npy_magic, sizes, header);
}

template <support::number T>
void write_npy(support::output_file& out, std::span<const T> values, const std::vector<std::size_t>& shape) {
    out.write(npy_header<T>(shape));
    out.write(std::as_bytes(values));
}

} // namespace starling::cli
