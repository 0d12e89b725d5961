#pragma once

#include <asyncopt/detail/backends/nats/folder.hpp>

#include <filesystem>
#include <string>

namespace starling::asyncopt {

/// The folder of a pool, which holds its secret, its members and its broker's settings. The calls are those of
/// `starling broker`, `enroll` and `revoke`. They throw file_error or argument_error.
struct pool_folder {
    std::filesystem::path path;

    /// Makes the folder if it is new, and changes the addresses that are not empty. The broker listens on the first,
    /// and members connect to the second; each is HOST:PORT.
    void prepare(const std::string& listen = {}, const std::string& address = {}) const {
        detail::nats::folder::prepare(path, listen, address);
    }

    /// Throws unless it is a pool's folder, and sound.
    void check() const { static_cast<void>(detail::nats::folder(path)); }

    /// Admits a worker, and writes its credentials to a new file.
    void enroll(const std::string& worker, const std::filesystem::path& credentials) const {
        detail::nats::folder::enroll(path, worker, credentials);
    }

    void revoke(const std::string& worker) const { detail::nats::folder::revoke(path, worker); }
};

} // namespace starling::asyncopt
