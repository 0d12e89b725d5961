#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/score.hpp>
#include <starling/random.hpp>

#include <concepts>
#include <optional>

namespace starling::asyncopt::detail {

/// A half-life that is never reached.
inline constexpr double never_halved = 1e9;

/// How `method_allocator` weighs a member. Half-lives are in results per dimension.
struct allocation_terms {
    double early_weight = 0;               ///< its base weight at the start of a run
    double late_weight = 0;                ///< and after some hundreds of results per dimension
    double base_half_life = never_halved;  ///< the results without a success that halve the base weight
    double success_bonus = 0;              ///< the weight that a success adds
    double bonus_half_life = never_halved; ///< the unbroken run of successes that halves it: it may be a slow crawl
    bool independent = false;              ///< it does not build on the best point of the others
};

/// Better by more than rounding, which is what counts as a success.
inline bool clearly_better(score result, score than) {
    return result < than && !indistinguishable(result, than, 1e-11);
}

/// What a member need not define. `now` never includes the result at hand.
struct member_defaults {
    /// A factor on its base weight, and on its bonus too if below 1. With 0 it gets no jobs.
    static double suitability(const portfolio_context& /*now*/) { return 1; }
    /// The first member that says yes gets the job, whatever the weights are.
    static bool takes_over(const portfolio_context& /*now*/) { return false; }

    /// Under noise, if none takes over, the first member that says yes gets the job.
    static bool runs_under_noise(const portfolio_context& /*now*/) { return false; }
    /// Any result, before the calls below and `tell`.
    static void observe(const evaluated_point& /*seen*/, const portfolio_context& /*now*/) {}

    /// The result of a job that was not its own; `progress` if another member has lowered the best value.
    static void note_other_result(bool /*progress*/, const portfolio_context& /*now*/) {}
    /// One of the samples that were sent before any result had come.
    static void note_first_sample(const evaluated_point& /*seen*/) {}
    /// A result that no member asked for.
    static void adopt(const evaluated_point& /*seen*/, const portfolio_context& /*now*/) {}
    /// Under noise, a point that is likely better than any sample.
    static std::optional<vector> estimate() { return std::nullopt; }
};

/// One method of the portfolio: a class derived from `member_defaults`, and named in `portfolio_members`. It must
/// answer every `ask` at once. Its results come in any order, and some never; it is not told which.
template <class Member>
concept portfolio_member =
    std::copyable<Member> && std::derived_from<Member, member_defaults> &&
    std::constructible_from<Member, const portfolio_context&> &&
    requires(Member& member, const Member& fixed, vector& x, random_stream& random, const portfolio_context& now,
             const evaluated_point& seen, const typename Member::memo& job) {
        { Member::terms } -> std::convertible_to<allocation_terms>;
        { member.ask(x, random, now) } -> std::same_as<typename Member::memo>;
        member.tell(seen, job, now);
        { fixed.would_use(x, score{}, job) } -> std::same_as<bool>;
        { fixed.results_per_success(now) } -> std::same_as<double>; // as usual for it; its bonus fades over as many
    };

} // namespace starling::asyncopt::detail
