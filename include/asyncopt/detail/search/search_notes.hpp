#pragma once

#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// What a search has to tell its user, in notes.
class search_notes {
public:
    using namer = std::function<std::string(worker_id)>;

    explicit search_notes(double sign) : sign_(sign) {}

    /// A back end's own words for its workers, such as "rank 3".
    void name_workers(namer names) { names_ = std::move(names); }

    [[nodiscard]] std::string name(worker_id worker) const {
        if (worker == anonymous) return "the fitness";
        return names_ ? names_(worker) : concat("worker ", worker);
    }

    [[nodiscard]] std::string value(score judged) const { return score_text(judged, sign_); }

    [[nodiscard]] std::string compare(const std::string& point, const sample& a, const sample& b) const {
        if (a.worker == b.worker || a.worker == anonymous)
            return concat("at ", point, " the fitness gave ", value(a.judged), " and then ", value(b.judged));
        return concat("at ", point, " ", name(a.worker), " gave ", value(a.judged), " and ", name(b.worker), " gave ",
                      value(b.judged));
    }

    [[nodiscard]] std::string different_models(const std::string& point, const sample& a, const sample& b) const {
        return concat(compare(point, a, b), ", and they keep differing in this way. They do not run the same model on ",
                      "the same data, or one is faulty");
    }

    [[nodiscard]] std::string changed_model(const std::string& point, score before, score after) const {
        return concat("the model or its data has changed: at ", point, " it gave ", value(before), ", and now gives ",
                      value(after), ". Restore it, or start again with a new journal");
    }

    /// Nobody may be reading them, so only a few are kept.
    void note(std::string text) {
        if (notes_.size() < 64) notes_.push_back(std::move(text));
    }

    [[nodiscard]] bool has_notes() const { return !notes_.empty(); }
    std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

    /// The first few workers are named, once each.
    void note_down(worker_id worker, const std::string& cause) {
        latest_cause_ = cause;
        if (named_.size() >= most_named || !named_.insert(worker).second) return;
        note(concat(name(worker), " fails at a point that is known to work, so its failures cost no budget, and it is ",
                    "tried again now and then", named_.size() == most_named ? " (further ones are not named)" : "",
                    ": ", cause));
    }

    /// Of the latest failure at a point that is known to work.
    [[nodiscard]] const std::string& latest_cause() const { return latest_cause_; }

    /// Results contradict each other. The first such message stands.
    void contradict(std::string text) {
        if (!contradiction_) contradiction_ = std::move(text);
    }

    [[nodiscard]] const std::optional<std::string>& contradiction() const { return contradiction_; }

    void start_sitting() {
        notes_.clear();
        named_.clear();
        contradiction_.reset();
    }

private:
    static constexpr std::size_t most_named = 8;

    double sign_;
    namer names_;
    std::vector<std::string> notes_;
    std::set<worker_id> named_;
    std::string latest_cause_;
    std::optional<std::string> contradiction_;
};

} // namespace starling::asyncopt::detail
