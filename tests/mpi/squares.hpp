#pragma once

#include <asyncopt/job.hpp>

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace support {

/// Squares the numbers below 200, and cannot do without any.
struct squares {
    struct job_type {
        int id = 0;
    };
    using result_type = int;

    int next = 0;
    std::multiset<int> told{};

    std::optional<job_type> try_ask(starling::asyncopt::worker_id /*worker*/) {
        return next < 200 ? std::optional(job_type{next++}) : std::nullopt;
    }
    void tell(int id, int result, starling::asyncopt::worker_id /*worker*/) {
        told.insert(result == id * id ? id : -1);
    }
    [[nodiscard]] bool done() const { return told.size() == 200; }
    [[nodiscard]] bool has_each_once() const {
        return done() && !told.contains(-1) && std::set(told.begin(), told.end()).size() == 200;
    }

    static std::string write_job(const job_type& job) { return std::to_string(job.id); }
    static job_type read_job(std::string_view text) { return {std::stoi(std::string(text))}; }
    static std::string write_result(int result) { return std::string(5000, ' ') + std::to_string(result); }
    static int read_result(std::string_view text) { return std::stoi(std::string(text)); }
};

} // namespace support
