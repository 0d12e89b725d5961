#pragma once

#include <starling/support/mapped_file.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::cli {

/// The lines at the top of a text that are not split into fields: comments, Excel's "sep=;", and a molecule's first
/// two.
struct preamble {
    std::string_view rest;
    std::size_t lines = 0;
    std::string_view last_comment = {};
    std::optional<char> separator = {};
    std::optional<std::size_t> atoms = {};
};

/// Throws if the file is not text.
preamble read_preamble(const support::mapped_file& file);

/// The names that numpy.savetxt puts in a comment; none unless there is one for each of several columns.
std::vector<std::string> names_in_comment(std::string_view comment, char separator, std::size_t columns);

} // namespace starling::cli
