#pragma once

#include "gil.hpp"
#include "interruption.hpp"
#include "problem.hpp"
#include "text.hpp"

#include <asyncopt/fitness.hpp>
#include <asyncopt/outcome.hpp>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::python {

/// Ends a run early: at Ctrl-C, or for an exception that is to come out of it. The run then returns its best as usual.
class run_stop {
public:
    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

    /// The interpreter's lock is held. Only the first `cause` is kept; None is no exception.
    void request(nb::handle cause) {
        if (cause_.is_none()) cause_ = nb::borrow(cause);
        const gil_released others_run;
        signal_source();
    }

    /// Returns `run()`, which is called without the interpreter's lock. A run puts callbacks on its token, so Ctrl-C
    /// reaches that by way of a thread.
    template <std::invocable Run>
    auto watching(const Run& run) {
        const interruption ctrl_c;
        ctrl_c_ = ctrl_c.token();
        const gil_released others_run;
        const std::jthread watcher([&](const std::stop_token& ended) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any wake;
            while (!ended.stop_requested() && !ctrl_c.token().stop_requested())
                wake.wait_for(lock, ended, std::chrono::milliseconds(50), [] { return false; });
            if (ctrl_c.token().stop_requested()) signal_source();
        });
        return run();
    }

    /// Throws, with the run stopped, if Ctrl-C has been pressed. The interpreter's lock is held.
    void throw_if_interrupted() {
        if (!ctrl_c_.stop_requested()) return;
        request(nb::none());
        throw stopped_error("interrupted");
    }

    /// What is to be raised once the run has ended, or None.
    [[nodiscard]] nb::object cause() {
        if (PyErr_CheckSignals() != 0) request(nb::python_error().value());
        if (cause_.is_none() && ctrl_c_.stop_requested()) { // a fitness may have caught the KeyboardInterrupt
            const nb::module_ signals = nb::module_::import_("signal");
            if (signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler")))
                cause_ = nb::handle(PyExc_KeyboardInterrupt)();
        }
        return cause_;
    }

private:
    /// Returns only once the jobs under way are called off, even if another thread was first.
    void signal_source() {
        const std::scoped_lock lock(mutex_);
        source_.request_stop();
    }

    std::mutex mutex_;
    std::stop_source source_;
    std::stop_token ctrl_c_;
    nb::object cause_ = nb::none();
};

/// `evaluate(x, context)` of `_fitness.py` as a fitness of the library, for any of its threads. An Exception is that
/// job's failure. Any other, such as KeyboardInterrupt, ends the run, and the job is not counted. Nor is one that ends
/// after Ctrl-C, which may have cut it short without a sign: scikit-learn, for one, then returns a half-trained model.
class python_fitness {
public:
    python_fitness(nb::handle evaluate, run_stop& stop) : evaluate_(evaluate), stop_(&stop) {}

    template <class Genome>
    asyncopt::outcome operator()(const Genome& x, const asyncopt::context& job) const {
        return evaluate(x, job, outcome_of);
    }

    [[nodiscard]] std::vector<asyncopt::outcome> of_rows(const Eigen::MatrixXd& rows,
                                                         const asyncopt::context& job) const {
        return evaluate(rows, job, [](nb::handle told) {
            std::vector<asyncopt::outcome> outcomes;
            for (const nb::handle one : told) outcomes.push_back(outcome_of(one));
            return outcomes;
        });
    }

private:
    template <class Points, std::invocable<nb::handle> Convert>
    [[nodiscard]] std::invoke_result_t<Convert, nb::handle> evaluate(const Points& x, const asyncopt::context& job,
                                                                     const Convert& convert) const {
        attach_this_thread();
        const gil_held python;
        try {
            stop_->throw_if_interrupted();
            const nb::object told = call(evaluate_, to_array_(x), nb::cast(job, nb::rv_policy::copy));
            stop_->throw_if_interrupted();
            return convert(told);
        } catch (const nb::python_error& raised) {
            if (!raised.matches(PyExc_Exception)) stop_->request(raised.value());
            stop_->throw_if_interrupted();
            throw std::runtime_error(described(raised.value()));
        }
    }

    [[nodiscard]] std::string described(nb::handle exception) const {
        try {
            return from_python(nb::str(call(describe_, exception)));
        } catch (const nb::python_error& raised) { // Ctrl-C, just now
            stop_->request(raised.value());
            return {};
        }
    }

    nb::handle evaluate_;
    run_stop* stop_;
    array_maker to_array_;
    nb::object describe_ = nb::module_::import_("starling._fitness").attr("describe");
};

} // namespace starling::python
