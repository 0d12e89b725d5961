#pragma once

#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/support/require.hpp>

#include <boost/align/aligned_allocator.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::asyncopt::detail {

/// Refuses a population whose two generations would take more than 16 GB.
inline std::size_t checked_storage(int cells, std::int64_t words_each) {
    support::require(cells * words_each <= 1'000'000'000, "asyncopt::cellular: ", cells, " cells of ", 8 * words_each,
                     " bytes are over the limit of 8 GB; use fewer");
    return static_cast<std::size_t>(cells);
}

/// A genome for each cell. Threads may store into different cells at once.
template <class Domain>
class genome_array {
    using genome = typename Domain::genome_type;

public:
    genome_array(const Domain& domain, int cells) : held_(checked_storage(cells, words_in(domain))) {}

    void load(int cell, genome& x) const { x = held_[static_cast<std::size_t>(cell)].x; }
    void store(int cell, const genome& x) { held_[static_cast<std::size_t>(cell)].x = x; }

private:
    struct slot {
        genome x{}; ///< wrapped, or a vector of bool would pack it
    };

    static std::int64_t words_in([[maybe_unused]] const Domain& domain) {
        if constexpr (std::same_as<Domain, region>) return domain.dimension();
        return (sizeof(genome) + 7) / 8;
    }

    std::vector<slot> held_;
};

/// Bit strings lie end to end, so that a kernel can read them as one array of words.
template <>
class genome_array<bits> {
public:
    genome_array(const bits& space, int cells)
        : size_(space.size()), stride_(static_cast<std::size_t>((size_ + 63) / 64)),
          words_(checked_storage(cells, (size_ + 63) / 64) * stride_) {}

    void load(int cell, bit_string& x) const {
        if (x.size() != size_) x = bit_string(size_);
        const std::uint64_t* const own = &words_[static_cast<std::size_t>(cell) * stride_];
        for (int w = 0; w < x.words(); ++w) x.set_word(w, own[w]);
    }

    void store(int cell, const bit_string& x) {
        std::uint64_t* const own = &words_[static_cast<std::size_t>(cell) * stride_];
        for (int w = 0; w < x.words(); ++w) own[w] = x.word(w);
    }

    [[nodiscard]] const std::uint64_t* words() const { return words_.data(); }
    [[nodiscard]] std::uint64_t* words() { return words_.data(); }

private:
    int size_;
    std::size_t stride_;
    std::vector<std::uint64_t, boost::alignment::aligned_allocator<std::uint64_t, 64>> words_;
};

} // namespace starling::asyncopt::detail
