#pragma once

#include <asyncopt/detail/runtime/search_interface.hpp>
#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/journal.hpp>

#include <memory>
#include <utility>

namespace starling::asyncopt::detail {

template <validator Validator>
class held_search final : public search_interface {
public:
    held_search(const box& space, const any_updater& updater, const Validator& validator, const search_options& options,
                const journal_file& file, const std::stop_token& stop)
        : journal_(file, space, erase_updater<region>(updater), validator, options, stop) {}

    void suggest(const Eigen::VectorXd& x) override { journal_.suggest(x); }
    bool take_up(const old_result& old) override { return journal_.take_up(old); }
    void set_pool_size(std::int64_t workers) override { journal_.set_pool_size(workers); }
    job<Eigen::VectorXd> ask(worker_id worker) override { return journal_.ask(worker); }
    std::optional<job<Eigen::VectorXd>> try_ask(worker_id worker) override { return journal_.try_ask(worker); }
    receipt tell(std::uint64_t id, const outcome& result, worker_id worker) override {
        return journal_.tell(id, result, worker);
    }
    bool abandon(std::uint64_t id) override { return journal_.abandon(id); }

    std::vector<std::string> take_notes() override {
        std::vector<std::string> notes = std::exchange(first_notes_, {});
        for (std::string& note : journal_.take_notes()) notes.push_back(std::move(note));
        return notes;
    }

    [[nodiscard]] const box& space() const override { return journal_.space(); }
    [[nodiscard]] const search_options& options() const override { return journal_.options(); }
    [[nodiscard]] const std::optional<solution<Eigen::VectorXd>>& best() const override {
        return journal_.search().best();
    }
    [[nodiscard]] std::vector<solution<Eigen::VectorXd>> front() const override { return journal_.search().front(); }
    [[nodiscard]] std::optional<fit_statistics> fit() const override { return journal_.search().fit(); }
    [[nodiscard]] std::optional<stop_reason> reason() const override { return journal_.search().reason(); }
    [[nodiscard]] std::string explanation() const override { return journal_.search().explanation(); }
    [[nodiscard]] bool shut_out(worker_id worker) const override { return journal_.shut_out(worker); }

    [[nodiscard]] search_counts counts() const override {
        const auto& s = journal_.search();
        return {s.evaluations(), s.failures(), s.excused(), s.in_flight(), s.audit(), s.confirmed(), s.noisy()};
    }

private:
    journal<box, erased_updater<region>, Validator> journal_;
    std::vector<std::string> first_notes_ = journal_.notes();
};

template <starling::detail::lazy>
std::unique_ptr<search_interface> make_search(const box& space, const any_updater& updater,
                                              const any_validator& validator, const search_options& options,
                                              const journal_file& file, const std::stop_token& stop) {
    if (const auto rules = chosen_rules(validator))
        return std::make_unique<held_search<validation_rules>>(space, updater, *rules, options, file, stop);
    return std::make_unique<held_search<no_validator>>(space, updater, no_validator{}, options, file, stop);
}

} // namespace starling::asyncopt::detail
