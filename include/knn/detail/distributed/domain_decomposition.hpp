#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/points.hpp>
#include <starling/detail/mpi/collectives.hpp>
#include <starling/detail/mpi/communicator.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

namespace starling::knn::detail {

/// Orthogonal recursive bisection: cuts space into a *domain* for each rank, with equal shares of the points.
///
/// Points are ordered along a cut's axis, and by their index in a tie, so even copies of one point are shared out. A
/// cut is found by drawing samples from all ranks, counting the points between them, and repeating that within the
/// interval that holds the wanted count. All cuts of a level are found at once.
template <real Scalar>
class domain_decomposition {
public:
    domain_decomposition() = default;

    /// Collective. `first` is the index of this rank's first point. Fills `owners` with each point's rank.
    domain_decomposition(const mpi::communicator& ranks, const point_view<Scalar>& points, std::int64_t first,
                         std::vector<int>& owners, const call_context& context)
        : cuts_(static_cast<std::size_t>(ranks.size())) {
        std::vector<sort_key> keys(points.size);
        for (std::int64_t index = first; sort_key & one : keys) one.index = index++;
        owners.resize(points.size);
        std::vector<domain> level{{.first_rank = 0, .last_rank = ranks.size(), .own = keys}};
        const auto coordinate = [&](const sort_key& one, std::size_t axis) {
            return points(static_cast<std::size_t>(one.index - first), axis);
        };
        while (true) {
            std::erase_if(level, [&](const domain& r) {
                if (r.last_rank - r.first_rank > 1) return false;
                for (const sort_key& one : r.own) owners[static_cast<std::size_t>(one.index - first)] = r.first_rank;
                return true;
            });
            if (level.empty()) return;
            ranks.together([&] { context.throw_if_stopped(); });
            choose_axes(ranks, level, points.dimension, coordinate);
            while (refine_cuts(ranks, level)) {}
            level = bisected(level);
        }
    }

    /// The rank in whose domain a query lies.
    [[nodiscard]] std::size_t owner(const point_view<Scalar>& queries, std::size_t i) const {
        std::size_t first = 0;
        for (std::size_t count = cuts_.size(); count > 1;) {
            const cut& c = cuts_[first + count / 2];
            const std::size_t above = queries(i, c.axis) >= c.value ? 1 : 0;
            first += above * (count / 2);
            count = count / 2 + above * (count % 2);
        }
        return first;
    }

private:
    static constexpr std::size_t samples = 31;

    struct sort_key {
        double value = 0;
        std::int64_t index = 0;

        friend bool operator<(const sort_key& a, const sort_key& b) {
            return std::tie(a.value, a.index) < std::tie(b.value, b.index);
        }
    };

    struct cut {
        std::size_t axis = 0;
        double value = 0;
    };

    struct domain {
        int first_rank = 0;
        int last_rank = 0;
        std::span<sort_key> own{};
        std::span<sort_key> undecided{};  ///< those of `own` whose side is not known; the ones before them go below
        std::int64_t undecided_total = 0; ///< their number on all ranks
        std::int64_t wanted = 0;          ///< how many of those should go below
        std::int64_t tolerance = 0;

        [[nodiscard]] int middle() const { return first_rank + (last_rank - first_rank) / 2; }
        [[nodiscard]] bool is_cut() const { return wanted <= tolerance; }
    };

    cut& cut_of(const domain& r) { return cuts_[static_cast<std::size_t>(r.middle())]; }

    /// Each domain is cut across its longest side.
    template <class Coordinate>
    void choose_axes(const mpi::communicator& ranks, std::vector<domain>& level, std::size_t dimension,
                     const Coordinate& coordinate) {
        std::vector<double> ends(2 * dimension * level.size(), -infinity<double>); // minus the lower, and the upper
        std::vector<std::int64_t> sizes;
        for (double* end = ends.data(); const domain& r : level) {
            for (const sort_key& one : r.own) {
                for (std::size_t axis = 0; axis < dimension; ++axis) {
                    end[2 * axis] = std::max<double>(end[2 * axis], -coordinate(one, axis));
                    end[2 * axis + 1] = std::max<double>(end[2 * axis + 1], coordinate(one, axis));
                }
            }
            end += 2 * dimension;
            sizes.push_back(std::ssize(r.own));
        }
        mpi::reduce(ranks, ends, MPI_MAX);
        mpi::reduce(ranks, sizes, MPI_SUM);
        for (std::size_t i = 0; i < level.size(); ++i) {
            domain& r = level[i];
            const auto side = [&](std::size_t axis) {
                return ends[2 * (i * dimension + axis)] + ends[2 * (i * dimension + axis) + 1];
            };
            cut& c = cut_of(r);
            for (std::size_t axis = 1; axis < dimension; ++axis) c.axis = side(axis) > side(c.axis) ? axis : c.axis;
            c.value = -ends[2 * (i * dimension + c.axis)];
            for (sort_key& one : r.own) one.value = coordinate(one, c.axis);
            r.undecided = r.own;
            r.undecided_total = sizes[i];
            r.wanted = sizes[i] * (r.middle() - r.first_rank) / (r.last_rank - r.first_rank);
            r.tolerance = r.wanted / 2000;
        }
    }

    /// For each domain, evenly spaced ones of the undecided points in the ranks' order, sorted.
    static std::vector<sort_key> draw_samples(const mpi::communicator& ranks, const std::vector<domain>& level) {
        std::vector<std::int64_t> before;
        before.reserve(level.size());
        for (const domain& r : level) before.push_back(std::ssize(r.undecided));
        before = mpi::sums_below(ranks, before);
        std::vector<double> values(samples * level.size());
        std::vector<std::int64_t> indices(values.size());
        for (std::size_t s = 0; s < values.size(); ++s) {
            const domain& r = level[s / samples];
            const std::int64_t place =
                r.undecided_total * static_cast<std::int64_t>(s % samples + 1) / std::int64_t{samples + 1} -
                before[s / samples];
            if (place < 0 || place >= std::ssize(r.undecided)) continue;
            values[s] = r.undecided[static_cast<std::size_t>(place)].value;
            indices[s] = r.undecided[static_cast<std::size_t>(place)].index;
        }
        mpi::reduce(ranks, values, MPI_SUM);
        mpi::reduce(ranks, indices, MPI_SUM);
        std::vector<sort_key> drawn(values.size());
        for (std::size_t s = 0; s < drawn.size(); ++s) drawn[s] = {values[s], indices[s]};
        for (auto next = drawn.begin(); next != drawn.end(); next += samples) std::sort(next, next + samples);
        return drawn;
    }

    /// One round of sampling and counting. False if no domain needed it.
    bool refine_cuts(const mpi::communicator& ranks, std::vector<domain>& level) {
        if (std::ranges::all_of(level, &domain::is_cut)) return false;
        const std::vector<sort_key> drawn = draw_samples(ranks, level);
        const auto bin_of = [&](std::size_t i, const sort_key& one) { // the number of samples at or below it
            std::size_t bin = 0;
            for (std::size_t step = (samples + 1) / 2; step > 0; step /= 2)
                bin += one < drawn[i * samples + bin + step - 1] ? 0 : step;
            return bin;
        };
        std::vector<std::int64_t> counts((samples + 1) * level.size());
        for (std::size_t i = 0; i < level.size(); ++i) {
            if (level[i].is_cut()) continue;
            for (const sort_key& one : level[i].undecided) ++counts[i * (samples + 1) + bin_of(i, one)];
        }
        mpi::reduce(ranks, counts, MPI_SUM);
        for (std::size_t i = 0; i < level.size(); ++i) {
            domain& r = level[i];
            if (r.is_cut()) continue;
            std::size_t bin = 0;
            for (; counts[i * (samples + 1) + bin] <= r.wanted; ++bin) r.wanted -= counts[i * (samples + 1) + bin];
            r.undecided_total = counts[i * (samples + 1) + bin];
            const auto below = [&](std::size_t sample) {
                return [bound = drawn[i * samples + sample]](const sort_key& one) { return one < bound; };
            };
            if (bin < samples)
                r.undecided = {r.undecided.begin(), std::partition(r.undecided.begin(), r.undecided.end(), below(bin))};
            if (bin == 0) continue;
            r.undecided = {std::partition(r.undecided.begin(), r.undecided.end(), below(bin - 1)), r.undecided.end()};
            cut_of(r).value = drawn[i * samples + bin - 1].value;
        }
        return true;
    }

    static std::vector<domain> bisected(const std::vector<domain>& level) {
        std::vector<domain> next;
        for (const domain& r : level) {
            const auto below = static_cast<std::size_t>(r.undecided.data() - r.own.data());
            next.push_back({r.first_rank, r.middle(), r.own.first(below)});
            next.push_back({r.middle(), r.last_rank, r.own.subspan(below)});
        }
        return next;
    }

    std::vector<cut> cuts_; ///< by the first rank above
};

} // namespace starling::knn::detail
