#pragma once

#include <starling/support/mapped_file.hpp>

#include <string>

namespace starling::cli {

/// The bytes of an input that the user has named. A regular file is mapped. A pipe, or `-` for standard input, is read
/// into memory, and can be opened only once. What is compressed is unpacked, and then has a name such as
/// "scan.xyz.gz:scan.xyz", which ends in the inner extension.
support::mapped_file open_input(const std::string& name);

} // namespace starling::cli
