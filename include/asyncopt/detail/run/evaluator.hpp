#pragma once

#include <asyncopt/detail/run/watchdog.hpp>
#include <asyncopt/detail/search/search_notes.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/support/alarm_clock.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

template <class Function, class Argument>
concept takes_context = std::invocable<Function&, const Argument&, const context&>;

template <class Function, class Argument>
concept fitness_of = takes_context<Function, Argument> || std::invocable<Function&, const Argument&>;

inline constexpr std::string_view threw_phrase = "the fitness threw";

/// Call it while handling what a fitness threw.
inline std::string cause_of_exception() {
    try {
        throw;
    } catch (const std::exception& thrown) {
        return support::concat(threw_phrase, ": ", thrown.what());
    } catch (...) {
        return support::concat(threw_phrase, " something that is not a std::exception");
    }
}

/// What a run's evaluators share.
struct evaluation_limits {
    watchdog* guard = nullptr; ///< null if evaluations are never stopped
    std::optional<std::chrono::duration<double>> timeout{};
    support::alarm_clock* alarms = nullptr;
};

/// A watchdog's floor: a timeout takes its place.
inline std::optional<std::chrono::duration<double>> hang_floor(std::optional<std::chrono::duration<double>> timeout,
                                                               std::chrono::duration<double> hang_after) {
    return timeout ? std::nullopt : std::optional(hang_after);
}

/// Calls a fitness for one worker. Whatever goes wrong in it becomes a failure with a cause.
/// A result is empty if the fitness gave up because it was called off: that is no evaluation and no failure.
template <std::semiregular Genome>
class evaluator {
public:
    using jobs = std::vector<job<Genome>>;
    using results = std::vector<std::optional<outcome>>;

    /// `space` must outlive it.
    template <search_space Space>
    evaluator(const evaluation_limits& limits, const Space& space, worker_id worker)
        : limits_(limits), context_{.worker = worker} {
        if (limits.guard == nullptr) return;
        slot_ = &limits.guard->add_slot(
            [this, &space] { return concat("job ", current_->id, " at ", show_point(space, current_->x)); });
        take_tokens();
    }

    evaluator(const evaluator&) = delete;
    evaluator(evaluator&&) = delete;
    evaluator& operator=(const evaluator&) = delete;
    evaluator& operator=(evaluator&&) = delete;
    ~evaluator() = default;

    template <class Function>
    void operator()(Function& function, const jobs& taken, results& finished) {
        static_assert(fitness_of<Function, Genome>,
                      "asyncopt: the fitness cannot be called with a point of this space, or a point and a context");
        if constexpr (fitness_of<Function, Genome>)
            guard<takes_context<Function, Genome>>(taken, finished,
                                                   [&] { keep(call(function, taken.front().x), finished); });
    }

    template <class Function>
    void operator()(batch_fitness<Function>& batch, const jobs& taken, results& finished) {
        evaluate_rows(batch.function, taken, finished);
    }

    template <class Function>
    void operator()(const batch_fitness<Function>& batch, const jobs& taken, results& finished) {
        evaluate_rows(batch.function, taken, finished);
    }

private:
    void take_tokens() {
        context_.stop = slot_->token();
        context_.called_off = slot_->call_off_token();
    }

    template <class Function, class Argument>
    [[nodiscard]] decltype(auto) call(Function& function, const Argument& x) const {
        if constexpr (takes_context<Function, Argument>) {
            return function(x, context_);
        } else {
            return function(x);
        }
    }

    template <class Value>
    static void keep(Value&& value, results& finished) {
        if constexpr (std::same_as<std::remove_cvref_t<Value>, outcome>) {
            finished.emplace_back(std::forward<Value>(value));
        } else {
            static_assert(std::convertible_to<Value, double>, "asyncopt: a fitness must return a number or an outcome");
            if constexpr (std::convertible_to<Value, double>) finished.emplace_back(static_cast<double>(value));
        }
    }

    template <class Function>
    void evaluate_rows(Function& function, const jobs& taken, results& finished) {
        static_assert(std::same_as<Genome, Eigen::VectorXd> && fitness_of<Function, Eigen::MatrixXd>,
                      "asyncopt: a batch fitness needs a box, and must take asyncopt::points");
        rows_.resize(std::ssize(taken), taken.front().x.size());
        for (Eigen::Index i = 0; const auto& job : taken) rows_.row(i++) = job.x.transpose();
        guard<takes_context<Function, Eigen::MatrixXd>>(taken, finished, [&] {
            const auto& values = call(function, rows_);
            if constexpr (requires { values.eval(); }) {
                for (const Eigen::ArrayXXd plain = values.template cast<double>();
                     const double value : plain.reshaped())
                    keep(value, finished);
            } else {
                for (const auto& value : values) keep(value, finished);
            }
            if (finished.size() == taken.size()) return;
            finished.assign(taken.size(), failure(support::concat("the batch fitness returned ", finished.size(),
                                                                  " values for ", taken.size(), " points")));
        });
    }

    template <bool CanGiveUp, std::invocable Evaluate>
    void guard(const jobs& taken, results& finished, const Evaluate& evaluate) {
        current_ = &taken.front();
        context_.job_id = current_->id;
        context_.seed = current_->seed;
        context_.site = current_->site;
        if (slot_ != nullptr) slot_->begin(current_->id, current_->patience, CanGiveUp);
        if (limits_.timeout) [[unlikely]] {
            within(*limits_.timeout, taken, finished, evaluate);
        } else {
            catching(taken, finished, evaluate);
        }
        if (slot_ == nullptr) return;
        const std::optional<outcome>& first = finished.front();
        const bool succeeded = first && !first->failed();
        if (slot_->end(succeeded)) [[likely]]
            return;
        const watchdog::slot::ending ended = slot_->collect(succeeded);
        if (!ended.signalled) return;
        take_tokens();
        for (auto& result : finished) {
            if (!CanGiveUp || !result || !result->failed()) continue;
            result =
                ended.called_off ? std::nullopt : std::optional(failure(concat(ended.hang, ": ", result->cause())));
        }
    }

    template <std::invocable Evaluate>
    void within(std::chrono::duration<double> timeout, const jobs& taken, results& finished, const Evaluate& evaluate) {
        std::stop_source source;
        const std::stop_callback relay(slot_->token(), [&] { source.request_stop(); });
        context_.stop = source.get_token();
        const support::alarm_clock::alarm alarm(*limits_.alarms, timeout, source);
        catching(taken, finished, evaluate);
        if (!alarm.due()) return;
        const std::string cause = finished.front().value_or(0).cause(); // what it said on giving up
        finished.assign(taken.size(), failure(support::concat("timed out after ", timeout.count(), " s",
                                                              cause.empty() ? "" : ": ", cause)));
    }

    template <std::invocable Evaluate>
    static void catching(const jobs& taken, results& finished, const Evaluate& evaluate) {
        try {
            evaluate();
        } catch (...) {
            finished.assign(taken.size(), failure(cause_of_exception()));
        }
    }

    evaluation_limits limits_;
    context context_;
    watchdog::slot* slot_ = nullptr;
    const job<Genome>* current_ = nullptr;
    Eigen::MatrixXd rows_;
};

/// How many jobs a fitness takes at once.
template <class Function>
std::size_t jobs_per_call(const Function& /*function*/, std::int64_t /*budget_per_worker*/) {
    return 1;
}

template <class Function>
std::size_t jobs_per_call(const batch_fitness<Function>& batch, std::int64_t budget_per_worker) {
    // Left to us, a worker makes twenty calls at least, or the search would have no results to learn from.
    return static_cast<std::size_t>(batch.size > 0 ? batch.size
                                                   : std::clamp<std::int64_t>(budget_per_worker / 20, 2, 32));
}

template <class Fitness>
inline constexpr bool is_per_worker = false;

template <class Factory>
inline constexpr bool is_per_worker<per_worker_fitness<Factory>> = true;

/// The fitness that a worker calls: a reference to the shared one, or a new one from the factory.
template <class Fitness>
decltype(auto) fitness_for(Fitness& fitness, worker_id worker, std::mutex& making) {
    if constexpr (is_per_worker<std::remove_const_t<Fitness>>) {
        const std::scoped_lock lock(making);
        if constexpr (requires { fitness.factory(); }) {
            return fitness.factory();
        } else {
            return fitness.factory(worker);
        }
    } else {
        return (fitness);
    }
}

} // namespace starling::asyncopt::detail
