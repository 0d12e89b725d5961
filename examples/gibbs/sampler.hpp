#pragma once

#include "fasta.hpp"

#include <starling/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gibbs {

/// Where the motif starts in each sequence, from 0. It is the whole state of a walk.
using sites = std::vector<std::size_t>;

/// How often each place of each sequence was the site.
using tallies = std::vector<std::vector<std::int64_t>>;

/// Gibbs sampling of a motif that occurs once in each sequence.
class sampler {
public:
    sampler(std::vector<sequence> sequences, std::size_t width) : sequences_(std::move(sequences)), width_(width) {
        if (width < 1) throw std::runtime_error("the motif's width must be at least 1");
        std::array<double, 4> seen{1, 1, 1, 1};
        for (const sequence& s : sequences_) {
            if (s.bases.size() < width)
                throw std::runtime_error(s.name + " is shorter than the motif's " + std::to_string(width) + " bases");
            for (const std::uint8_t base : s.bases) ++seen.at(base);
        }
        for (std::size_t b = 0; b < 4; ++b)
            log_background_[b] = std::log(seen[b] / (seen[0] + seen[1] + seen[2] + seen[3]));
        for (std::size_t n = 0; n <= sequences_.size(); ++n)
            log_count_.push_back(std::log(static_cast<double>(n) + prior));
    }

    [[nodiscard]] const std::vector<sequence>& sequences() const { return sequences_; }

    [[nodiscard]] sites random_sites(starling::random_stream& random) const {
        sites at;
        for (std::size_t i = 0; i < sequences_.size(); ++i)
            at.push_back(static_cast<std::size_t>(random.below(static_cast<std::int64_t>(places(i)))));
        return at;
    }

    [[nodiscard]] tallies no_tallies() const {
        tallies none;
        for (std::size_t i = 0; i < sequences_.size(); ++i) none.emplace_back(places(i));
        return none;
    }

    /// Draws each sequence's site in turn, given all the others, and then tries to shift them all.
    void step(sites& at, starling::random_stream& random) const {
        columns counts(width_);
        for (std::size_t i = 0; i < at.size(); ++i) count(counts, i, at[i], true);
        for (std::size_t i = 0; i < at.size(); ++i) {
            count(counts, i, at[i], false);
            at[i] = draw(counts, i, random);
            count(counts, i, at[i], true);
        }
        try_shift(at, random);
    }

private:
    using columns = std::vector<std::array<std::size_t, 4>>;
    static constexpr double prior = 0.28;

    [[nodiscard]] std::size_t places(std::size_t i) const { return sequences_[i].bases.size() - width_ + 1; }

    void count(columns& counts, std::size_t i, std::size_t place, bool add) const {
        for (std::size_t j = 0; j < width_; ++j) {
            std::size_t& n = counts[j][sequences_[i].bases[place + j]];
            n = add ? n + 1 : n - 1;
        }
    }

    /// The logarithm of the product of (n + prior) / background over a site's bases.
    [[nodiscard]] double log_weight(const columns& counts, std::size_t i, std::size_t place) const {
        double sum = 0;
        for (std::size_t j = 0; j < width_; ++j) {
            const std::uint8_t base = sequences_[i].bases[place + j];
            sum += log_count_[counts[j][base]] - log_background_[base];
        }
        return sum;
    }

    std::size_t draw(const columns& counts, std::size_t i, starling::random_stream& random) const {
        std::vector<double> weights(places(i));
        for (std::size_t p = 0; p < weights.size(); ++p) weights[p] = log_weight(counts, i, p);
        const double top = std::ranges::max(weights);
        double total = 0;
        for (double& weight : weights) weight = total += std::exp(weight - top);
        return static_cast<std::size_t>(std::ranges::lower_bound(weights, total * random.uniform()) - weights.begin());
    }

    /// Up to a constant: the weights of the sites as they are added one by one.
    [[nodiscard]] double log_posterior(const sites& at) const {
        columns counts(width_);
        double sum = 0;
        for (std::size_t i = 0; i < at.size(); ++i) {
            sum += log_weight(counts, i, at[i]);
            count(counts, i, at[i], true);
        }
        return sum;
    }

    /// A Metropolis move. One site at a time, a walk would never leave a motif that it has found a few bases off.
    void try_shift(sites& at, starling::random_stream& random) const {
        const auto by = static_cast<std::size_t>(1 + random.below(2));
        const bool back = random.chance(0.5);
        sites shifted = at;
        for (std::size_t i = 0; i < at.size(); ++i) {
            if (back ? at[i] < by : at[i] + by >= places(i)) return;
            shifted[i] = back ? at[i] - by : at[i] + by;
        }
        if (random.chance(std::exp(log_posterior(shifted) - log_posterior(at)))) at = std::move(shifted);
    }

    std::vector<sequence> sequences_;
    std::size_t width_;
    std::array<double, 4> log_background_{};
    std::vector<double> log_count_; ///< log(n + prior)
};

} // namespace gibbs
