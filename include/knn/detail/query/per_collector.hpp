#pragma once

#include <starling/support/memory.hpp>

#include <concepts>
#include <forward_list>
#include <mutex>

namespace starling::knn::detail {

/// What each collector of a batch keeps for the result, so that it outlives the collector.
template <std::default_initializable State>
class per_collector {
public:
    /// `own` is the collector's, and null at first.
    State& of(State*& own) {
        if (own == nullptr) [[unlikely]] {
            const std::scoped_lock lock(mutex_);
            own = &all_.emplace_front().state;
        }
        return *own;
    }

    /// Once the batch has ended.
    template <std::invocable<const State&> Visit>
    void for_each(const Visit& visit) const {
        for (const padded& one : all_) visit(one.state);
    }

private:
    struct alignas(support::cache_line) padded {
        State state;
    };

    std::mutex mutex_;
    std::forward_list<padded> all_;
};

} // namespace starling::knn::detail
