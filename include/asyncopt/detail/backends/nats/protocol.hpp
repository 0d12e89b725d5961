#pragma once

#include <asyncopt/detail/backends/nats/crypto.hpp>
#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/job.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::asyncopt::detail::nats {

using support::concat;
using support::require;

// docs/formats.md defines these messages. Each reader throws argument_error for other text.

inline constexpr int protocol_version = 2; ///< its results may have more parts than those of 1, which is read too
inline constexpr std::size_t longest_job = std::size_t{8} << 20U;
inline constexpr std::size_t longest_report = 250'000;
inline constexpr int max_slots = 4096;

/// A job that this many workers have left with may be what ends them. The next one reports it as `given_up`.
inline constexpr std::uint64_t max_deliveries = 3;
inline constexpr std::string_view given_up = "lost";

inline constexpr const char* job_stream = "JOBS";
inline constexpr const char* job_consumer = "workers";
inline constexpr std::string_view pull_prefix = "$JS.API.CONSUMER.MSG.NEXT.";
inline constexpr std::string_view job_subjects = "starling.job.";
inline constexpr const char* report_stream = "REPORTS";
inline constexpr std::string_view report_subjects = "starling.report.";
inline constexpr const char* heartbeat_subject = "starling.news";

inline bool is_known(int version) {
    return version >= 1 && version <= protocol_version;
}

inline std::string digest(std::string_view text) {
    return signature("starling", text).substr(0, 32);
}

inline std::string write_workers(const std::vector<worker_id>& workers) {
    std::string list = "-";
    for (const worker_id worker : workers) list += concat(",", worker);
    return list;
}

inline std::vector<worker_id> take_workers(std::string_view& text) {
    require(text.starts_with('-'), "no list of workers");
    std::vector<worker_id> workers;
    for (const auto number : support::words(take_word(text).substr(1), ","))
        workers.push_back(read_number_cell<worker_id>(number));
    return workers;
}

/// What the coordinator and its workers must agree on.
struct problem {
    std::string digest;
    std::string excerpt; ///< for people

    static problem of(std::string_view name, std::string_view space) {
        return {nats::digest(concat(name.size(), " ", name, space)),
                concat("'", name.substr(0, 200), "' on ", space.substr(0, 400), space.size() > 400 ? "..." : "")};
    }
};

/// What the coordinator publishes to all workers about twice a second. Each answers with a "here" report.
struct heartbeat {
    int version = protocol_version;
    bool finished = false;
    std::string coordinator_id{}; ///< random, for each coordinator
    std::uint64_t number = 0;     ///< counts its heartbeats
    double lease = 0;             ///< seconds
    std::vector<worker_id> shut_out{};
    nats::problem problem{};

    [[nodiscard]] std::string write() const {
        return concat("starling ", version, finished ? " finished " : " running ", coordinator_id, " ", number, " ",
                      lease, " ", write_workers(shut_out), " ", problem.digest, " ", problem.excerpt);
    }

    /// Of another version, only that is read.
    static heartbeat read(std::string_view text) {
        require(take_word(text) == "starling", "no news");
        heartbeat got{take_number<int>(text)};
        if (!is_known(got.version)) return got;
        got.finished = take_word(text) == "finished";
        got.coordinator_id = take_word(text);
        got.number = take_number<std::uint64_t>(text);
        got.lease = take_number<double>(text);
        got.shut_out = take_workers(text);
        got.problem.digest = take_word(text);
        got.problem.excerpt = support::printable(std::string(text));
        return got;
    }
};

/// A job as it lies in the queue, with the workers that may not take it.
struct job_message {
    std::string_view problem;
    std::vector<worker_id> barred;
    std::string_view job;

    /// It names the job in subjects and reports, and binds a result to the problem and the point.
    [[nodiscard]] std::string tag() const { return digest(concat(problem, " ", job)); }

    [[nodiscard]] std::string write() const {
        return concat("starling ", protocol_version, " ", problem, " ", write_workers(barred), " ", job);
    }

    static job_message read(std::string_view text) {
        require(take_word(text) == "starling" && is_known(take_number<int>(text)), "no job");
        const std::string_view problem = take_word(text);
        return {problem, take_workers(text), text};
    }
};

/// `body` is "result TAG RESULT" or "here COORDINATOR NUMBER SLOTS".
inline std::string write_report(std::string_view key, std::string_view body) {
    return concat("starling ", protocol_version, " ", signature(key, body), " ", body);
}

/// The body; empty if its signature is not this key's.
inline std::optional<std::string_view> read_report(std::string_view key, std::string_view text) {
    require(take_word(text) == "starling" && is_known(take_number<int>(text)), "no report");
    const std::string_view claimed = take_word(text);
    return same_secret(claimed, signature(key, text)) ? std::optional(text) : std::nullopt;
}

} // namespace starling::asyncopt::detail::nats
