#pragma once

#include <asyncopt/detail/backends/mpi/dispatcher.hpp>
#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/detail/run/watchdog.hpp>
#include <asyncopt/detail/search/best_mark.hpp>
#include <asyncopt/job.hpp>
#include <starling/detail/mpi/communicator.hpp>
#include <starling/detail/mpi/mailbox.hpp>
#include <starling/support/text.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// One rank's post among islands: "m POINT" for a migrant, and a last word from each rank to all. That is "d SUMMARY",
/// or "s SUMMARY" or "x ERROR", which ask the others to stop.
class migration_mailbox {
public:
    explicit migration_mailbox(const mpi::communicator& ranks)
        : rank_(ranks.rank()), post_(ranks, others(ranks)), last_words_(static_cast<std::size_t>(ranks.size())) {}

    [[nodiscard]] std::stop_source& stop() { return stop_; }

    void send(int to, const std::string& point) {
        if (last_words_[static_cast<std::size_t>(to)].empty()) post_.send(to, support::concat("m ", point));
    }

    /// All that have arrived, so that no last word waits behind them.
    std::vector<std::string> migrants() {
        std::vector<std::string> points;
        while (const auto letter = post_.poll()) {
            if (letter->text && letter->text->starts_with("m ")) points.push_back(letter->text->substr(2));
            file(*letter);
        }
        return points;
    }

    /// Gives every rank's last word, once all have come. That of a rank that has died is "-".
    const std::vector<std::string>& close(const std::string& own) {
        for (int rank = 0; rank < std::ssize(last_words_); ++rank) {
            if (rank != rank_) post_.send(rank, own);
        }
        file({rank_, own});
        while (closed_ < last_words_.size()) file(post_.wait());
        return last_words_;
    }

private:
    static std::vector<int> others(const mpi::communicator& ranks) {
        std::vector<int> all;
        for (int rank = 0; rank < ranks.size(); ++rank) {
            if (rank != ranks.rank()) all.push_back(rank);
        }
        return all;
    }

    void file(const mpi::mailbox::letter& letter) {
        const std::string text = letter.text.value_or("-");
        std::string& word = last_words_[static_cast<std::size_t>(letter.from)];
        if (text.starts_with('m') || !word.empty()) return;
        word = text;
        ++closed_;
        if (text.starts_with('s') || text.starts_with('x')) stop_.request_stop();
    }

    int rank_;
    mpi::mailbox post_;
    std::vector<std::string> last_words_;
    std::size_t closed_ = 0;
    std::stop_source stop_;
};

/// A monitor that sends its best to some ranks now and then, and evaluates what arrives.
template <class Controller>
class island_source {
public:
    using job_type = typename Controller::job_type;
    using result_type = typename Controller::result_type;

    island_source(Controller& home, migration_mailbox& port, std::set<int> neighbors, std::int64_t interval)
        : home_(&home), port_(&port), neighbors_(std::move(neighbors)), interval_(interval) {}

    void abandon(std::uint64_t id) { home_->abandon(id); }
    [[nodiscard]] bool done() const { return home_->done(); }
    [[nodiscard]] bool shut_out(worker_id worker) const { return home_->shut_out(worker); }
    void set_pool_size(std::int64_t workers) { home_->set_pool_size(workers); }
    std::optional<job_type> try_ask(worker_id worker) { return home_->try_ask(worker); }

    void tell(std::uint64_t id, const result_type& told, worker_id worker) {
        home_->tell(id, told, worker);
        // A quicker neighbour must not fill this island's whole time with its migrants.
        const std::vector<std::string> points = port_->migrants();
        for (auto point = points.rbegin(); point != points.rend() && ++arrivals_ <= 4 * std::ssize(neighbors_) + 4;
             ++point)
            home_->suggest(home_->space().read(*point));
        const auto& best = home_->search().best();
        if (home_->search().evaluations() % interval_ != 0) return;
        arrivals_ = 0;
        if (!best || std::exchange(sent_, mark_of(best)) == mark_of(best)) return;
        for (const int rank : neighbors_) port_->send(rank, std::string(home_->space().write(best->x)));
    }

private:
    Controller* home_;
    migration_mailbox* port_;
    std::set<int> neighbors_;
    std::int64_t interval_;
    std::int64_t arrivals_ = 0; ///< since the last migration
    best_mark sent_;
};

} // namespace starling::asyncopt::detail
