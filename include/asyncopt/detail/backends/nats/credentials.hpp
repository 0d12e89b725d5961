#pragma once

#include <asyncopt/job.hpp>
#include <starling/error.hpp>
#include <starling/support/small_file.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace starling::asyncopt::detail::nats {

/// A file that only its owner may read: "starling KIND 1", lines of "key: value", and a certificate.
class secret_file {
public:
    secret_file(const std::filesystem::path& path, std::string_view kind) : name_(path.string()) {
        using std::filesystem::perms;
        std::string text = support::read_file(path, std::size_t{64} << 20U);
        std::erase(text, '\r');
        const std::string title = support::concat("starling ", kind, " ");
        const std::size_t start = text.find(title);
        if (start == std::string::npos) fail("this is no Starling ", kind, " file");
        if ((std::filesystem::status(path).permissions() & (perms::group_all | perms::others_all)) != perms::none)
            fail("other users can read it; run chmod 600 on it");
        const std::size_t end = std::min(text.find("-----BEGIN"), text.size());
        const auto lines = support::words(std::string_view(text).substr(start, end - start), "\n");
        if (lines.empty() || support::words(lines.front()).back() != "1")
            fail("it has a later format than 1; upgrade Starling");
        for (const std::string_view line : lines) {
            const auto parts = support::words(line, " \t");
            if (parts.size() > 1 && parts[0].ends_with(':'))
                fields_.emplace(parts[0].substr(0, parts[0].size() - 1),
                                std::string(parts[1].begin(), parts.back().end()));
        }
        certificate_ = text.substr(end);
    }

    [[nodiscard]] const std::string& operator[](const std::string& key) const {
        const auto found = fields_.find(key);
        if (found == fields_.end()) fail("its line '", key, ":' is missing");
        return found->second;
    }

    [[nodiscard]] const std::multimap<std::string, std::string>& fields() const { return fields_; }

    [[nodiscard]] const std::string& certificate() const {
        if (certificate_.find("-----END") == std::string::npos) fail("its certificate is missing or cut short");
        return certificate_;
    }

    template <support::text_part... Parts>
    [[noreturn]] void fail(const Parts&... why) const {
        throw file_error(support::concat(name_, ": ", why...));
    }

private:
    std::string name_;
    std::multimap<std::string, std::string> fields_;
    std::string certificate_;
};

/// What lets a worker, or the coordinator, into a pool.
struct credentials {
    static constexpr worker_id coordinator = 0;

    std::string address; ///< HOST:PORT
    worker_id worker = coordinator;
    std::string password;
    std::string key; ///< signs its reports
    std::string certificate;

    [[nodiscard]] std::string user() const { return support::concat("member", worker); }
    [[nodiscard]] std::string inbox() const { return support::concat("_inbox", worker); }

    void save(const std::filesystem::path& path) const {
        support::write_file(path,
                            support::concat("starling credentials 1\nbroker: ", address, "\nworker: ", worker,
                                            "\npassword: ", password, "\nkey: ", key, "\n", certificate),
                            true);
    }

    static credentials open(const std::filesystem::path& path) {
        const secret_file file(path, "credentials");
        const auto worker = support::parse_number<worker_id>(file["worker"]);
        if (!worker) file.fail("its worker is not a number");
        if (file["key"].size() != 64) file.fail("its key is damaged: it must have 64 characters");
        return {file["broker"], *worker, file["password"], file["key"], file.certificate()};
    }
};

} // namespace starling::asyncopt::detail::nats
