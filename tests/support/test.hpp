#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <starling/error.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>

namespace support {

inline bool has(const std::string& text, const std::string& part) {
    UNSCOPED_INFO("looking for '" << part << "' in: " << text);
    return text.find(part) != std::string::npos;
}

/// The message of the error that `action` throws.
template <class Error = starling::argument_error, class Action>
std::string error_of(const Action& action) {
    try {
        action();
    } catch (const Error& thrown) {
        return thrown.what();
    }
    return "(nothing was thrown)";
}

template <class T>
T present(const std::optional<T>& value) {
    if (!value) throw std::logic_error("an optional is empty");
    return *value;
}

inline std::filesystem::path data_folder() {
    const char* const folder = std::getenv("STARLING_DATA_DIR"); // NOLINT(concurrency-mt-unsafe)
    if (folder == nullptr) throw std::runtime_error("STARLING_DATA_DIR is not set");
    return folder;
}

class scratch_folder {
public:
    scratch_folder() {
        std::string name = std::filesystem::temp_directory_path() / "starling-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
        path = name;
    }
    scratch_folder(const scratch_folder&) = delete;
    scratch_folder(scratch_folder&&) = delete;
    scratch_folder& operator=(const scratch_folder&) = delete;
    scratch_folder& operator=(scratch_folder&&) = delete;
    ~scratch_folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    [[nodiscard]] std::filesystem::path file(const std::string& name, const std::string& text) const {
        std::ofstream(path / name) << text;
        return path / name;
    }

    [[nodiscard]] std::string read(const std::string& name) const {
        std::ifstream in(path / name);
        return {std::istreambuf_iterator<char>(in), {}};
    }

    std::filesystem::path path;
};

} // namespace support

using support::error_of;
using support::has;
using support::present;
