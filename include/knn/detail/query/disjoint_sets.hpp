#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace starling::knn::detail {

/// Union-find with path halving, for many threads at once. A parent is always the lower number, so a set's root is its
/// lowest whatever the order of the calls.
class disjoint_sets {
public:
    explicit disjoint_sets(std::size_t size) : parents_(size) {
        for (std::uint32_t i = 0; i < size; ++i) parents_[i].store(i, std::memory_order_relaxed);
    }

    [[nodiscard]] std::uint32_t root(std::uint32_t member) {
        while (true) {
            const std::uint32_t parent = parents_[member].load(std::memory_order_relaxed);
            const std::uint32_t above = parents_[parent].load(std::memory_order_relaxed);
            if (above == parent) return parent;
            parents_[member].store(above, std::memory_order_relaxed);
            member = above;
        }
    }

    /// Returns a member of the joined set that was its root just now.
    std::uint32_t join(std::uint32_t a, std::uint32_t b) {
        while (true) {
            a = root(a);
            b = root(b);
            if (a == b) return a;
            if (a > b) std::swap(a, b);
            if (std::uint32_t was = b; parents_[b].compare_exchange_weak(was, a, std::memory_order_relaxed)) return a;
        }
    }

private:
    std::vector<std::atomic<std::uint32_t>> parents_;
};

} // namespace starling::knn::detail
