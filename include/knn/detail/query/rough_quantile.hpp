#pragma once

#include <knn/detail/query/point_store.hpp>

#include <algorithm>
#include <cstddef>

namespace starling::knn::detail {

/// A value that `fewest` to `most` of `size` numbers do not exceed, by bisection between their least and their
/// greatest. Ties or a skewed spread may defeat it, and then more do. A pack may be read past their end.
template <real Scalar>
Scalar rough_quantile(const Scalar* values, std::size_t size, Scalar low, Scalar high, std::size_t fewest,
                      std::size_t most) {
    const std::size_t whole = size / lanes * lanes;
    const auto last =
        choose(simd::first_lanes(size - whole), pack<Scalar>::load(values + whole), pack<Scalar>(infinity<Scalar>));
    std::size_t at_low = 0;
    std::size_t at_high = size;
    for (int step = 0; step < 12; ++step) {
        // Halfway between the midpoint and the linear interpolation, which alone can stall.
        const auto share = static_cast<Scalar>(static_cast<int>(fewest + most - 2 * at_low)) /
                           static_cast<Scalar>(static_cast<int>(2 * (at_high - at_low)));
        const Scalar weight = step < 2 ? share : Scalar(0.25) + share / 2;
        const Scalar middle = low * (1 - weight) + high * weight;
        std::size_t count = simd::lanes_in(last <= pack<Scalar>(middle));
        for (std::size_t i = 0; i < whole; i += lanes)
            count += simd::lanes_in(pack<Scalar>::load(values + i) <= pack<Scalar>(middle));
        if (count - fewest <= most - fewest) return middle;
        const bool few = count < fewest;
        low = few ? middle : low;
        high = few ? high : middle;
        at_low = few ? count : at_low;
        at_high = few ? at_high : count;
    }
    return high;
}

/// The same where their least and greatest are not known. Infinite if there are no more than `most`.
template <real Scalar>
Scalar rough_quantile(const Scalar* values, std::size_t size, std::size_t fewest, std::size_t most) {
    if (size <= most) return infinity<Scalar>;
    const std::size_t last = std::max(size, lanes) - lanes;
    auto low = choose(simd::first_lanes(size), pack<Scalar>::load(values + last), pack<Scalar>(values[0]));
    auto high = low;
    for (std::size_t i = 0; i < last; i += lanes) {
        low = min(low, pack<Scalar>::load(values + i));
        high = max(high, pack<Scalar>::load(values + i));
    }
    return rough_quantile(values, size, low.lowest(), high.highest(), fewest, most);
}

} // namespace starling::knn::detail
