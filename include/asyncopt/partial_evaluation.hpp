#pragma once

#include <asyncopt/fitness.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <utility>

namespace starling::asyncopt {

namespace detail {

template <std::copy_constructible Term>
struct partial_sum {
    Term term;
    std::int64_t terms;
    std::int64_t taken;

    /// One term is drawn from each of `taken` equal stretches, so every term has the same chance.
    template <class Genome>
        requires std::invocable<const Term&, const Genome&, std::int64_t>
    double operator()(const Genome& x, const context& job) const {
        random_stream random(job.seed);
        double sum = 0;
        for (std::int64_t i = 0; i < taken; ++i)
            sum += static_cast<double>(term(x, (i * terms + random.below(terms)) / taken));
        return sum * static_cast<double>(terms) / static_cast<double>(taken);
    }
};

} // namespace detail

/// A cheaper, noisy fitness for one that is a sum of `term(x, i)` over i from 0 to `terms` - 1. Each evaluation adds up
/// a random `share` of the terms, drawn from its seed, and scales that so that its mean is the whole sum.
template <std::copy_constructible Term>
detail::partial_sum<Term> partial_evaluation(Term term, std::int64_t terms, double share) {
    support::require_between("asyncopt::partial_evaluation", "terms", terms, 1, 1'000'000'000);
    support::require_setting(share > 0 && share <= 1, "asyncopt::partial_evaluation", "share", share,
                             " is out of range; use above 0, up to 1");
    return {std::move(term), terms, std::max<std::int64_t>(1, std::llround(share * static_cast<double>(terms)))};
}

} // namespace starling::asyncopt
