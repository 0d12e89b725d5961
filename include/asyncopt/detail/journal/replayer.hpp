#pragma once

#include <asyncopt/detail/journal/point_cells.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/settings.hpp>
#include <asyncopt/detail/search/best_mark.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/box.hpp>
#include <starling/error.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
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
    using selection = typename Search::selection;
    using intake = typename Search::intake;

public:
    /// `search` keeps its address, though it may be made anew there.
    explicit replayer(Search& search) : search_(&search) {}

    struct open_job {
        typename Search::job_type job;
        std::optional<std::uint64_t> checks;
    };

    [[nodiscard]] const auto& cells() const { return cells_; }

    /// The results that have been counted, those that were excused later included.
    [[nodiscard]] std::int64_t counted() const { return search_->evaluations() + refunded(); }
    [[nodiscard]] std::int64_t refunded() const { return search_->board().refunded(); }

    /// The refunds that the rows have. The last one's row may have been cut off.
    [[nodiscard]] std::int64_t recorded_refunds() const {
        return refunded() - std::max<std::int64_t>(0, evaluations_ - search_->evaluations());
    }

    [[nodiscard]] std::optional<open_job> find(std::uint64_t id) const {
        const auto* const open = state().jobs.find(id);
        if (open == nullptr) return std::nullopt;
        return open_job{state().make_job(id, *open), open->sent.checks};
    }

    /// The job that an open one checks, if any.
    [[nodiscard]] std::optional<std::uint64_t> checks(std::uint64_t id) const {
        const auto* const open = state().jobs.find(id);
        return open != nullptr ? open->sent.checks : std::nullopt;
    }

    /// Whether an open job is an ordinary one, within the budget, no check of this worker's own result, and not long
    /// lost.
    [[nodiscard]] bool can_repeat(const open_job& open, [[maybe_unused]] worker_id worker) const {
        if constexpr (Search::validated) {
            if (open.checks && state().validation.has_voted(*open.checks, worker)) return false;
        }
        return open.job.purpose <= purpose::check && open.job.id >= lost_below_ && state().room(-1);
    }

    /// Tells a job that is not open. One that was in flight out of step is adopted, and described in `told`.
    receipt tell_late(std::uint64_t id, const outcome& result, worker_id worker, std::optional<open_job>& told) {
        if (!out_of_step_.contains(id) || state().banned(worker)) return search_->tell(id, result, worker);
        const out_of_step_job sent = std::move(out_of_step_.extract(id).mapped());
        told = {{.id = id, .x = cells_.read(sent.cells)}, sent.checks};
        adopt(*told, result, worker);
        return receipt::accepted;
    }

    /// The results that were adopted in the latest sitting.
    [[nodiscard]] std::int64_t adopted() const { return adopted_; }

    /// Whether an earlier sitting has been given this point.
    [[nodiscard]] bool was_suggested(const std::string& point) const { return suggested_.contains(point); }

    [[nodiscard]] bool was_taken_up(const std::string& point, double value) const {
        return taken_up_.contains({point, mark_of(value, 0)});
    }

    [[nodiscard]] auto admitted(const genome& x) const { return state().proposer.rules().admitted(x); }
    [[nodiscard]] std::optional<outcome> mismatch(const outcome& result) const {
        return search_->board().mismatch(result);
    }

    /// A search that wrote version 1 made no repeats or probes, and held no failure back.
    void play(const journal_row& row, int version) {
        const std::uint64_t id = row.job.value_or(0);
        switch (row.event) {
        case entry::ask: return ask(id, row, version);
        case entry::tell:
            ++evaluations_;
            tell(id, row);
            if (version == 1) finish_as_version_1();
            return;
        case entry::uncounted: return tell_uncounted(id, row);
        case entry::excused: evaluations_ -= static_cast<std::int64_t>(row.value); return;
        case entry::noise: return find_noisy();
        case entry::ignored: return ignore(id, row);
        case entry::abandon: return abandon(id);
        case entry::suggest: return suggest(row.x);
        case entry::old: return take_up(row);
        case entry::best: return note_best(row);
        case entry::pool: return set_pool_size(static_cast<std::int64_t>(std::clamp(row.value, 0.0, 1e9)));
        case entry::limits: return set_limits(with_limits(search_->options(), row.text()));
        case entry::start: return static_cast<void>(start_sitting(version));
        default: return;
        }
    }

    void set_limits(const search_options& limits) { state().set_limits(limits); }

    /// Makes the counts and the best those of the rows, where adopted results could not.
    void catch_up() {
        auto& proposer = state().proposer;
        proposer.board().refund(search_->evaluations() - evaluations_);
        const std::optional<solution<genome>> best = std::exchange(best_, std::nullopt);
        if (!best || !proposer.allows(best->x)) return;
        const score judged = proposer.board().judge(best->value, best->violation);
        if (search_->noisy()) {
            proposer.board().replace(best->x, judged, best->samples, std::numeric_limits<double>::infinity());
        } else if (proposer.board().record() < judged) {
            proposer.board().withdraw();
            proposer.offer_as_best(proposer.foreign(best->x), judged, {});
        }
    }

    /// Gives the jobs that are in flight, which from now on belong to no worker.
    std::vector<std::uint64_t> start_sitting(int version) {
        for (const std::string& point : std::exchange(unanswered_, {})) search_->suggest(cells_.read(point));
        catch_up();
        state().next_id = std::max(state().next_id, next_id_);
        // Without a pool's promise, nobody has said which of the open jobs are lost.
        const std::uint64_t longest_wait = 16 + 2 * longest_lag_;
        lost_below_ = state().workers.promised() > 0 ? 0 : next_id_ - std::min(next_id_, longest_wait);
        state().start_sitting(version > 1);
        in_step_ = true;
        adopted_ = 0;
        std::vector<std::uint64_t> ids = state().jobs.ids();
        for (const std::uint64_t id : ids) state().jobs.find(id)->sent.asker = anonymous;
        return ids;
    }

private:
    /// A job that went out while the search was out of step.
    struct out_of_step_job {
        std::string cells;
        std::optional<std::uint64_t> checks;
    };

    [[nodiscard]] auto& state() const { return search_->state_; }

    /// Another release, or another validator, may need a larger pool than the recorded one.
    void set_pool_size(std::int64_t workers) {
        try {
            search_->set_pool_size(workers);
        } catch (const argument_error&) {
            in_step_ = false;
        }
    }

    void ask(std::uint64_t id, const journal_row& row, int version) {
        next_id_ = std::max(next_id_, id + 1);
        if (in_step_) {
            const std::uint64_t first_new = state().next_id;
            const auto job = version > 1
                                 ? search_->ask(row.worker)
                                 : search_->send(selection::choose_ordinary(state(), row.worker, false), row.worker);
            in_step_ = job.id == id && checks(id) == row.checks && cells_.match(job.x, row.x) &&
                       row.note == purpose_notes.at(static_cast<std::size_t>(job.purpose));
            if (!in_step_ && job.id >= first_new) search_->abandon(job.id);
        }
        if (!in_step_ && !find(id) && row.note.empty()) out_of_step_[id] = {std::string(row.x), row.checks};
    }

    void abandon(std::uint64_t id) {
        search_->abandon(id);
        out_of_step_.erase(id);
    }

    void finish_as_version_1() {
        if (state().failures.holds_any()) {
            intake::release_failures(state());
            state().review();
        }
        state().finished = state().proposer.board().reason().has_value();
    }

    void tell(std::uint64_t id, const journal_row& row) {
        const outcome result = row.result();
        longest_lag_ = std::max(longest_lag_, next_id_ - std::min(next_id_, id));
        if (out_of_step_.empty() || out_of_step_.erase(id) == 0) {
            if ((in_step_ || find(id)) && search_->tell(id, result, row.worker) == receipt::accepted) return;
            in_step_ = false;
        }
        adopted_ += in_step_ ? 0 : 1;
        unanswered_.erase(std::string(row.x));
        adopt({{.id = id, .x = cells_.read(row.x)}, row.checks}, result, row.worker);
    }

    /// It was outside the budget, so there is nothing to adopt.
    void tell_uncounted(std::uint64_t id, const journal_row& row) {
        if (!in_step_) return abandon(id);
        search_->tell(id, row.result(), row.worker);
    }

    void adopt(const open_job& told, const outcome& result, worker_id worker) {
        intake::adopt(state(), state().proposer.foreign(told.job.x), result, worker, told.checks.value_or(told.job.id),
                      told.checks.has_value());
    }

    void find_noisy() {
        if (search_->noisy()) return;
        in_step_ = false;
        state().proposer.find_noisy({}, {});
        state().restart();
    }

    /// A result that was refused then stays refused.
    void ignore(std::uint64_t id, const journal_row& row) {
        if (!find(id) || state().banned(row.worker)) search_->tell(id, row.result(), row.worker);
    }

    void suggest(std::string_view point) {
        suggested_.emplace(point);
        if (in_step_) {
            search_->suggest(cells_.read(point));
        } else {
            unanswered_.emplace(point);
        }
    }

    void take_up([[maybe_unused]] const journal_row& row) {
        if constexpr (std::same_as<typename Search::space_type, box>) {
            taken_up_.emplace(row.x, mark_of(row.value, 0));
            search_->take_up({cells_.read(row.x), row.result()});
        }
    }

    /// Adopted results can neither rebuild a noisy search's means nor show that a value was withdrawn.
    void note_best(const journal_row& row) {
        if (in_step_ || (row.samples() == 1 && (Search::validated || search_->noisy()))) return;
        best_ = {cells_.read(row.x), row.value, row.result().violation(), row.samples()};
    }

    Search* search_;
    point_cells<typename Search::space_type> cells_{search_->space()};
    std::set<std::string> suggested_;
    std::set<std::pair<std::string, best_mark>> taken_up_;
    std::set<std::string> unanswered_; ///< suggested out of step, and not yet told
    std::map<std::uint64_t, out_of_step_job> out_of_step_;
    std::optional<solution<genome>> best_; ///< as recorded out of step
    std::uint64_t next_id_ = 0;
    std::uint64_t longest_lag_ = 0; ///< the most jobs that went out while one that came back was away
    std::uint64_t lost_below_ = 0;
    std::int64_t evaluations_ = 0; ///< by the rows
    std::int64_t adopted_ = 0;
    bool in_step_ = true;
};

} // namespace starling::asyncopt::detail
