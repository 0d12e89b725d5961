#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/job.hpp>

#include <algorithm>
#include <cstdint>
#include <unordered_map>

namespace starling::asyncopt::detail {

/// The record of each named worker, and who is shut out.
///
/// A wrong result costs a pardon, and without one the worker is out. Every 20 results earn a pardon, up to four times
/// the first number. Otherwise a long run would lose every worker whose hardware errs once in a while.
class worker_reputation {
public:
    explicit worker_reputation(int pardons) : first_balance_(pardons * results_per_pardon) {}

    void note_worker(worker_id worker) {
        if (worker != anonymous) entry_of(worker);
    }

    void count_result(worker_id worker) {
        if (worker == anonymous) return;
        entry& own = entry_of(worker);
        ++own.record.results;
        own.balance = std::min(own.balance + 1, 4 * first_balance_);
    }

    void confirm(worker_id worker) {
        entry& own = entry_of(worker);
        ++own.record.confirmed;
        own.probation = std::max(0, own.probation - 1);
    }

    void suspect(worker_id worker) { entry_of(worker).probation = 2; }

    /// True if that shuts the worker out.
    bool refute(worker_id worker) {
        entry& own = entry_of(worker);
        ++own.record.wrong;
        own.probation = 2;
        own.balance -= results_per_pardon;
        if (own.balance >= 0 || own.record.shut_out) return false;
        ++shut_out_;
        return own.record.shut_out = true;
    }

    [[nodiscard]] worker_record record(worker_id worker) const { return find(worker).record; }

    /// Whether it has been suspected or wrong, and not yet been right twice since.
    [[nodiscard]] bool on_probation(worker_id worker) const { return find(worker).probation > 0; }

    /// Those that are shut out, and are not among the workers from 0 to `pool` - 1.
    [[nodiscard]] std::int64_t shut_out_beyond(std::int64_t pool) const {
        return std::ranges::count_if(entries_, [&](const auto& known) {
            return known.second.record.shut_out && (known.first < 0 || known.first >= pool);
        });
    }

    [[nodiscard]] std::int64_t known() const { return std::ssize(entries_); }
    [[nodiscard]] std::int64_t shut_out() const { return shut_out_; }

private:
    static constexpr int results_per_pardon = 20;

    struct entry {
        worker_record record{};
        int balance = 0;
        int probation = 0;
    };

    entry& entry_of(worker_id worker) {
        return entries_.try_emplace(worker, entry{.balance = first_balance_}).first->second;
    }

    [[nodiscard]] entry find(worker_id worker) const {
        const auto found = entries_.find(worker);
        return found != entries_.end() ? found->second : entry{};
    }

    std::unordered_map<worker_id, entry> entries_;
    std::int64_t shut_out_ = 0;
    int first_balance_;
};

} // namespace starling::asyncopt::detail
