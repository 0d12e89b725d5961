#pragma once

#include <asyncopt/detail/methods/common/population.hpp>
#include <asyncopt/detail/search/updater_adapter.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/site.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

template <class Domain, updater_on<Domain> Updater>
class barrier_state {
    using inner = adapter_for<Domain, Updater>;
    using genome = typename Domain::genome_type;

public:
    struct memo {
        std::int64_t serial = 0;
        typename inner::memo inner_memo{};
    };

    barrier_state(inner state, std::int64_t size) : inner_(std::move(state)), fixed_size_(size) {
        require(population() > 0, "asyncopt::synchronous: this updater has no population to take the size of a "
                                  "generation from; set generation");
        end_ = population();
    }

    [[nodiscard]] bool ready() const { return asked_ < end_ && inner_.ready(); }
    memo ask(genome& x, random_stream& random) { return {asked_++, inner_.ask(x, random)}; }

    void tell(const genome& x, const observation& result, const memo& job) {
        held_.push_back({x, result, job});
        close_one();
    }

    void forget(const memo& job) {
        inner_.forget(job.inner_memo);
        close_one();
    }

    [[nodiscard]] bool would_use(const genome& x, score result, const memo& job) const {
        return inner_.would_use(x, result, job.inner_memo);
    }

    [[nodiscard]] asyncopt::site site(const memo& job) const { return inner_.site(job.inner_memo); }
    [[nodiscard]] score member(int index, genome& x) const { return inner_.member(index, x); }
    void adopt(const genome& x, const observation& result) { inner_.adopt(x, result); }

    [[nodiscard]] bool retracts() const { return inner_.retracts(); }

    /// A result that still waits at the barrier is never told.
    void retract(const genome& x, const observation& result, const memo* job) {
        if (job == nullptr) return inner_.retract(x, result, nullptr);
        if (std::erase_if(held_, [&](const held_result& held) { return held.job.serial == job->serial; }) > 0)
            return inner_.forget(job->inner_memo);
        inner_.retract(x, result, &job->inner_memo);
    }

    [[nodiscard]] auto estimate() const { return inner_.estimate(); }
    [[nodiscard]] std::int64_t population() const { return fixed_size_ > 0 ? fixed_size_ : inner_.population(); }

private:
    struct held_result {
        genome x;
        observation result;
        memo job;
    };

    void close_one() {
        asked_ = std::max(asked_, ++closed_); // a restored copy is told of jobs that it never asked for
        if (closed_ < end_) return;
        std::ranges::sort(held_, {}, [](const held_result& held) { return held.job.serial; });
        for (const held_result& held : held_) inner_.tell(held.x, held.result, held.job.inner_memo);
        held_.clear();
        end_ += population();
    }

    inner inner_;
    std::vector<held_result> held_;
    std::int64_t fixed_size_;
    std::int64_t asked_ = 0;
    std::int64_t closed_ = 0;
    std::int64_t end_ = 0;
};

} // namespace detail

/// The generational form of an updater, for comparison: a whole generation is bred, and the updater hears its results,
/// in the order of breeding, once all are in. Workers wait at that barrier. The points that a seed gives do not depend
/// on the number of workers.
template <std::copy_constructible Updater>
struct synchronous {
    Updater updater{};
    std::int64_t generation = 0; ///< jobs between barriers; 0: the updater's population

    template <class Domain>
        requires detail::updater_on<Updater, Domain>
    [[nodiscard]] auto start(const Domain& domain, const run_plan& plan) const {
        support::require_between("asyncopt::synchronous", "generation", generation, 0, detail::max_population);
        return detail::barrier_state<Domain, Updater>(detail::adapter_for<Domain, Updater>(updater.start(domain, plan)),
                                                      generation);
    }
};

} // namespace starling::asyncopt
