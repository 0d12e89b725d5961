#pragma once

#include <stdexcept>

namespace starling {

/// The base of every error that Starling raises itself.
class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A bound, a setting or another argument that cannot work. The message names the call and the value.
class argument_error : public error {
public:
    using error::error;
};

/// A file that cannot be read or written, or does not hold what it should. The message names the file.
class file_error : public error {
public:
    using error::error;
};

} // namespace starling
