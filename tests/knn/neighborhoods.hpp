#pragma once

// The queries by radius, held to a table of all distances.

#include <tests/knn/oracle.hpp>

#include <numeric>

namespace oracle {

inline void require_same(const std::string& what, Index found, Index expected) {
    if (found != expected) throw std::logic_error(concat(what, ": ", found, " instead of ", expected));
}

/// For each query, all the points in order, under their `ids`. A row with a NaN has none and is in none.
struct neighborhoods {
    std::vector<ranking> of;

    template <class Metric>
    neighborhoods(const Metric& metric, const table& points, const std::vector<Index>& ids, const table& queries,
                  bool own)
        : of(static_cast<std::size_t>(queries.rows())) {
        for (Index i = 0; i < queries.rows(); ++i) {
            ranking& all = of[static_cast<std::size_t>(i)];
            for (Index j = 0; j < points.rows() && !queries.row(i).hasNaN(); ++j) {
                if ((own && i == j) || points.row(j).hasNaN()) continue;
                all.emplace_back(distance(metric, &points(j, 0), &queries(i, 0), points.cols()),
                                 ids[static_cast<std::size_t>(j)]);
            }
            std::ranges::sort(all);
        }
    }

    template <class Scalar>
    [[nodiscard]] Index within(Index i, double radius) const {
        return std::ranges::count_if(of[static_cast<std::size_t>(i)], [&](auto n) {
            return static_cast<Scalar>(n.first) <= static_cast<Scalar>(radius);
        });
    }

    /// The distance of a near neighbour, so that points lie on the rim.
    [[nodiscard]] double some_radius(starling::random_stream& random) const {
        const ranking& all = of[random() % of.size()];
        if (all.empty() || random() % 16 == 0) return random() % 2 == 0 ? 0 : std::numeric_limits<double>::infinity();
        return all[random() % (random() % 4 == 0 ? all.size() : std::min<std::size_t>(all.size(), 6))].first;
    }
};

/// `queries` is a matrix or knn::others, whose rows the callback knows by `names`.
template <class Searched, class Queries>
void check_lists(const Searched& index, const Queries& queries, const neighborhoods& all,
                 const std::vector<Index>& names, starling::random_stream& random) {
    using scalar = typename Searched::scalar;
    std::vector<double> each(all.of.size(), all.some_radius(random));
    const bool shared = random() % 2 == 0;
    if (!shared) std::ranges::generate(each, [&] { return all.some_radius(random); });
    const knn::radii radius = shared ? knn::radii(each[0]) : knn::radii(each);
    const auto k = static_cast<Index>(random() % 9);
    const auto lists = index.within(queries, radius);
    const auto few = index.nearest_within(queries, k, radius);
    const auto counts = index.count_within(queries, radius);
    Index i = 0;
    index.for_each_within(queries, radius, [&](Index name, std::span<const knn::neighbor<scalar>> found) {
        const auto at = static_cast<std::size_t>(i);
        const Index inside = all.within<scalar>(i, each[at]);
        require_same("the callback's query", name, names[at]);
        expect("for_each_within", all.of[at], inside, found);
        expect("within", all.of[at], inside, lists.indices_of(i).data(), lists.distances_of(i).data(), lists.count(i));
        expect("nearest_within", all.of[at], std::min(inside, k), few.indices_of(i).data(), few.distances_of(i).data(),
               few.count(i));
        require_same("count_within", counts[i++], inside);
    });
    require_same("the calls", i, std::ssize(all.of));

    each.resize(7);
    std::ranges::generate(each, [&] { return all.some_radius(random); });
    const auto pairs = index.count_pairs(queries, each);
    for (Index r = 0; r < 7; ++r) {
        Index total = 0;
        for (i = 0; i < std::ssize(all.of); ++i) total += all.within<scalar>(i, each[static_cast<std::size_t>(r)]);
        require_same("count_pairs", pairs[r] * (knn::dense<Queries> ? 1 : 2), total);
    }
}

/// The groups come from a flood fill.
template <class Searched>
void check_pairs_and_groups(const Searched& index, const table& points, const neighborhoods& own,
                            const std::vector<Index>& ids, double radius) {
    using scalar = typename Searched::scalar;
    const auto linked = [&](Index i) {
        return std::span(own.of[static_cast<std::size_t>(i)])
            .first(static_cast<std::size_t>(own.within<scalar>(i, radius)));
    };
    const auto pairs = index.pairs_within(radius);
    Index next = 0;
    Eigen::VectorX<Index> labels = Eigen::VectorX<Index>::Constant(points.rows(), -1);
    std::vector<Index> sizes;
    for (Index i = 0; i < points.rows(); ++i) {
        const Index id = ids[static_cast<std::size_t>(i)];
        for (const auto& [apart, other] : linked(i)) {
            if (other < id) continue;
            if (next >= pairs.size() || pairs.first[next] != id || pairs.second[next] != other ||
                pairs.distances[next] != static_cast<scalar>(apart))
                throw std::logic_error(concat("pairs_within: pair ", next, " is not ", id, " and ", other));
            ++next;
        }
        if (labels[i] >= 0 || points.row(i).hasNaN()) continue;
        std::vector<Index> members{i};
        labels[i] = std::ssize(sizes);
        for (std::size_t m = 0; m < members.size(); ++m) {
            for (const auto& link : linked(members[m])) {
                const Index j = std::ranges::lower_bound(ids, link.second) - ids.begin();
                if (std::exchange(labels[j], labels[i]) < 0) members.push_back(j);
            }
        }
        sizes.push_back(std::ssize(members));
    }
    require_same("pairs_within", pairs.size(), next);
    const knn::point_groups groups = index.friends_of_friends(radius);
    if (groups.labels != labels || !std::ranges::equal(groups.sizes, sizes))
        throw std::logic_error(
            concat("friends_of_friends: ", groups.sizes.size(), " groups, not these ", sizes.size()));
}

inline std::vector<Index> counted(Index size) {
    std::vector<Index> numbers(static_cast<std::size_t>(size));
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// Every query by radius, from some queries and from the points themselves.
template <class Searched, class Metric>
void check_radius_queries(const Searched& index, const Metric& metric, const table& points,
                          const std::vector<Index>& ids, const table& queries, starling::random_stream& random) {
    const starling::row_matrix<typename Searched::scalar> asked(queries.cast<typename Searched::scalar>().array());
    check_lists(index, asked, neighborhoods(metric, points, ids, queries, false), counted(queries.rows()), random);
    if (points.rows() == 0) return;
    const neighborhoods own(metric, points, ids, points, true);
    check_lists(index, knn::others, own, ids, random);
    for (int round = 0; round < 3; ++round) check_pairs_and_groups(index, points, own, ids, own.some_radius(random));
}

} // namespace oracle
