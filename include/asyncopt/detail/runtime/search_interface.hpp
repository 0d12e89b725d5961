#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/fit_statistics.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/journal_file.hpp>
#include <asyncopt/old_result.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/runtime/any_updater.hpp>
#include <asyncopt/runtime/any_validator.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/stop_reason.hpp>
#include <starling/detail/compiled.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace starling::asyncopt::detail {

/// What an `any_search` holds: a search with a validator, or one without.
struct search_interface { // NOLINT(*-special-member-functions): it is never copied
    struct search_counts {
        std::int64_t evaluations = 0;
        std::int64_t failures = 0;
        std::int64_t excused = 0;
        std::int64_t in_flight = 0;
        asyncopt::audit audit{};
        bool confirmed = false;
        bool noisy = false;
    };

    virtual ~search_interface() = default;
    virtual void suggest(const Eigen::VectorXd& x) = 0;
    virtual bool take_up(const old_result& old) = 0;
    virtual void set_pool_size(std::int64_t workers) = 0;
    virtual job<Eigen::VectorXd> ask(worker_id worker) = 0;
    virtual std::optional<job<Eigen::VectorXd>> try_ask(worker_id worker) = 0;
    virtual receipt tell(std::uint64_t id, const outcome& result, worker_id worker) = 0;
    virtual bool abandon(std::uint64_t id) = 0;
    virtual std::vector<std::string> take_notes() = 0;
    [[nodiscard]] virtual const box& space() const = 0;
    [[nodiscard]] virtual const search_options& options() const = 0;
    [[nodiscard]] virtual const std::optional<solution<Eigen::VectorXd>>& best() const = 0;
    [[nodiscard]] virtual std::vector<solution<Eigen::VectorXd>> front() const = 0;
    [[nodiscard]] virtual std::optional<fit_statistics> fit() const = 0;
    [[nodiscard]] virtual std::optional<stop_reason> reason() const = 0;
    [[nodiscard]] virtual std::string explanation() const = 0;
    [[nodiscard]] virtual bool shut_out(worker_id worker) const = 0;
    [[nodiscard]] virtual search_counts counts() const = 0;
};

template <starling::detail::lazy = void>
std::unique_ptr<search_interface> make_search(const box& space, const any_updater& updater,
                                              const any_validator& validator, const search_options& options,
                                              const journal_file& file, const std::stop_token& stop);

} // namespace starling::asyncopt::detail
