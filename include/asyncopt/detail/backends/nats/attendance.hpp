#pragma once

#include <asyncopt/detail/backends/nats/folder.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/pool_status.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail::nats {

using clock = std::chrono::steady_clock;

/// Who is enrolled, and who of them is there.
class attendance {
public:
    struct entry {
        pool_member shown;
        std::string key;
        std::uint64_t roll_call = 0; ///< the last that it has answered
        clock::time_point heard{};
    };

    explicit attendance(std::filesystem::path path) : path_(std::move(path)) { read_register(); }

    /// Null for a number that has not been given out.
    entry* find(worker_id id) {
        if (!entries_.contains(id)) read_register();
        const auto found = entries_.find(id);
        return found != entries_.end() ? &found->second : nullptr;
    }

    void set_slots(entry& one, int slots) {
        present_ += (slots > 0 ? 1 : 0) - (one.shown.slots > 0 ? 1 : 0);
        slots_ += slots - std::exchange(one.shown.slots, slots);
    }

    /// Takes in changes to the register, and counts out whoever has not been heard since `deadline`.
    void review(clock::time_point deadline) {
        read_register();
        for (auto& [id, one] : entries_) {
            if (one.heard < deadline || one.shown.revoked || one.shown.shut_out) set_slots(one, 0);
        }
    }

    [[nodiscard]] std::int64_t slots() const { return slots_; }
    [[nodiscard]] std::int64_t present() const { return present_; }

    /// Whether a worker is there that is none of these.
    [[nodiscard]] bool any_but(const std::vector<worker_id>& workers) const {
        const auto there = [&](worker_id id) { return entries_.contains(id) && entries_.at(id).shown.slots > 0; };
        return std::ranges::count_if(workers, there) < present_;
    }

    [[nodiscard]] std::vector<pool_member> members() const {
        std::vector<pool_member> all;
        all.reserve(entries_.size());
        for (const auto& [id, one] : entries_) all.push_back(one.shown);
        return all;
    }

private:
    void read_register() {
        const std::filesystem::path file = path_ / "members";
        std::error_code absent;
        const std::pair stamp(std::filesystem::last_write_time(file, absent), std::filesystem::file_size(file, absent));
        if (std::exchange(stamp_, stamp) == stamp) return;
        const folder pool(path_);
        for (const auto& [id, one] : pool.members()) {
            entry& own = entries_[id];
            if (own.key.empty()) own = {{.id = id, .name = one.name}, pool.credentials_of(id).key};
            own.shown.revoked = one.revoked;
        }
    }

    std::filesystem::path path_;
    std::pair<std::filesystem::file_time_type, std::uintmax_t> stamp_;
    std::map<worker_id, entry> entries_;
    std::int64_t slots_ = 0;
    std::int64_t present_ = 0;
};

} // namespace starling::asyncopt::detail::nats
