#pragma once

#include <asyncopt/detail/journal/point_cells.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/settings.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/solution.hpp>
#include <starling/error.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Plays a journal's rows into a search, and is the journal's way to the search's insides.
///
/// While each ask gives the recorded job, the search is *in step*. After one that does not, the rest of that sitting's
/// results are adopted instead. The state then is the one that the next sitting began with, if this release made it,
/// so each sitting starts in step again.
template <class Search>
class replayer {
    using genome = typename Search::genome_type;

public:
    explicit replayer(Search& search) : search_(&search) {}

    struct open_job {
        typename Search::job_type job;
        std::optional<std::uint64_t> checks;
    };

    [[nodiscard]] const auto& space() const { return search_->plan_.space(); }

    [[nodiscard]] std::optional<open_job> find(std::uint64_t id) const {
        const auto* const open = search_->jobs_.find(id);
        if (open == nullptr) return std::nullopt;
        return open_job{search_->make_job(id, *open), open->checks()};
    }

    /// The job that an open one checks, if any.
    [[nodiscard]] std::optional<std::uint64_t> checks(std::uint64_t id) const {
        const auto* const open = search_->jobs_.find(id);
        return open != nullptr ? open->checks() : std::nullopt;
    }

    /// Whether an open job is within the budget, no check of this worker's own result, and not long lost.
    [[nodiscard]] bool can_repeat(const open_job& open, [[maybe_unused]] worker_id worker) const {
        if constexpr (Search::validated) {
            if (open.checks && search_->validation_.has_voted(*open.checks, worker)) return false;
        }
        return open.job.id >= lost_below_ && search_->plan_.board().affords(search_->in_flight());
    }

    /// Tells a job that is not open. One that was in flight out of step is adopted, and described in `told`.
    receipt tell_late(std::uint64_t id, const outcome& result, worker_id worker, std::optional<open_job>& told) {
        if (!strays_.contains(id) || search_->shut_out(worker)) return search_->tell(id, result, worker);
        const stray sent = std::move(strays_.extract(id).mapped());
        told = {{.id = id, .x = read_point(space(), sent.cells)}, sent.checks};
        adopt(*told, result, worker);
        return receipt::accepted;
    }

    /// The results that were adopted in the latest sitting.
    [[nodiscard]] std::int64_t adopted() const { return adopted_; }

    /// Whether an earlier sitting has been given this point.
    [[nodiscard]] bool was_suggested(const std::string& cells) const { return suggested_.contains(cells); }

    void play(const journal_row& row) {
        const std::uint64_t id = row.job.value_or(0);
        switch (row.event) {
        case entry::ask: return ask(id, row);
        case entry::tell: return tell(id, row);
        case entry::ignored: return ignore(id, row);
        case entry::abandon: return abandon(id);
        case entry::suggest: return suggest(row.x);
        case entry::best: return note_best(row);
        case entry::pool: return set_pool_size(static_cast<std::int64_t>(std::clamp(row.value, 0.0, 1e9)));
        case entry::limits: return set_limits(with_limits(search_->plan_.board().options(), row.text()));
        case entry::start: return static_cast<void>(start_sitting());
        default: return;
        }
    }

    void set_limits(const search_options& limits) {
        search_->plan_.set_limits(limits);
        search_->review();
    }

    /// Gives the jobs that are in flight, which from now on belong to no worker.
    std::vector<std::uint64_t> start_sitting() {
        for (const std::string& cells : std::exchange(unanswered_, {})) search_->suggest(read_point(space(), cells));
        if (champion_) {
            auto& board = search_->plan_.board();
            board.replace(champion_->x, board.judge(champion_->value, champion_->violation), champion_->samples,
                          std::numeric_limits<double>::infinity());
            champion_.reset();
        }
        search_->next_id_ = std::max(search_->next_id_, next_id_);
        // Without a pool's promise, nobody has said which of the open jobs are lost.
        const std::uint64_t patience = 16 + 2 * longest_lag_;
        lost_below_ = search_->pool_size_ > 0 ? 0 : next_id_ - std::min(next_id_, patience);
        search_->set_pool_size(0);
        search_->plan_.board().start_sitting();
        if constexpr (Search::validated) search_->validation_.start_sitting();
        if (search_->evaluations() > 0) search_->review();
        in_step_ = true;
        adopted_ = 0;
        std::vector<std::uint64_t> ids = search_->jobs_.ids();
        for (const std::uint64_t id : ids) Search::disown(*search_->jobs_.find(id));
        return ids;
    }

private:
    /// A job that went out while the search was out of step.
    struct stray {
        std::string cells;
        std::optional<std::uint64_t> checks;
    };

    /// Another release, or another validator, may need a larger pool than the recorded one.
    void set_pool_size(std::int64_t workers) {
        try {
            search_->set_pool_size(workers);
        } catch (const argument_error&) {
            in_step_ = false;
        }
    }

    void ask(std::uint64_t id, const journal_row& row) {
        next_id_ = std::max(next_id_, id + 1);
        if (in_step_) {
            const std::uint64_t first_new = search_->next_id_;
            const auto job = search_->ask(row.worker);
            in_step_ = job.id == id && checks(id) == row.checks && is_point(space(), job.x, row.x);
            if (!in_step_ && job.id >= first_new) search_->abandon(job.id);
        }
        if (!in_step_ && !find(id)) strays_[id] = {std::string(row.x), row.checks};
    }

    void abandon(std::uint64_t id) {
        search_->abandon(id);
        strays_.erase(id);
    }

    void tell(std::uint64_t id, const journal_row& row) {
        const outcome result = row.result();
        longest_lag_ = std::max(longest_lag_, next_id_ - std::min(next_id_, id));
        if (strays_.empty() || strays_.erase(id) == 0) {
            if ((in_step_ || find(id)) && search_->tell(id, result, row.worker) == receipt::accepted) return;
            in_step_ = false;
        }
        adopted_ += in_step_ ? 0 : 1;
        unanswered_.erase(std::string(row.x));
        adopt({{.id = id, .x = read_point(space(), row.x)}, row.checks}, result, row.worker);
    }

    void adopt(const open_job& told, const outcome& result, [[maybe_unused]] worker_id worker) {
        auto& plan = search_->plan_;
        const auto point = plan.foreign(told.job.x);
        const score judged = plan.board().count(result);
        if constexpr (Search::validated) {
            if (!search_->shut_out(worker)) {
                search_->validation_.hear_foreign(plan, told.checks.value_or(told.job.id), told.checks.has_value(),
                                                  point, {worker, result, judged});
            }
        } else {
            plan.learn(point, judged, result.constraints());
            plan.credit(point, judged);
        }
        search_->review();
    }

    /// A result that was refused then stays refused.
    void ignore(std::uint64_t id, const journal_row& row) {
        if (!find(id) || search_->shut_out(row.worker)) search_->tell(id, row.result(), row.worker);
    }

    void suggest(std::string_view cells) {
        suggested_.emplace(cells);
        if (in_step_) {
            search_->suggest(read_point(space(), cells));
        } else {
            unanswered_.emplace(cells);
        }
    }

    /// Adopted results cannot rebuild a noisy search's means, so the recorded one is kept.
    void note_best(const journal_row& row) {
        if (in_step_ || row.samples() == 1) return;
        champion_ = {read_point(space(), row.x), row.value, row.result().violation(), row.samples()};
    }

    Search* search_;
    std::set<std::string> suggested_;
    std::set<std::string> unanswered_; ///< suggested out of step, and not yet told
    std::map<std::uint64_t, stray> strays_;
    std::optional<solution<genome>> champion_;
    std::uint64_t next_id_ = 0;
    std::uint64_t longest_lag_ = 0; ///< the most jobs that went out while one that came back was away
    std::uint64_t lost_below_ = 0;
    std::int64_t adopted_ = 0;
    bool in_step_ = true;
};

} // namespace starling::asyncopt::detail
