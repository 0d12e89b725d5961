#pragma once

#include <asyncopt/job.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

namespace starling::asyncopt::detail {

/// Who works for a search: a pool that is promised to keep asking, or else those that have reported in this sitting.
class worker_census {
public:
    /// 0 takes the promise back. A pool that shrinks has lost workers, and it is not known which.
    void promise(std::int64_t workers) {
        intact_ = promised_ == 0 || (intact_ && workers >= promised_);
        promised_ = workers;
    }

    void note_worker(worker_id worker) {
        if (promised_ == 0 && (worker != latest_ || met_.empty())) met_.insert(latest_ = worker);
    }

    void start_sitting() { *this = {}; }

    [[nodiscard]] std::int64_t promised() const { return promised_; }
    [[nodiscard]] std::int64_t size() const { return promised_ > 0 ? promised_ : std::ssize(met_); }

    /// Whether a job can be kept for this worker.
    [[nodiscard]] bool will_ask(worker_id worker) const { return intact_ && worker >= 0 && worker < promised_; }

    /// Whether it is there, as far as is known.
    [[nodiscard]] bool has(worker_id worker) const {
        return promised_ > 0 ? worker >= 0 && (worker < promised_ || !intact_) : met_.contains(worker);
    }

    [[nodiscard]] std::vector<worker_id> all_but(worker_id worker) const {
        std::vector<worker_id> others(met_.begin(), met_.end());
        std::erase_if(others, [&](worker_id other) { return other == worker || other == anonymous; });
        return others;
    }

private:
    std::int64_t promised_ = 0;
    bool intact_ = true;
    std::set<worker_id> met_;
    worker_id latest_ = anonymous;
};

} // namespace starling::asyncopt::detail
