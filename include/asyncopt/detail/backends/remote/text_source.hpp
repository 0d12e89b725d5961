#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/detail/journal/point_cells.hpp>
#include <asyncopt/detail/search/search_notes.hpp>
#include <asyncopt/executors/job_source.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

struct text_job {
    std::uint64_t id = 0;
    std::string text;
    asyncopt::purpose purpose = purpose::explore;
    int patience = 0;
};

/// The counts of a search.
struct search_status {
    std::int64_t evaluations = 0;
    std::int64_t in_flight = 0;
    asyncopt::audit audit{};
    std::optional<double> best{};
    bool finished = false; ///< by a stopping rule, and not only for this sitting
};

/// A job source whose jobs and results are text. The coordinators of remote workers are written against it, and so are
/// compiled once for all policies; a virtual call is nothing beside a message.
class text_source {
public:
    text_source() = default;
    text_source(const text_source&) = delete;
    text_source(text_source&&) = delete;
    text_source& operator=(const text_source&) = delete;
    text_source& operator=(text_source&&) = delete;
    virtual ~text_source() = default;

    /// A job that has a delay is kept back until that has passed.
    virtual std::optional<text_job> try_ask(worker_id worker) = 0;

    /// For a queue, the same, but only if the job is the probe of a broken worker.
    virtual std::optional<text_job> try_probe() = 0;

    /// Those that get only probes.
    [[nodiscard]] virtual std::vector<worker_id> broken() const = 0;

    /// Whether any is kept back, so that time alone will bring a job.
    [[nodiscard]] virtual bool keeps_back() const = 0;

    /// Empty, with nothing changed, if the text is no result.
    virtual std::optional<receipt> tell(std::uint64_t id, std::string_view result, worker_id worker) = 0;

    /// False if the source cannot do without the job.
    virtual bool abandon(std::uint64_t id) = 0;
    virtual void set_pool_size(std::int64_t workers) = 0;
    virtual void name_workers(search_notes::namer names) = 0;

    /// No two jobs can share files or state.
    virtual void declare_isolated() = 0;
    [[nodiscard]] virtual bool done() const = 0;
    [[nodiscard]] virtual bool shut_out(worker_id worker) const = 0;

    /// The workers that should not take an open job.
    [[nodiscard]] virtual std::vector<worker_id> barred(std::uint64_t id) const = 0;
    [[nodiscard]] virtual search_status status() const = 0;
    [[nodiscard]] virtual std::string space() const = 0;
};

/// A source that says how its own jobs and results are written.
template <class Source>
concept writes_itself = requires(const Source& source, const typename Source::job_type& job,
                                 const typename Source::result_type& result, std::string_view text) {
    { source.write_job(job) } -> std::convertible_to<std::string>;
    { source.read_job(text) } -> std::same_as<typename Source::job_type>;
    { source.write_result(result) } -> std::convertible_to<std::string>;
    { source.read_result(text) } -> std::same_as<typename Source::result_type>;
};

/// The same calls for a search over a space.
template <search_space Space>
struct space_codec {
    const Space* space;

    [[nodiscard]] std::string write_job(const job<typename Space::genome_type>& sent) const {
        return detail::write_job(*space, sent);
    }
    [[nodiscard]] auto read_job(std::string_view text) const { return detail::read_job(*space, text); }
    static std::string write_result(const outcome& result) { return write_outcome(result); }
    static outcome read_result(std::string_view text) { return read_outcome(text); }
};

template <job_source Source>
decltype(auto) codec_of(const Source& source) {
    if constexpr (writes_itself<Source>) {
        return (source);
    } else {
        static_assert(
            requires { source.space(); },
            "asyncopt: to leave the process, a source needs write_job, read_job, write_result and read_result");
        return space_codec{&source.space()};
    }
}

template <job_source Source>
class source_as_text final : public text_source {
public:
    explicit source_as_text(Source& source) : source_(&source) {}

    std::optional<text_job> try_ask(worker_id worker) override {
        return next_job(worker, [] { return true; });
    }

    std::optional<text_job> try_probe() override {
        return next_job(anonymous, [&] {
            if constexpr (requires { source_->recovery_due(); }) return source_->recovery_due();
            return false;
        });
    }

    [[nodiscard]] std::vector<worker_id> broken() const override {
        if constexpr (requires { source_->recovery_due(); }) return source_->broken();
        return {};
    }

    [[nodiscard]] bool keeps_back() const override { return !delayed_.empty(); }

    std::optional<receipt> tell(std::uint64_t id, std::string_view text, worker_id worker) override {
        std::optional<decltype(codec_of(*source_).read_result(text))> result;
        try {
            result.emplace(codec_of(*source_).read_result(text));
        } catch (const argument_error&) {
            return std::nullopt;
        }
        if constexpr (std::same_as<decltype(result), std::optional<outcome>>) compare_constraints(worker, *result);
        // NOLINTNEXTLINE(bugprone-optional-value-conversion): some sources take no optional
        const auto told = [&] { return source_->tell(static_cast<id_type>(id), std::move(*result), worker); };
        if constexpr (std::same_as<decltype(told()), receipt>) {
            const receipt answer = told();
            if constexpr (requires { source_->take_notes(); }) {
                for (const std::string& note : source_->take_notes()) support::note(note);
            }
            return answer;
        } else {
            told();
            return receipt::accepted;
        }
    }

    bool abandon([[maybe_unused]] std::uint64_t id) override {
        constexpr bool can = requires { source_->abandon(id_type{}); };
        if constexpr (can) source_->abandon(static_cast<id_type>(id));
        return can;
    }

    void set_pool_size(std::int64_t workers) override { announce_workers(*source_, workers); }

    void name_workers([[maybe_unused]] search_notes::namer names) override {
        if constexpr (requires { source_->name_workers(names); }) source_->name_workers(std::move(names));
    }

    void declare_isolated() override {
        if constexpr (requires { source_->declare_isolated(); }) source_->declare_isolated();
    }

    [[nodiscard]] bool done() const override { return source_->done(); }
    [[nodiscard]] bool shut_out(worker_id worker) const override { return is_shut_out(*source_, worker); }

    [[nodiscard]] std::vector<worker_id> barred([[maybe_unused]] std::uint64_t id) const override {
        if constexpr (requires { source_->search(); }) return source_->search().barred(id);
        return {};
    }

    [[nodiscard]] search_status status() const override {
        if constexpr (requires { source_->search(); }) {
            const auto& search = source_->search();
            const auto& best = search.best();
            return {search.evaluations(), search.in_flight(), search.audit(),
                    best ? std::optional(best->value) : std::nullopt, search.done()};
        }
        return {};
    }

    [[nodiscard]] std::string space() const override {
        if constexpr (requires { source_->space(); }) return describe(source_->space());
        return {};
    }

private:
    using id_type = decltype(Source::job_type::id);
    using clock = std::chrono::steady_clock;

    template <std::predicate MayAsk>
    std::optional<text_job> next_job(worker_id worker, const MayAsk& may_ask) {
        const auto first = delayed_.lower_bound({worker, clock::time_point::min()});
        if (first != delayed_.end() && first->first.first == worker && first->first.second <= clock::now() && !done())
            return std::move(delayed_.extract(first).mapped());
        while (const auto job = may_ask() ? source_->try_ask(worker) : std::nullopt) {
            text_job written{static_cast<std::uint64_t>(job->id), codec_of(*source_).write_job(*job)};
            if constexpr (!writes_itself<Source>) {
                written.purpose = job->purpose;
                written.patience = job->patience;
            }
            const std::chrono::duration<double> delay(delay_of(*job));
            if (delay.count() <= 0) return written;
            delayed_.emplace(std::pair(worker, clock::now() + std::chrono::ceil<clock::duration>(delay)),
                             std::move(written));
        }
        return std::nullopt;
    }

    void compare_constraints(worker_id worker, const outcome& result) {
        if (result.failed() || noted_constraints_) return;
        if (!first_) first_.emplace(worker, result.constraints().size());
        noted_constraints_ = first_->first != worker && first_->second != result.constraints().size();
        if (!noted_constraints_) return;
        support::note("worker ", worker, " gives ", result.constraints().size(), " constraints, but worker ",
                      first_->first, " gave ", first_->second, "; if their models differ, the result is wrong");
    }

    Source* source_;
    std::multimap<std::pair<worker_id, clock::time_point>, text_job> delayed_; ///< by who asked, and when it is due
    std::optional<std::pair<worker_id, std::size_t>> first_; ///< who gave a value first, with how many constraints
    bool noted_constraints_ = false;
};

} // namespace starling::asyncopt::detail
