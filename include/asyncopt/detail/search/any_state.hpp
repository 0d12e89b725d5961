#pragma once

#include <asyncopt/detail/search/updater_adapter.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/site.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>

#include <any>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// The state of any updater on a domain, behind virtual calls. A search over it is compiled once for all updaters. It
/// adds tens of nanoseconds to a job, so the updaters whose whole step is that short do not use it by themselves.
template <class Domain>
class any_state {
    using code = typename Domain::genome_type;

public:
    using memo = std::any;

    template <class State>
    explicit any_state(std::in_place_t /*tag*/, State state)
        : held_(std::make_unique<holder<State>>(std::move(state))) {}

    any_state(const any_state& other) : held_(other.held_->clone()) {}
    any_state(any_state&&) noexcept = default;
    any_state& operator=(const any_state& other) {
        return *this = any_state(other);
    } // NOLINT(*-self-assignment,cert-oop54-cpp)
    any_state& operator=(any_state&&) noexcept = default;
    ~any_state() = default;

    memo ask(code& x, random_stream& random) { return held_->ask(x, random); }
    void tell(const code& x, const observation& seen, const memo& job) { held_->tell(x, seen, job); }
    void adopt(const code& x, const observation& seen) { held_->adopt(x, seen); }
    void forget(const memo& job) { held_->forget(job); }
    void retract(const code& x, const observation& seen, const memo* job) { held_->retract(x, seen, job); }
    [[nodiscard]] bool retracts() const { return held_->retracts(); }
    [[nodiscard]] bool would_use(const code& x, score result, const memo& job) const {
        return held_->would_use(x, result, job);
    }
    [[nodiscard]] bool ready() const { return held_->ready(); }
    [[nodiscard]] bool takes_objectives() const { return held_->takes_objectives(); }
    [[nodiscard]] std::optional<code> estimate() const { return held_->estimate(); }
    [[nodiscard]] std::int64_t population() const { return held_->population(); }
    [[nodiscard]] asyncopt::site site(const memo& job) const { return held_->site(job); }
    [[nodiscard]] score member(int index, code& x) const { return held_->member(index, x); }

private:
    struct interface { // NOLINT(*-special-member-functions): it is copied only by `clone`
        virtual ~interface() = default;
        [[nodiscard]] virtual std::unique_ptr<interface> clone() const = 0;
        virtual memo ask(code& x, random_stream& random) = 0;
        virtual void tell(const code& x, const observation& seen, const memo& job) = 0;
        virtual void adopt(const code& x, const observation& seen) = 0;
        virtual void forget(const memo& job) = 0;
        virtual void retract(const code& x, const observation& seen, const memo* job) = 0;
        [[nodiscard]] virtual bool retracts() const = 0;
        [[nodiscard]] virtual bool would_use(const code& x, score result, const memo& job) const = 0;
        [[nodiscard]] virtual bool ready() const = 0;
        [[nodiscard]] virtual bool takes_objectives() const = 0;
        [[nodiscard]] virtual std::optional<code> estimate() const = 0;
        [[nodiscard]] virtual std::int64_t population() const = 0;
        [[nodiscard]] virtual asyncopt::site site(const memo& job) const = 0;
        [[nodiscard]] virtual score member(int index, code& x) const = 0;
    };

    template <class State>
    class holder final : public interface {
        using own_memo = typename updater_adapter<Domain, State>::memo;

    public:
        explicit holder(State state) : state_(std::move(state)) {}
        [[nodiscard]] std::unique_ptr<interface> clone() const override { return std::make_unique<holder>(*this); }
        memo ask(code& x, random_stream& random) override { return state_.ask(x, random); }
        void tell(const code& x, const observation& seen, const memo& job) override { state_.tell(x, seen, own(job)); }
        void adopt(const code& x, const observation& seen) override { state_.adopt(x, seen); }
        void forget(const memo& job) override { state_.forget(own(job)); }
        void retract(const code& x, const observation& seen, const memo* job) override {
            state_.retract(x, seen, job != nullptr ? &own(*job) : nullptr);
        }
        [[nodiscard]] bool retracts() const override { return state_.retracts(); }
        [[nodiscard]] bool would_use(const code& x, score result, const memo& job) const override {
            return state_.would_use(x, result, own(job));
        }
        [[nodiscard]] bool ready() const override { return state_.ready(); }
        [[nodiscard]] bool takes_objectives() const override { return state_.takes_objectives(); }
        [[nodiscard]] std::optional<code> estimate() const override { return state_.estimate(); }
        [[nodiscard]] std::int64_t population() const override { return state_.population(); }
        [[nodiscard]] asyncopt::site site(const memo& job) const override { return state_.site(own(job)); }
        [[nodiscard]] score member(int index, code& x) const override { return state_.member(index, x); }

    private:
        static const own_memo& own(const memo& job) {
            if constexpr (std::same_as<own_memo, memo>) {
                return job;
            } else {
                return std::any_cast<const own_memo&>(job);
            }
        }

        updater_adapter<Domain, State> state_;
    };

    std::unique_ptr<interface> held_;
};

/// Starts an updater, and hides the type of its state.
template <class Domain, class Updater>
any_state<Domain> start_erased(const Updater& updater, const Domain& domain, const run_plan& plan) {
    if constexpr (std::same_as<state_of<Updater, Domain>, any_state<Domain>>) {
        return updater.start(domain, plan);
    } else {
        return any_state<Domain>(std::in_place, updater.start(domain, plan));
    }
}

/// The settings of any updater, whose state is an `any_state`.
template <class Domain>
struct erased_updater {
    std::function<any_state<Domain>(const Domain&, const run_plan&)> start;
};

template <class Domain, updater_on<Domain> Updater>
erased_updater<Domain> erase_updater(const Updater& updater) {
    return {[updater](const Domain& domain, const run_plan& plan) { return start_erased(updater, domain, plan); }};
}

} // namespace starling::asyncopt::detail
