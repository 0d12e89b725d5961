#pragma once

#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/site.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>
#include <utility>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <variant>

namespace starling::asyncopt::detail {

/// Fails to compile with one sentence on what an updater lacks.
template <class Updater, class Domain>
consteval bool explain_updater() {
    using genome = typename Domain::genome_type;
    constexpr bool starts = requires { typename state_of<Updater, Domain>; };
    static_assert(starts, "asyncopt: the updater has no `start(domain, run_plan) const` for this space");
    if constexpr (starts) {
        using state = state_of<Updater, Domain>;
        static_assert(std::copy_constructible<state>, "asyncopt: the updater's state must be copyable");
        static_assert(asks<state, genome>, "asyncopt: the updater's state has no `ask(genome&, random_stream&)`");
        static_assert(!asks<state, genome> || tells_without_memo<state, genome> || tells_with_memo<state, genome>,
                      "asyncopt: the updater's state has no `tell(genome, score)`, or `tell(genome, score, memo)` for "
                      "the copyable memo that its `ask` returns");
    }
    return true;
}

/// Takes the place of an updater that `explain_updater` has refused, so that no further error follows.
struct stand_in_updater {
    stand_in_updater() = default;
    template <class Updater>
    explicit stand_in_updater(const Updater& /*refused*/) {}
    static stand_in_updater start(const auto& /*domain*/, const run_plan& /*plan*/) { return {}; }
    static void ask(auto& /*x*/, random_stream& /*random*/) {}
    static void tell(const auto& /*x*/, score /*result*/) {}
};

/// Which of the optional calls can be made with these types. `Mutable` is the state for calls that may change it.
template <class State, class Genome, class Memo, class Mutable = State>
consteval auto optional_calls() {
    constexpr bool ready = requires(State s) { s.ready(); };
    constexpr bool estimate = requires(State s) { s.estimate(); };
    constexpr bool population = requires(State s) { s.population(); };
    constexpr bool would_use = requires(State s, Genome x) { s.would_use(x, score{}); };
    constexpr bool would_use_memo = requires(State s, Genome x, Memo memo) { s.would_use(x, score{}, memo); };
    constexpr bool adopt = requires(Mutable s, Genome x) { s.adopt(x, score{}); };
    constexpr bool forget = requires(Mutable s, Memo memo) { s.forget(memo); };
    constexpr bool retract = requires(Mutable s, Genome x) { s.retract(x, score{}); };
    return std::array{ready, estimate, population, would_use, would_use_memo, adopt, forget, retract};
}

/// An optional call that is nearly right would otherwise be passed over in silence.
template <class State, class Genome, class Memo>
consteval bool explain_optional_calls() {
    static_assert(optional_calls<State&, Genome&, Memo&>() ==
                      optional_calls<const State&, const Genome&, const Memo&, State&>(),
                  "asyncopt: the updater's `ready`, `would_use`, `estimate` and `population` must be const, and its "
                  "optional calls must take genomes and memos by value or const reference");
    using numbers = std::span<const double>;
    static_assert(
        !requires(const State& s, const Genome& x) { s.would_use(x, {score{}, numbers{}}); } &&
            !requires(const State& s, const Genome& x, const Memo& job) { s.would_use(x, {score{}, numbers{}}, job); },
        "asyncopt: the updater's `would_use` takes a score, not an observation");
    return true;
}

/// An updater's state with every optional call filled in.
template <class Domain, std::copy_constructible State>
class updater_adapter {
    using state = State;
    using genome = typename Domain::genome_type;
    using numbers = std::span<const double>;
    static constexpr bool has_memo = tells_with_memo<state, genome>;

public:
    using memo = std::conditional_t<has_memo, ask_result<state, genome>, std::monostate>;

    static_assert(explain_optional_calls<state, genome, memo>());

    explicit updater_adapter(State started) : state_(std::move(started)) {}

    [[nodiscard]] bool ready() const {
        if constexpr (requires { state_.ready(); }) return state_.ready();
        return true;
    }

    memo ask(genome& x, random_stream& random) {
        if constexpr (has_memo) {
            return state_.ask(x, random);
        } else {
            state_.ask(x, random);
            return {};
        }
    }

    /// A state gets the whole observation if it names that type, and otherwise the score. The braces tell which: they
    /// make no score, and nothing is deduced from them.
    void tell(const genome& x, const observation& seen, [[maybe_unused]] const memo& job) {
        [[maybe_unused]] score result = seen.rank();
        if constexpr (has_memo && requires { state_.tell(x, {result, numbers{}}, job); }) {
            state_.tell(x, seen, job);
        } else if constexpr (has_memo) {
            state_.tell(x, result, job);
        } else if constexpr (requires { state_.tell(x, {result, numbers{}}); }) {
            state_.tell(x, seen);
        } else {
            state_.tell(x, result);
        }
    }

    [[nodiscard]] bool would_use(const genome& x, score result, const memo& job) const {
        if constexpr (requires { state_.would_use(x, result, job); }) return state_.would_use(x, result, job);
        if constexpr (requires { state_.would_use(x, result); }) return state_.would_use(x, result);
        return true;
    }

    void adopt(const genome& x, const observation& seen) {
        [[maybe_unused]] score result = seen.rank();
        if constexpr (requires { state_.adopt(x, {result, numbers{}}); }) {
            state_.adopt(x, seen);
        } else if constexpr (requires { state_.adopt(x, result); }) {
            state_.adopt(x, result);
        } else if constexpr (!has_memo) {
            tell(x, seen, {});
        }
    }

    /// Whether it can undo a result by itself. A state that holds others, such as `islands`, says so at run time.
    [[nodiscard]] bool retracts() const {
        if constexpr (holds_others) return state_.retracts();
        return requires(state& own, const genome& x) { own.retract(x, score{}); };
    }

    /// `job` is the job's memo, or null for a result that was adopted.
    void retract(const genome& x, const observation& seen, [[maybe_unused]] const memo* job) {
        [[maybe_unused]] score result = seen.rank();
        if constexpr (holds_others) {
            state_.retract(x, seen, job);
        } else if constexpr (requires { state_.retract(x, {result, numbers{}}); }) {
            state_.retract(x, seen);
        } else if constexpr (requires { state_.retract(x, result); }) {
            state_.retract(x, result);
        }
    }

    void forget(const memo& job) {
        if constexpr (requires { state_.forget(job); }) {
            state_.forget(job);
        } else if constexpr (requires { state_.forget(); }) {
            state_.forget();
        }
    }

    [[nodiscard]] std::optional<genome> estimate() const {
        if constexpr (requires { state_.estimate(); }) return state_.estimate();
        return std::nullopt;
    }

    /// Whether it searches for a Pareto front if the fitness has several objectives.
    [[nodiscard]] bool takes_objectives() const {
        if constexpr (requires { state_.takes_objectives(); }) return state_.takes_objectives();
        return false;
    }

    /// 0 if the state does not say.
    [[nodiscard]] std::int64_t population() const {
        if constexpr (requires { state_.population(); }) return state_.population();
        return 0;
    }

    [[nodiscard]] asyncopt::site site([[maybe_unused]] const memo& job) const {
        if constexpr (requires { state_.site(job); }) return state_.site(job);
        return {};
    }

    /// A failure if the state does not show its members.
    [[nodiscard]] score member([[maybe_unused]] int index, [[maybe_unused]] genome& x) const {
        if constexpr (requires { state_.member(index, x); }) return state_.member(index, x);
        return {};
    }

    [[nodiscard]] const updater_adapter& live() const { return *this; }

private:
    static constexpr bool holds_others = requires(state& own, const genome& x, const memo* job) {
        own.retracts();
        own.retract(x, observation{}, job);
    };

    state state_;
};

template <class Domain, updater_on<Domain> Updater>
using adapter_for = updater_adapter<Domain, state_of<Updater, Domain>>;

} // namespace starling::asyncopt::detail
