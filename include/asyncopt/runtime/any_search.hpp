#pragma once

#include <asyncopt/detail/runtime/search_interface.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/journal_file.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/runtime/any_updater.hpp>
#include <asyncopt/runtime/any_validator.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/spaces/box.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#ifndef STARLING_COMPILED
#include <asyncopt/detail/runtime/make_search.hpp>
#endif

namespace starling::asyncopt {

/// A `search` of a box whose updater, validator and journal are chosen at run time. Its calls mean what they do there,
/// and give the same jobs. It is a job source. It can be moved, but not copied.
class any_search {
public:
    using genome_type = Eigen::VectorXd;
    using job_type = job<genome_type>;
    using result_type = outcome;

    /// With a path in `file`, it is recorded and resumed as a `journal` is, with `stop`. Throws argument_error or
    /// file_error.
    explicit any_search(const box& space, const any_updater& updater = {}, const any_validator& validator = {},
                        const search_options& options = {}, const journal_file& file = {},
                        const std::stop_token& stop = {})
        : held_(detail::make_search(space, updater, validator, options, file, stop)) {}

    void suggest(const genome_type& x) { held_->suggest(x); }
    bool take_up(const old_result& old) { return held_->take_up(old); }
    void set_pool_size(std::int64_t workers) { held_->set_pool_size(workers); }
    job_type ask(worker_id worker = anonymous) { return held_->ask(worker); }
    std::optional<job_type> try_ask(worker_id worker = anonymous) { return held_->try_ask(worker); }
    receipt tell(std::uint64_t id, const outcome& result, worker_id worker = anonymous) {
        return held_->tell(id, result, worker);
    }
    bool abandon(std::uint64_t id) { return held_->abandon(id); }

    /// The search's notes, after any of the journal's about its resumption.
    std::vector<std::string> take_notes() { return held_->take_notes(); }

    [[nodiscard]] const box& space() const { return held_->space(); }
    [[nodiscard]] const search_options& options() const { return held_->options(); }
    [[nodiscard]] const std::optional<solution<genome_type>>& best() const { return held_->best(); }
    [[nodiscard]] std::vector<solution<genome_type>> front() const { return held_->front(); }
    [[nodiscard]] std::optional<fit_statistics> fit() const { return held_->fit(); }
    [[nodiscard]] bool done() const { return reason().has_value(); }
    [[nodiscard]] std::optional<stop_reason> reason() const { return held_->reason(); }
    [[nodiscard]] std::string explanation() const { return held_->explanation(); }
    [[nodiscard]] bool shut_out(worker_id worker) const { return held_->shut_out(worker); }
    [[nodiscard]] bool confirmed() const { return held_->counts().confirmed; }
    [[nodiscard]] bool noisy() const { return held_->counts().noisy; }
    [[nodiscard]] std::int64_t evaluations() const { return held_->counts().evaluations; }
    [[nodiscard]] std::int64_t failures() const { return held_->counts().failures; }
    [[nodiscard]] std::int64_t excused() const { return held_->counts().excused; }
    [[nodiscard]] std::int64_t in_flight() const { return held_->counts().in_flight; }
    [[nodiscard]] asyncopt::audit audit() const { return held_->counts().audit; }

private:
    std::unique_ptr<detail::search_interface> held_;
};

} // namespace starling::asyncopt
