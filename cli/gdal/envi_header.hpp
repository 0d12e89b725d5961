#pragma once

#include <starling/support/mapped_file.hpp>

#include <map>
#include <string>

namespace starling::cli {

/// The entries of an ENVI header, with their keys in lower case and without the braces around their values.
///
/// GDAL 3.6 takes an indented or oddly spaced key for a missing one, which it replaces by a default, and it knows no
/// comments, byte-order marks or long lines. So it is given `text()` in the place of the file.
struct envi_header {
    explicit envi_header(const support::mapped_file& file);

    [[nodiscard]] std::string text() const;

    std::map<std::string, std::string> entries;
};

} // namespace starling::cli
