#pragma once

#include <asyncopt/detail/search/failures/hangs.hpp>

#include <concepts>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Decides which evaluations that were stopped as hanging are tried again, so that a slow point is not lost, and the
/// time in retries stays in proportion to that in hangs.
///
/// The 1st, 16th, 256th, ... are retried with 4, 16, 64, ... times the limit. If one finishes, so are all the others.
/// A retry waits for some other evaluation to succeed.
template <std::copyable Proposal>
class hang_retries {
public:
    [[nodiscard]] std::int64_t waiting() const { return std::ssize(waiting_); }

    /// True if the point will be retried, so that this result says nothing.
    bool postpone(const Proposal& point, hang kind) {
        if (kind == hang::cut_short) {
            waiting_.push_back(point);
            return true;
        }
        if (kind == hang::none || point.patience > 0 || ++hangs_ < std::int64_t{1} << (4 * patience_)) return false;
        waiting_.push_back(point);
        waiting_.back().patience = ++patience_;
        return true;
    }

    /// The hang has counted as the point's failure.
    void note_failure(const Proposal& point) {
        if (point.patience > 0 || failed_.size() == 64) return;
        failed_.push_back(point);
        failed_.back().detach();
    }

    /// A retry has finished, so the others may only be slow too.
    void note_slow(int patience) {
        for (Proposal& point : std::exchange(failed_, {})) {
            point.patience = patience;
            waiting_.push_back(std::move(point));
        }
        hangs_ = patience_ = 0;
    }

    std::vector<Proposal> take() { return std::exchange(waiting_, {}); }

    void detach() {
        for (Proposal& point : waiting_) point.detach();
    }

private:
    std::vector<Proposal> waiting_;
    std::vector<Proposal> failed_;
    std::int64_t hangs_ = 0;
    int patience_ = 0;
};

} // namespace starling::asyncopt::detail
