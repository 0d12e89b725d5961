#include "interruption.hpp"
#include "optimizer.hpp"
#include "problem.hpp"

#include <asyncopt/runtime/any_search.hpp>
#include <starling/support/notes.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace starling::python {
namespace {

using asyncopt::any_search;
using asyncopt::worker_id;

/// A search that any of Python's threads may call. Closing it lets go of its journal.
class shared_search {
public:
    shared_search(const nb::list& parameters, const nb::dict& given) {
        const asyncopt::box space = box_of(parameters, given);
        const std::vector<asyncopt::old_result> old = old_results_of(space, given);
        const policies chosen(given);
        const settings_reader set(given);
        auto options = stopping_rules<asyncopt::search_options>(set);
        set("maximize", options.maximize);
        interruptible([&](const std::stop_token& stop) {
            search_.emplace(space, chosen.updater, chosen.validator, options, chosen.journal, stop);
            const auto rest = std::ranges::count_if(old, [&](const auto& one) { return !search_->take_up(one); });
            if (rest > 0)
                support::note(rest, " of ", old.size(),
                              " old results lie outside the space or are incomplete, and are left out");
        });
    }

    /// Returns `use(search)`, and passes its notes on.
    template <std::invocable<any_search&> Use>
    auto with(const Use& use) {
        const gil_released others_run;
        std::unique_lock lock(mutex_);
        if (!search_) support::refuse("the search is closed");
        auto answer = use(*search_);
        const std::vector<std::string> notes = search_->take_notes();
        lock.unlock();
        for (const std::string& note : notes) support::note(note);
        return answer;
    }

    void close() {
        const gil_released others_run;
        const std::scoped_lock lock(mutex_);
        search_.reset();
    }

    array_maker to_array;

private:
    std::mutex mutex_;
    std::optional<any_search> search_;
};

nb::object ask(shared_search& self, worker_id worker, bool always) {
    const auto job = self.with([&](any_search& s) { return always ? s.ask(worker) : s.try_ask(worker); });
    if (!job) return nb::none();
    return nb::make_tuple(job->id, self.to_array(job->x), job->seed, job->delay);
}

const char* tell(shared_search& self, std::uint64_t id, nb::handle told, worker_id worker) {
    const asyncopt::outcome result = outcome_of(told);
    using enum asyncopt::receipt;
    switch (self.with([&](any_search& s) { return s.tell(id, result, worker); })) {
    case accepted: return "accepted";
    case repeated: return "repeated";
    case expired: return "expired";
    case shut_out: return "shut_out";
    case self_check: return "self_check";
    case unknown: break;
    }
    return "unknown";
}

nb::object best(shared_search& self) {
    const auto found = self.with([](const any_search& s) { return s.best(); });
    return found ? nb::object(fields_of(*found, self.to_array)) : nb::none();
}

nb::object reason(shared_search& self) {
    const auto met = self.with([](const any_search& s) { return s.reason(); });
    return met ? to_python(to_string(*met)) : nb::none();
}

void suggest(shared_search& self, const std::vector<double>& x) {
    self.with([&](any_search& s) {
        s.suggest(asyncopt::coordinates(x).vector());
        return true;
    });
}

} // namespace

void bind_search(nb::module_& scope) {
    const auto getter = [](auto member) {
        return [member](shared_search& self) { return self.with([&](const any_search& s) { return (s.*member)(); }); };
    };
    nb::class_<shared_search>(scope, "Search")
        .def(nb::init<const nb::list&, const nb::dict&>())
        .def("ask", ask)
        .def("tell", tell)
        .def("suggest", suggest)
        .def("abandon", [](shared_search& self,
                           std::uint64_t id) { return self.with([&](any_search& s) { return s.abandon(id); }); })
        .def("best", best)
        .def("front",
             [](shared_search& self) {
                 return fields_of(self.with([](const any_search& s) { return s.front(); }), self.to_array);
             })
        .def("fit",
             [](shared_search& self) {
                 return fields_of(self.with([](const any_search& s) { return s.fit(); }), self.to_array);
             })
        .def("reason", reason)
        .def("explanation",
             [](shared_search& self) {
                 return to_python(self.with([](const any_search& s) { return s.explanation(); }));
             })
        .def("confirmed", getter(&any_search::confirmed))
        .def("evaluations", getter(&any_search::evaluations))
        .def("failures", getter(&any_search::failures))
        .def("in_flight", getter(&any_search::in_flight))
        .def("close", &shared_search::close);
}

} // namespace starling::python
