#pragma once

#include <asyncopt/detail/backends/nats/credentials.hpp>
#include <asyncopt/detail/backends/nats/crypto.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <asyncopt/job.hpp>
#include <starling/error.hpp>
#include <starling/support/file_lock.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/small_file.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cctype>
#include <concepts>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace starling::asyncopt::detail::nats {

struct member {
    std::string name;
    bool revoked = false;
};

/// A pool's folder, as it was when it was opened: its secret, its members and the broker's settings.
class folder {
public:
    explicit folder(std::filesystem::path path) : path_(std::move(path)) {
        if (!std::filesystem::exists(members_path()))
            throw file_error(concat(path_.string(), ": this is no pool's folder; make one with 'starling broker'"));
        const secret_file file(members_path(), "pool");
        listen_ = file["listen"];
        address_ = file["address"];
        secret_ = file["secret"];
        certificate_ = file.certificate();
        for (const auto& [key, value] : file.fields()) {
            if (key != "worker" && key != "revoked") continue;
            std::string_view rest = value;
            const auto id = support::parse_number<worker_id>(take_word(rest));
            if (!id) file.fail("a worker's number is damaged");
            members_[*id] = {std::string(rest), key == "revoked"};
        }
    }

    /// Makes the folder if it is new, and changes the addresses that are not empty. The broker listens on the
    /// first, and members connect to the second.
    static folder prepare(const std::filesystem::path& path, const std::string& listen, const std::string& address) {
        namespace fs = std::filesystem;
        if (!listen.empty()) check_address("--listen", listen);
        if (!address.empty()) check_address("--address", address);
        const bool fresh = !fs::exists(path / "members");
        if (fresh && fs::exists(path) && !fs::is_empty(path) && !fs::exists(path / "members.lock"))
            throw file_error(concat(path.string(), ": it is no pool's folder, and not empty; name a new one"));
        fs::create_directories(path);
        fs::permissions(path, fs::perms::owner_all);
        const support::file_lock lock(path / "members.lock", support::file_lock::manner::wait);
        folder made = fresh ? folder(path, make_certificate()) : folder(path);
        if (!listen.empty() && made.address_ == made.listen_) made.address_ = listen;
        if (!listen.empty()) made.listen_ = listen;
        if (!address.empty()) made.address_ = address;
        require(!made.address_.starts_with("0.0.0.0:") && !made.address_.starts_with("[::]:"),
                "workers cannot connect to ", made.address_, "; give --address HOST:PORT as they see this machine");
        made.save();
        return made;
    }

    /// A worker's number is never used again.
    static void enroll(const std::filesystem::path& path, const std::string& name, const std::filesystem::path& out) {
        require(!name.empty() && name.size() <= 100 && name.find_first_of(" \t\r\n") == std::string::npos &&
                    support::printable(name) == name && !name.starts_with('-') &&
                    name.find("-----") == std::string::npos,
                "a worker's name must be one word of up to 100 characters, and not begin with a dash");
        change(path, [&](folder& pool) {
            require(pool.find(name) == nullptr, "'", name,
                    "' is enrolled already; revoke it first, or choose another name");
            if (std::filesystem::exists(out))
                throw file_error(concat(out.string(), ": it exists already; name another file"));
            const worker_id id = pool.members_.empty() ? 1 : pool.members_.rbegin()->first + 1;
            pool.members_[id] = {name};
            pool.credentials_of(id).save(out);
        });
    }

    static void revoke(const std::filesystem::path& path, const std::string& name) {
        change(path, [&](folder& pool) {
            member* const found = pool.find(name);
            require(found != nullptr, "no worker named '", name, "' is enrolled");
            found->revoked = true;
        });
    }

    [[nodiscard]] const std::map<worker_id, member>& members() const { return members_; }
    [[nodiscard]] std::filesystem::path members_path() const { return path_ / "members"; }

    [[nodiscard]] credentials credentials_of(worker_id id) const {
        return {address_, id, signature(secret_, concat("password ", id)), signature(secret_, concat("key ", id)),
                certificate_};
    }

private:
    folder(std::filesystem::path path, const std::pair<std::string, std::string>& keys)
        : path_(std::move(path)), listen_("127.0.0.1:4222"), address_(listen_), secret_(random_hex(32)),
          certificate_(keys.second) {
        support::write_file(path_ / "broker.pem", keys.first + keys.second, true);
    }

    static void check_address(std::string_view flag, std::string_view text) {
        const std::size_t colon = text.rfind(':');
        const int port = support::parse_number<int>(text.substr(colon + 1)).value_or(0);
        const auto plain = [](unsigned char c) {
            return std::isalnum(c) != 0 ||
                   std::string_view(".-_:[]").find(static_cast<char>(c)) != std::string_view::npos;
        };
        require(colon != std::string_view::npos && colon > 0 && port > 0 && port < 65'536 &&
                    std::ranges::all_of(text, plain),
                flag, ": '", text, "' is not HOST:PORT");
    }

    /// A running broker holds `broker.lock`, so only then is the number in `broker.pid` its own.
    template <std::invocable<folder&> Edit>
    static void change(const std::filesystem::path& path, const Edit& edit) {
        using support::file_lock;
        static_cast<void>(folder(path));
        const file_lock lock(path / "members.lock", file_lock::manner::wait);
        folder pool(path);
        edit(pool);
        pool.save();
        if (!lock.supported())
            return support::note("if the broker is running, restart it or send it SIGHUP to apply this change");
        if (file_lock(path / "broker.lock", file_lock::manner::try_once).held()) return;
        const int broker = support::parse_number<int>(support::read_file(path / "broker.pid", 100)).value_or(0);
        if (broker > 0) kill(broker, SIGHUP);
    }

    member* find(const std::string& name) {
        for (auto& [id, one] : members_) {
            if (one.name == name && !one.revoked) return &one;
        }
        return nullptr;
    }

    void save() const {
        std::string text =
            concat("starling pool 1\nlisten: ", listen_, "\naddress: ", address_, "\nsecret: ", secret_, "\n");
        std::string users = user_entry(credentials::coordinator);
        for (const auto& [id, one] : members_) {
            text += concat(one.revoked ? "revoked: " : "worker: ", id, " ", one.name, "\n");
            if (!one.revoked) users += user_entry(id);
        }
        support::write_file(members_path(), text + certificate_, true);
        support::write_file(path_ / "broker.conf",
                            concat("# Written anew with each change to the pool.\nlisten: \"", listen_,
                                   "\"\nmax_payload: ", longest_job,
                                   "\njetstream { store_dir: \".\" }\n"
                                   "tls { cert_file: \"broker.pem\", key_file: \"broker.pem\", timeout: 10 }\n"
                                   "authorization { timeout: 10, users: [\n",
                                   users, "] }\n"),
                            true);
    }

    /// A worker may take jobs and report under its own number, and no more. Above all, it cannot make consumers.
    /// From nats-server 2.14 an acknowledgement's subject may have a domain and an account before the queue. That form
    /// is allowed only at its full length, or it would also match the short form of another queue.
    [[nodiscard]] std::string user_entry(worker_id id) const {
        const credentials own = credentials_of(id);
        const std::string login = concat("  { user: \"", own.user(), "\", password: \"", own.password, "\"");
        if (id == credentials::coordinator) return login + " }\n";
        const std::string queue = concat(job_stream, ".", job_consumer);
        return concat(login, ", permissions: {\n    publish: [\"", report_subjects, id, "\", \"$JS.API.CONSUMER.INFO.",
                      queue, "\", \"", pull_prefix, queue, "\", \"$JS.ACK.", queue, ".>\", \"$JS.ACK.*.*.", queue,
                      ".*.*.*.*.>\"]\n    subscribe: [\"", heartbeat_subject, "\", \"", own.inbox(), ".>\"] } }\n");
    }

    std::filesystem::path path_;
    std::string listen_;
    std::string address_;
    std::string secret_;
    std::string certificate_;
    std::map<worker_id, member> members_;
};

} // namespace starling::asyncopt::detail::nats
