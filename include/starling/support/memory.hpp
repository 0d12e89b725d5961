#pragma once

#include <starling/detail/os/cgroup.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace starling::support {

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// The machine's memory in bytes, or the lower limit that `ulimit` or a container has set.
inline double memory_limit() {
    double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    for (const auto kind : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit cap{}; getrlimit(kind, &cap) == 0) memory = std::min(memory, static_cast<double>(cap.rlim_cur));
    }
    return std::min(memory, detail::own_cgroup_limits().bytes);
}

/// Refuses what cannot fit in memory, which the system might otherwise promise and later kill us for.
template <text_part... Parts>
void require_memory(double bytes, const Parts&... what) {
    if (bytes < 1e8 || bytes <= memory_limit()) return;
    const auto gigabytes = [](double size) { return to_text(size / 1e9, std::chars_format::fixed, 1); };
    refuse(what..., " would take ", gigabytes(bytes), " GB, but this process may have ", gigabytes(memory_limit()),
           " GB; work in smaller batches");
}

/// Asks for huge pages under a large array that has not been touched yet. They save most of its page faults.
template <class T>
void prefer_huge_pages([[maybe_unused]] T* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
    void* first = data;
    std::size_t bytes = size * sizeof(T);
    if (std::align(huge_page, huge_page, first, bytes) != nullptr)
        madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

/// Starts loading `size` elements into the cache.
template <bool ForWriting = false, class T>
[[gnu::always_inline]] inline void prefetch(const T* data, std::size_t size) {
    const char* const bytes = reinterpret_cast<const char*>(data);
    for (std::size_t at = 0; at < size * sizeof(T); at += cache_line) __builtin_prefetch(bytes + at, int{ForWriting});
    if (size > 1) __builtin_prefetch(data + size - 1, int{ForWriting});
}

/// An array on cache-line boundaries whose copies share their elements. These start without a value.
template <class T>
    requires std::is_trivially_copyable_v<T>
class shared_array {
public:
    shared_array() = default;

    explicit shared_array(std::size_t size) {
        constexpr std::align_val_t alignment{cache_line};
        void* const memory = ::operator new(size * sizeof(T), alignment);
        owner_.reset(memory, [](void* p) { ::operator delete(p, alignment); });
        elements_ = {static_cast<T*>(memory), size};
        prefer_huge_pages(data(), size);
    }

    /// Elements that `owner` keeps alive.
    shared_array(std::span<T> elements, std::shared_ptr<const void> owner)
        : elements_(elements), owner_(std::move(owner)) {}

    [[nodiscard]] T* data() const { return elements_.data(); }
    [[nodiscard]] std::size_t size() const { return elements_.size(); }
    [[nodiscard]] std::span<T> span() const { return elements_; }
    T& operator[](std::size_t i) const { return elements_[i]; }

    [[nodiscard]] shared_array<const T> frozen() const { return {elements_, owner_}; }

private:
    std::span<T> elements_;
    std::shared_ptr<const void> owner_;
};

/// Working memory that lies inside its owner up to `Local` elements. Growing keeps only the elements that it is told
/// to.
template <class T, std::size_t Local>
    requires std::is_trivially_copyable_v<T>
class scratch { // NOLINT(cppcoreguidelines-pro-type-member-init): clearing it would cost more than a query
public:
    scratch() {} // NOLINT(modernize-use-equals-default,cppcoreguidelines-pro-type-member-init)
    scratch(const scratch&) = delete;
    scratch(scratch&&) = delete;
    scratch& operator=(const scratch&) = delete;
    scratch& operator=(scratch&&) = delete;
    ~scratch() = default;

    void reserve(std::size_t size, std::size_t kept = 0) {
        if (size > capacity_) [[unlikely]]
            grow(size + size / 2, kept);
    }

    [[nodiscard]] T* data() const { return data_; }
    T& operator[](std::size_t i) const { return data_[i]; }

private:
    [[gnu::noinline]] void grow(std::size_t capacity, std::size_t kept) {
        const shared_array<T> larger(capacity);
        std::copy_n(data_, kept, larger.data());
        large_ = larger;
        data_ = large_.data();
        capacity_ = capacity;
    }

    T* data_ = local_;
    std::size_t capacity_ = Local;
    shared_array<T> large_;
    alignas(cache_line) T local_[Local]; // NOLINT(modernize-avoid-c-arrays)
};

} // namespace starling::support
