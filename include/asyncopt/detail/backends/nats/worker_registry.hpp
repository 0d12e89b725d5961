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

/// The enrolled workers, and a heartbeat failure detector for them: a worker is present while it has answered within
/// one lease.
class worker_registry {
public:
    struct entry {
        pool_member status;
        std::string key;
        std::uint64_t answered_heartbeat = 0; ///< the number of the last
        clock::time_point last_seen{};
    };

    explicit worker_registry(std::filesystem::path path) : path_(std::move(path)) { read_members(); }

    /// Null for a number that has not been given out.
    entry* find(worker_id id) {
        if (!entries_.contains(id)) read_members();
        const auto found = entries_.find(id);
        return found != entries_.end() ? &found->second : nullptr;
    }

    void set_slots(entry& one, int slots) {
        present_ += (slots > 0 ? 1 : 0) - (one.status.slots > 0 ? 1 : 0);
        slots_ += slots - std::exchange(one.status.slots, slots);
    }

    /// Takes in changes to the members' file, and marks as absent whoever has not been seen since `deadline`.
    void refresh(clock::time_point deadline) {
        read_members();
        for (auto& [id, one] : entries_) {
            if (one.last_seen < deadline || one.status.revoked || one.status.shut_out) set_slots(one, 0);
        }
    }

    [[nodiscard]] std::int64_t slots() const { return slots_; }
    [[nodiscard]] std::int64_t present() const { return present_; }

    /// Whether a worker is present that is none of these.
    [[nodiscard]] bool any_present_except(const std::vector<worker_id>& workers) const {
        const auto there = [&](worker_id id) { return entries_.contains(id) && entries_.at(id).status.slots > 0; };
        return std::ranges::count_if(workers, there) < present_;
    }

    [[nodiscard]] std::vector<pool_member> members() const {
        std::vector<pool_member> all;
        all.reserve(entries_.size());
        for (const auto& [id, one] : entries_) all.push_back(one.status);
        return all;
    }

private:
    void read_members() {
        const std::filesystem::path file = path_ / "members";
        std::error_code absent;
        const std::pair stamp(std::filesystem::last_write_time(file, absent), std::filesystem::file_size(file, absent));
        if (std::exchange(stamp_, stamp) == stamp) return;
        const folder pool(path_);
        for (const auto& [id, one] : pool.members()) {
            entry& own = entries_[id];
            if (own.key.empty()) {
                const pool_member member{.id = id, .name = one.name};
                own = {member, pool.credentials_of(id).key};
            }
            own.status.revoked = one.revoked;
        }
    }

    std::filesystem::path path_;
    std::pair<std::filesystem::file_time_type, std::uintmax_t> stamp_;
    std::map<worker_id, entry> entries_;
    std::int64_t slots_ = 0;
    std::int64_t present_ = 0;
};

} // namespace starling::asyncopt::detail::nats
