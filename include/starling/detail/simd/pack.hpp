#pragma once

#include <starling/detail/simd/registers.hpp>
#include <starling/detail/simd/shuffles.hpp>

#if defined(STARLING_SIMD_AVX512)
#include <starling/detail/simd/avx512.hpp>
#elif defined(STARLING_SIMD_AVX2)
#include <starling/detail/simd/avx2.hpp>
#elif defined(STARLING_SIMD_NEON)
#include <starling/detail/simd/neon.hpp>
#elif defined(STARLING_SIMD_SSE2)
#include <starling/detail/simd/sse2.hpp>
#else
#include <starling/detail/simd/lane_by_lane.hpp>
#endif

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

namespace starling::detail::simd {

#ifdef STARLING_SIMD_PORTABLE
using namespace lane_by_lane;
#endif

STARLING_INLINE i32 lesser(i32 a, i32 b) {
    return a < b ? a : b;
}

STARLING_INLINE i32 greater(i32 a, i32 b) {
    return a > b ? a : b;
}

/// One bit for each lane of a pack, the first lane in the lowest.
using mask = unsigned;

/// The usual width of a pack, with every instruction set.
inline constexpr std::size_t lanes = 16;
inline constexpr mask all_lanes = 0xffff;

/// The first `count` lanes, or all.
STARLING_INLINE mask first_lanes(std::size_t count) {
    return (1U << (count < lanes ? count : lanes)) - 1;
}

STARLING_INLINE unsigned lanes_in(mask bits) {
    if constexpr (target.register_bytes > 16) return count(bits);
    return count(bits & 15U) + count(bits >> 4U & 15U) + count(bits >> 8U & 15U) + count(bits >> 12U);
}

template <class T>
concept element = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <element T>
using unsigned_like = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// `Lanes` numbers in as many registers as they need. The compiler may fuse a product with a sum, and so round once
/// less, unless the pack is `Strict`: then its arithmetic gives the same bits with every instruction set.
template <element T, std::size_t Lanes = lanes, bool Strict = false>
struct pack { // NOLINT(cppcoreguidelines-special-member-functions): moving copies
    using part = typename register_of<T>::type;
    using bits = typename register_of<unsigned_like<T>>::type;
    static constexpr std::size_t width = sizeof(part) / sizeof(T);
    static constexpr std::size_t parts = Lanes / width;

    part at[parts]; // NOLINT(modernize-avoid-c-arrays): a template argument would lose the vector attribute

    pack() = default;
    pack(const pack&) = default;
    ~pack() = default;

    /// Register by register, since g++ copies a whole struct through the stack in halves.
    STARLING_INLINE pack& operator=(const pack& other) { // NOLINT(cert-oop54-cpp,bugprone-unhandled-self-assignment)
        STARLING_UNROLL
        for (std::size_t i = 0; i < parts; ++i) at[i] = other.at[i];
        return *this;
    }

    /// The same value in every lane.
    template <element From>
    STARLING_INLINE explicit pack(From value) { // NOLINT(cppcoreguidelines-pro-type-member-init)
        STARLING_UNROLL
        for (std::size_t i = 0; i < parts; ++i) at[i] = static_cast<T>(value) - part{};
    }

    /// Register i is `make(i)`.
    template <std::invocable<std::size_t> Make>
    STARLING_INLINE static pack of_parts(const Make& make) {
        return of_parts(make, std::make_index_sequence<parts>{});
    }

    /// Lane i is `make(i)`.
    template <std::invocable<std::size_t> Make>
    STARLING_INLINE static pack of_lanes(const Make& make) {
        return of_parts([&](std::size_t i) { return part_of(make, i * width, std::make_index_sequence<width>{}); });
    }

    /// 0, 1, 2 and so on.
    STARLING_INLINE static pack iota() {
        return of_lanes([](std::size_t i) { return i; });
    }

    STARLING_INLINE static pack load(const T* from) {
        return of_parts([&](std::size_t i) { return *reinterpret_cast<const unaligned*>(from + i * width); });
    }

    STARLING_INLINE void store(T* to) const {
        STARLING_UNROLL
        for (std::size_t i = 0; i < parts; ++i) *reinterpret_cast<unaligned*>(to + i * width) = at[i];
    }

    [[nodiscard]] STARLING_INLINE T operator[](std::size_t lane) const {
        T value;
        std::memcpy(&value, reinterpret_cast<const char*>(at) + lane * sizeof(T), sizeof(T));
        return value;
    }

    /// Stores the chosen lanes side by side. It may write as many values as the pack has.
    STARLING_INLINE void store_chosen(T* to, mask chosen) const {
        STARLING_UNROLL
        for (std::size_t i = 0; i < parts; ++i) {
            const mask own = chosen >> (i * width) & ((1U << width) - 1);
            *reinterpret_cast<unaligned*>(to) = part(compress(bits(at[i]), own));
            to += count(own);
        }
    }

    STARLING_INLINE friend pack operator+(const pack& a, const pack& b) {
        return of_parts([&](std::size_t i) { return a.at[i] + b.at[i]; });
    }

    STARLING_INLINE friend pack operator-(const pack& a, const pack& b) {
        return of_parts([&](std::size_t i) { return a.at[i] - b.at[i]; });
    }

    STARLING_INLINE friend pack operator*(const pack& a, const pack& b) {
        return of_parts([&](std::size_t i) {
            part product = a.at[i] * b.at[i];
            if constexpr (Strict) keep_rounded(product);
            return product;
        });
    }

    STARLING_INLINE friend pack operator/(const pack& a, const pack& b) {
        return of_parts([&](std::size_t i) { return a.at[i] / b.at[i]; });
    }

    STARLING_INLINE friend pack operator&(const pack& a, const pack& b) {
        return of_parts([&](std::size_t i) { return a.at[i] & b.at[i]; });
    }

    STARLING_INLINE friend pack operator|(const pack& a, const pack& b) {
        return of_parts([&](std::size_t i) { return a.at[i] | b.at[i]; });
    }

    STARLING_INLINE friend pack min(const pack& a, const pack& b) {
        return of_parts([&](std::size_t i) { return lesser(a.at[i], b.at[i]); });
    }

    STARLING_INLINE friend pack max(const pack& a, const pack& b) {
        return of_parts([&](std::size_t i) { return greater(a.at[i], b.at[i]); });
    }

    STARLING_INLINE friend pack abs(const pack& a) {
        return of_parts([&](std::size_t i) { return part(bits(a.at[i]) & (~unsigned_like<T>{} >> 1U)); });
    }

    STARLING_INLINE friend pack sqrt(const pack& a) {
        return of_parts([&](std::size_t i) { return simd::sqrt(a.at[i]); });
    }

    STARLING_INLINE friend mask operator<=(const pack& a, const pack& b) {
        mask holds = 0;
        STARLING_UNROLL
        for (std::size_t i = 0; i < parts; ++i) holds |= at_most(a.at[i], b.at[i]) << (i * width);
        return holds;
    }

    /// `a` in the chosen lanes and `b` in the others.
    STARLING_INLINE friend pack choose(mask chosen, const pack& a, const pack& b) {
        const auto bit = pack<unsigned_like<T>, Lanes>::of_lanes([](std::size_t i) { return 1U << i; });
        return of_parts([&](std::size_t i) { return (bit.at[i] & chosen) != 0 ? a.at[i] : b.at[i]; });
    }

    [[nodiscard]] STARLING_INLINE T lowest() const {
        return fold([](part a, part b) { return lesser(a, b); });
    }

    [[nodiscard]] STARLING_INLINE T highest() const {
        return fold([](part a, part b) { return greater(a, b); });
    }

private:
    /// A register in memory that is only aligned as T is.
    using unaligned [[gnu::vector_size(target.register_bytes), gnu::aligned(alignof(T))]] = T;

    template <class Make, std::size_t... I>
    STARLING_INLINE static pack of_parts(const Make& make, std::index_sequence<I...> /*parts*/) {
        pack made; // NOLINT(cppcoreguidelines-pro-type-member-init)
        ((made.at[I] = make(I)), ...);
        return made;
    }

    template <class Make, std::size_t... I>
    STARLING_INLINE static part part_of(const Make& make, std::size_t first, std::index_sequence<I...> /*lanes*/) {
        return part{static_cast<T>(make(first + I))...};
    }

    template <std::size_t Step, std::size_t... I>
    STARLING_INLINE static part swapped(part v, std::index_sequence<I...> /*lanes*/) {
        return __builtin_shufflevector(v, v, (I ^ Step) % width...);
    }

    template <class Combine>
    [[nodiscard]] STARLING_INLINE T fold(const Combine& combine) const {
        constexpr std::make_index_sequence<width> each;
        part v = at[0];
        STARLING_UNROLL
        for (std::size_t i = 1; i < parts; ++i) v = combine(v, at[i]);
        if constexpr (width > 8) v = combine(v, swapped<8>(v, each));
        if constexpr (width > 4) v = combine(v, swapped<4>(v, each));
        if constexpr (width > 2) v = combine(v, swapped<2>(v, each));
        return combine(v, swapped<1>(v, each))[0];
    }
};

/// The same bits as numbers of another type.
template <element To, element From, std::size_t Lanes>
    requires(sizeof(To) == sizeof(From))
STARLING_INLINE pack<To, Lanes> reinterpreted(const pack<From, Lanes>& values) {
    return pack<To, Lanes>::of_parts([&](std::size_t i) { return typename pack<To, Lanes>::part(values.at[i]); });
}

/// Each value as the nearest number of the other floating type, or of the same.
template <class To, std::floating_point From, std::size_t Lanes>
STARLING_INLINE To converted(const pack<From, Lanes>& values) {
    using from_all [[gnu::vector_size(Lanes * sizeof(From))]] = From;
    using to_all [[gnu::vector_size(sizeof(To))]] = std::conditional_t<sizeof(To) == Lanes * 4, float, double>;
    if constexpr (To::parts == pack<From, Lanes>::parts) {
        return To::of_parts([&](std::size_t i) { return values.at[i]; });
    } else {
        from_all all;
        std::memcpy(&all, values.at, sizeof all);
        const to_all made = __builtin_convertvector(all, to_all);
        To result; // NOLINT(cppcoreguidelines-pro-type-member-init)
        std::memcpy(result.at, &made, sizeof made);
        return result;
    }
}

/// `values` moved up a lane, after the last lane of `before`.
template <element T, std::size_t Lanes, bool Strict>
STARLING_INLINE pack<T, Lanes, Strict> shifted_after(const pack<T, Lanes, Strict>& before,
                                                     const pack<T, Lanes, Strict>& values) {
    using same = pack<T, Lanes, Strict>;
    const auto joined = []<std::size_t... I>(auto low, auto high, std::index_sequence<I...> /*lanes*/) {
        return __builtin_shufflevector(low, high, (I + same::width - 1)...);
    };
    return same::of_parts([&](std::size_t i) {
        return joined(i > 0 ? values.at[i - 1] : before.at[same::parts - 1], values.at[i],
                      std::make_index_sequence<same::width>{});
    });
}

/// Stores the numbers of the chosen lanes, counted from `first`, side by side. It may write a whole pack.
template <std::same_as<std::uint32_t> Number>
STARLING_INLINE void store_lane_numbers(Number* to, std::size_t first, mask chosen) {
    using numbers = pack<Number>;
    if constexpr (numbers::parts == 1) {
        (numbers::iota() + numbers(first)).store_chosen(to, chosen);
    } else {
        using part = pack<Number, numbers::width>;
        const part base(first);
        STARLING_UNROLL
        for (std::size_t i = 0; i < lanes; i += part::width) {
            const mask own = chosen >> i & ((1U << part::width) - 1);
            (part::load(chosen_lanes<part::width>[own].data()) + base + part(i)).store(to);
            to += count(own);
        }
    }
}

/// The chosen lane with the lowest value; the first of them in a tie. At least one lane is chosen.
template <std::floating_point T, bool Strict>
STARLING_INLINE unsigned lowest_lane(const pack<T, lanes, Strict>& values, mask chosen) {
    using same = pack<T, lanes, Strict>;
    const same lowest(choose(chosen, values, same(std::numeric_limits<T>::infinity())).lowest());
    return static_cast<unsigned>(std::countr_zero(chosen & ((values <= lowest) | std::bit_floor(chosen))));
}

/// `counts`, plus 1 in each lane in which a <= b.
template <std::floating_point T, std::size_t Lanes>
STARLING_INLINE pack<unsigned_like<T>, Lanes> counted_if_at_most(const pack<unsigned_like<T>, Lanes>& counts,
                                                                 const pack<T, Lanes>& a, const pack<T, Lanes>& b) {
    return counts.of_parts([&](std::size_t i) { return increment_if_at_most(counts.at[i], a.at[i], b.at[i]); });
}

/// For each lane of `pivots`, how many of `values` are at most that.
template <std::floating_point T>
STARLING_INLINE pack<unsigned_like<T>> count_at_most(const pack<T>& pivots, const T* values, std::size_t size) {
    pack<unsigned_like<T>> counts(0);
    for (std::size_t v = 0; v < size; ++v) counts = counted_if_at_most(counts, pack<T>(values[v]), pivots);
    return counts;
}

/// The lowest of `pivots` that at least `rank` of `values` do not exceed; infinity if there is none.
template <std::floating_point T>
STARLING_INLINE T lowest_pivot_above(const pack<T>& pivots, const T* values, std::size_t size, std::size_t rank) {
    const auto counts = count_at_most(pivots, values, size);
    const pack<T> none(std::numeric_limits<T>::infinity());
    const auto enough = static_cast<unsigned_like<T>>(rank);
    return pack<T>::of_parts([&](std::size_t i) { return counts.at[i] >= enough ? pivots.at[i] : none.at[i]; })
        .lowest();
}

/// Each value with its lowest `Bits` bits replaced by its lane's number, counted from `first`.
template <unsigned Bits, std::floating_point T>
STARLING_INLINE pack<T> numbered(const pack<T>& values, std::size_t first) {
    using whole = pack<unsigned_like<T>>;
    const whole numbers = whole::iota() + whole(first);
    return pack<T>::of_parts([&](std::size_t i) {
        return typename pack<T>::part(typename pack<T>::bits(values.at[i]) >> Bits << Bits | numbers.at[i]);
    });
}

} // namespace starling::detail::simd
