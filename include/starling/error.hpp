#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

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

    /// An error about one setting, whose message is `call`, a colon, `setting` and `complaint`.
    argument_error(std::string_view call, std::string_view setting, std::string_view complaint)
        : error(std::string(call).append(": ").append(setting).append(complaint)), setting_at_(call.size() + 2),
          setting_size_(setting.size()) {}

    /// The name of the field or argument at fault, such as `max_evaluations`. Empty if it is no single one.
    [[nodiscard]] std::string_view setting() const {
        return std::string_view(what()).substr(setting_at_, setting_size_);
    }

    /// What the message says after the setting's name, such as ` = 0 is out of range; use 1 or more`. A front end can
    /// put its own name for the setting before it.
    [[nodiscard]] std::string_view complaint() const {
        return std::string_view(what()).substr(setting_at_ + setting_size_);
    }

private:
    std::size_t setting_at_ = 0;
    std::size_t setting_size_ = 0;
};

/// A file that cannot be read or written, or does not hold what it should. The message names the file.
class file_error : public error {
public:
    using error::error;
};

/// A call of `knn` or `graphml` that its stop token has ended. It leaves no result, and changes no object.
class stopped_error : public error {
public:
    using error::error;
};

} // namespace starling
