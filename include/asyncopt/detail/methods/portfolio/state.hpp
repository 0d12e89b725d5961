#pragma once

#include <asyncopt/detail/methods/common/concurrency_estimator.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>
#include <asyncopt/detail/methods/portfolio/members.hpp>
#include <asyncopt/detail/methods/portfolio/method_allocator.hpp>
#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/observation.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>

namespace starling::asyncopt::detail {

template <class Members>
class portfolio_state;

/// Runs its members side by side. They share only the `portfolio_context`.
template <portfolio_member... Members>
class portfolio_state<std::tuple<Members...>> {
    static constexpr std::size_t count = sizeof...(Members);

public:
    /// Its index is the member's. The last stands for the samples that are drawn until one succeeds.
    using member_memo = std::variant<typename Members::memo..., std::monostate>;

    struct memo {
        std::int64_t ask_index = 0;
        member_memo job{};
    };

    explicit portfolio_state(portfolio_context start) : now_(std::move(start)), members_(Members(now_)...) {
        if (now_.domain.start.size() > 0) now_.domain = now_.scale.focus(now_.domain.start);
    }

    memo ask(vector& x, random_stream& random) {
        memo sent{concurrency_.enter(), member_memo(std::in_place_index<count>)};
        now_.jobs_at_once = concurrency_.size();
        std::size_t chosen = first_of({std::get<Members>(members_).takes_over(now_)...});
        if (chosen == count && now_.best.result.failed()) {
            // Near the centre, a first point is on average nearest to the optimum.
            x = central_sample(now_.restart_domain(random), std::min(1.0, 0.2 * std::sqrt(++first_samples_)), random);
            return sent;
        }
        if (chosen == count) chosen = next_member();
        for_each(members_, [&](auto& member, auto i) {
            if (i == chosen) sent.job.template emplace<i>(member.ask(x, random, now_));
        });
        return sent;
    }

    void tell(const vector& x, const observation& result, const memo& sent) {
        const member_memo& job = sent.job;
        concurrency_.leave(sent.ask_index);
        evaluated_point seen{snapped(x), result};
        if (++now_.spent > now_.budget) now_.budget *= 2;
        const bool better = result < now_.best.result;
        const bool progress = job.index() < count && clearly_better(result, now_.best.result);
        for_each(members_, [&](auto& member, auto i) {
            member.observe(seen, now_);
            if (job.index() == count) member.note_first_sample(seen);
            if (i != job.index()) return member.note_other_result(progress, now_);
            member.tell(seen, std::get<i>(job), now_);
            allocator_.record(i, progress, member.results_per_success(now_), now_);
        });
        if (!better) return;
        now_.scale.follow(x, now_.domain);
        now_.best = std::move(seen);
    }

    [[nodiscard]] bool would_use(const vector& x, score result, const memo& sent) const {
        const member_memo& job = sent.job;
        bool used = result < now_.best.result;
        for_each(members_, [&](const auto& member, auto i) {
            if (i == job.index()) used = used || member.would_use(x, result, std::get<i>(job));
        });
        return used;
    }

    void adopt(const vector& x, const observation& result) {
        evaluated_point seen{x, result};
        for_each(members_, [&](auto& member, auto /*i*/) {
            member.observe(seen, now_);
            member.adopt(seen, now_);
        });
        if (!(result < now_.best.result)) return;
        now_.domain = now_.scale.focus(x);
        now_.best = std::move(seen);
    }

    static bool takes_objectives() { return true; }

    [[nodiscard]] std::optional<vector> estimate() const {
        std::optional<vector> first;
        for_each(members_, [&](const auto& member, auto /*i*/) {
            if (!first) first = member.estimate();
        });
        return first;
    }

private:
    /// Calls `use(member, i)`, where `i` is a constant.
    template <class Tuple, class Use>
    static void for_each(Tuple& members, const Use& use) {
        [&]<std::size_t... I>(std::index_sequence<I...> /*all*/) {
            (use(std::get<I>(members), std::integral_constant<std::size_t, I>{}), ...);
        }(std::make_index_sequence<count>{});
    }

    /// At the values that were evaluated, or a model would take the rounding for noise.
    [[nodiscard]] vector snapped(const vector& x) const {
        if (!now_.domain.resolve) return x;
        vector values = x;
        now_.domain.resolve(values);
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            if (now_.domain.step[i] == 0 || std::isnan(values[i])) values[i] = x[i];
        }
        return values;
    }

    std::size_t next_member() {
        if (!now_.noisy) return allocator_.next({std::get<Members>(members_).suitability(now_)...}, now_);
        return first_of({std::get<Members>(members_).runs_under_noise(now_)...});
    }

    static std::size_t first_of(const std::array<bool, count>& willing) {
        return static_cast<std::size_t>(std::ranges::find(willing, true) - willing.begin());
    }

    portfolio_context now_;
    std::tuple<Members...> members_;
    method_allocator<count> allocator_{{Members::terms...}};
    concurrency_estimator concurrency_;
    double first_samples_ = 0;
};

template <starling::detail::lazy>
any_state<region> start_portfolio(const region& domain, std::int64_t budget, bool noisy) {
    return any_state<region>(std::in_place, portfolio_state<portfolio_members>({domain, budget, noisy}));
}

} // namespace starling::asyncopt::detail
