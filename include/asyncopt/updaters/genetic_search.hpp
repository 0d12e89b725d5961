#pragma once

#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/population.hpp>
#include <asyncopt/recombination/recombination.hpp>
#include <asyncopt/recombination/simplex.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// Asynchronous genetic search.
///
/// It keeps the best `population` points in order. A job is a member with one coordinate redrawn, or a child of
/// distinct, uniformly chosen parents. A result that is new and beats the worst member evicts it.
template <class Recombination = simplex>
struct genetic_search {
    static_assert(detail::explain_recombination<Recombination>());

    Recombination recombination{};
    std::int64_t population = 100;
    double mutation_rate = 0.3;

    [[nodiscard]] auto start(const region& domain, const run_plan& /*plan*/) const;
};

namespace detail {

template <recombination Recombination>
class genetic_state {
public:
    genetic_state(genetic_search<Recombination> settings, region domain, std::int64_t parents)
        : settings_(std::move(settings)), region_(std::move(domain)), picks_(static_cast<std::size_t>(parents)),
          parents_(Eigen::MatrixXd::Zero(parents, region_.dimension())) {}

    void ask(Eigen::VectorXd& x, random_stream& random) {
        if (!full()) {
            x = region_.sample(random);
        } else if (served_ == children_.rows() && random.chance(settings_.mutation_rate)) {
            x = member_at(random.below(population())).x;
            const Eigen::Index i = random.below(x.size());
            x[i] = random.uniform(region_.low()[i], region_.high()[i]);
        } else {
            if (served_ == children_.rows()) recombine(random);
            x = children_.row(served_++).transpose();
        }
    }

    void tell(const Eigen::VectorXd& x, score result) {
        if (!would_use(x, result)) return;
        const Eigen::Index slot = full() ? ranking_.extract(std::prev(ranking_.end())).mapped() : std::ssize(members_);
        if (!full()) members_.emplace_back();
        members_[static_cast<std::size_t>(slot)] = {x, result};
        ranking_.emplace(result, slot);
    }

    [[nodiscard]] bool would_use(const Eigen::VectorXd& x, score result) const {
        if (result.failed() || (full() && ranking_.rbegin()->first <= result)) return false;
        const auto [first, last] = ranking_.equal_range(result);
        return std::none_of(first, last, [&](const auto& tied) { return member_at(tied.second).x == x; });
    }

    [[nodiscard]] std::int64_t population() const { return settings_.population; }

private:
    struct member {
        Eigen::VectorXd x;
        score result;
    };

    [[nodiscard]] bool full() const { return std::ssize(members_) == population(); }

    [[nodiscard]] const member& member_at(Eigen::Index slot) const { return members_[static_cast<std::size_t>(slot)]; }

    void recombine(random_stream& random) {
        pick_distinct(picks_, 0, population(), random);
        std::ranges::sort(picks_, {}, [&](Eigen::Index slot) { return std::pair(member_at(slot).result, slot); });
        for (Eigen::Index row = 0; const Eigen::Index slot : picks_)
            parents_.row(row++) = member_at(slot).x.transpose();
        Eigen::MatrixXd children = std::as_const(settings_.recombination)(points(parents_), random);
        require(children.rows() > 0 && children.cols() == region_.dimension(),
                "asyncopt::genetic_search: the recombination returned a ", children.rows(), " x ", children.cols(),
                " matrix; return one child per row, with ", region_.dimension(), " columns");
        children_ = std::move(children);
        served_ = 0;
    }

    genetic_search<Recombination> settings_;
    region region_;
    std::vector<member> members_;
    std::multimap<score, Eigen::Index> ranking_; ///< their slots
    std::vector<Eigen::Index> picks_;
    Eigen::MatrixXd parents_;
    Eigen::MatrixXd children_; ///< served on successive asks
    Eigen::Index served_ = 0;
};

} // namespace detail

template <class Recombination>
auto genetic_search<Recombination>::start(const region& domain, const run_plan& /*plan*/) const {
    constexpr std::string_view call = "asyncopt::genetic_search";
    std::int64_t parents = 2;
    if constexpr (requires { recombination.check(); }) recombination.check();
    if constexpr (requires { recombination.parents; }) parents = static_cast<std::int64_t>(recombination.parents);
    support::require_between(call, "recombination.parents", parents, 1, 1000);
    detail::checked_population(call, population, parents, domain);
    support::require_between(call, "mutation_rate", mutation_rate, 0, 1);
    if constexpr (asyncopt::recombination<Recombination>) {
        return detail::genetic_state<Recombination>(*this, domain, parents);
    } else { // it has been refused above, and no further error is to follow
        return detail::genetic_state<simplex>({}, domain, parents);
    }
}

} // namespace starling::asyncopt
