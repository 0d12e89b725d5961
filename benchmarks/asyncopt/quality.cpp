// How good the default optimiser's answers are for the evaluations spent, beside pagmo's.

#include "../chart.hpp"
#include "../measure.hpp"
#include "benchmarks.hpp"
#include "problems.hpp"
#include "solvers.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iostream>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

/// Every solver on every problem of a suite, for the seeds 1, 2, ... Starling is solver 0.
class contest {
public:
    contest(const suite& make, const std::vector<solver>& peers, std::int64_t budget_per_dimension, std::size_t seeds)
        : problems(make(1)), solvers{starling_default()}, per_dimension_(budget_per_dimension), seeds_(seeds) {
        solvers.insert(solvers.end(), peers.begin(), peers.end());
        traces_.resize(solvers.size() * problems.size() * seeds);
#pragma omp parallel for schedule(dynamic)
        for (std::size_t i = 0; i < traces_.size(); ++i) {
            const std::uint64_t seed = i % seeds + 1;
            const std::size_t p = i / seeds % problems.size();
            traces_[i] = solvers[i / seeds / problems.size()].run(make(seed)[p], budget(p), seed);
        }
    }

    [[nodiscard]] std::int64_t budget(std::size_t p) const { return per_dimension_ * problems[p].space.dimension(); }

    /// One figure for each seed.
    [[nodiscard]] std::vector<double> each(std::size_t s, std::size_t p,
                                           const std::function<double(const trace&)>& figure) const {
        std::vector<double> figures(seeds_);
        for (std::size_t k = 0; k < seeds_; ++k) figures[k] = figure(traces_[(s * problems.size() + p) * seeds_ + k]);
        return figures;
    }

    [[nodiscard]] std::vector<double> costs(std::size_t s, std::size_t p) const {
        return each(s, p, [&](const trace& t) { return t.evaluations_to(problems[p].solved_at); });
    }

    [[nodiscard]] std::int64_t solved(std::size_t s, std::size_t p) const {
        return std::ranges::count_if(costs(s, p), [](double cost) { return std::isfinite(cost); });
    }

    [[nodiscard]] double median_error(std::size_t s, std::size_t p, std::int64_t evaluations) const {
        const auto error = [&](const trace& t) { return std::max(problems[p].solved_at, t.error_after(evaluations)); };
        return median(each(s, p, error));
    }

    /// The share of the 11 errors 1e2, 1e1, ... 1e-8 that the runs reached.
    [[nodiscard]] double targets(std::size_t s, std::size_t p) const {
        double reached = 0;
        for (const double error : each(s, p, [&](const trace& t) { return t.error_after(budget(p)); })) {
            for (int exponent = -8; exponent <= 2; ++exponent) reached += error <= std::pow(10, exponent) ? 1 : 0;
        }
        return reached / 11 / static_cast<double>(seeds_);
    }

    /// A row with one cell for each solver.
    void print(const std::string& title, const std::function<std::string(std::size_t)>& cell) const {
        std::vector<std::string> row{title};
        for (std::size_t s = 0; s < solvers.size(); ++s) row.push_back(cell(s));
        print_row(row);
    }

    void print_heading(const std::string& title) const {
        print(title, [&](std::size_t s) { return solvers[s].name; });
    }

    /// A row with each solver's mean of a figure over the problems.
    void print_mean(const std::string& title, const std::function<double(std::size_t, std::size_t)>& figure) const {
        print(title, [&](std::size_t s) {
            double sum = 0;
            for (std::size_t p = 0; p < problems.size(); ++p) sum += figure(s, p);
            return fixed(sum / static_cast<double>(problems.size()), 3);
        });
    }

    /// The median error at 60 budgets, for plot.py.
    void write_curves(const std::filesystem::path& file) const {
        chart drawn(file, "evaluations", "median error");
        for (std::size_t p = 0; p < problems.size(); ++p) {
            for (std::size_t s = 0; s < solvers.size(); ++s) {
                const std::string name = solvers[s].name == "starling" ? "Starling" : concat("pagmo ", solvers[s].name);
                for (int k = 1; k <= 60; ++k) {
                    const std::int64_t spent = std::lround(std::pow(static_cast<double>(budget(p)), k / 60.0));
                    drawn.add(problems[p].name, name, spent, median_error(s, p, spent));
                }
            }
        }
        drawn.save();
    }

    std::vector<problem> problems;
    std::vector<solver> solvers;

private:
    std::vector<trace> traces_;
    std::int64_t per_dimension_;
    std::size_t seeds_;
};

std::vector<solver> usual_peers() {
    return {pagmo_solver("cmaes", 20), pagmo_solver("de1220", 50), pagmo_solver("sade", 50), pagmo_solver("de", 50)};
}

void report_targets(const std::string& title, const contest& runs) {
    runs.print_heading(title);
    runs.print_mean("share of targets", [&](std::size_t s, std::size_t p) { return runs.targets(s, p); });
    const auto error = [&](std::size_t s, std::size_t p) { return runs.median_error(s, p, runs.budget(p)); };
    runs.print_mean("mean log10 error", [&](std::size_t s, std::size_t p) { return std::log10(error(s, p)); });
    runs.print_mean("share no worse than it",
                    [&](std::size_t s, std::size_t p) { return error(0, p) <= error(s, p) ? 1 : 0; });
}

} // namespace

void classic(const std::filesystem::path& results) {
    std::vector<solver> peers = usual_peers();
    peers.insert(peers.end(), {pagmo_solver("cmaes", 12), pagmo_solver("de1220", 20), pagmo_solver("sade", 20)});
    std::vector<double> ratios;
    std::int64_t solved = 0;
    for (const int dimension : {10, 30}) {
        const contest runs(classic_five(dimension), peers, 10'000, 10);
        runs.print_heading(concat("d = ", dimension));
        for (std::size_t p = 0; p < runs.problems.size(); ++p) {
            // A peer is judged by the runs that it solved, however few; Starling by all of its runs.
            double best_peer = std::numeric_limits<double>::infinity();
            runs.print(runs.problems[p].name, [&](std::size_t s) {
                std::vector<double> costs = runs.costs(s, p);
                if (s > 0) std::erase_if(costs, [](double cost) { return std::isinf(cost); });
                if (costs.empty()) return std::string("never");
                if (s > 0) best_peer = std::min(best_peer, median(costs));
                return fixed(median(costs), 0) + (runs.solved(s, p) < 10 ? concat(" (", runs.solved(s, p), ")") : "");
            });
            ratios.push_back(median(runs.costs(0, p)) / std::min(best_peer, static_cast<double>(runs.budget(p))));
            solved += runs.solved(0, p);
        }
        runs.write_curves(results / concat("classic_", dimension, ".csv"));
    }
    std::cout << "solved " << solved << " of 100, in " << fixed(geometric_mean(ratios), 3)
              << " times the evaluations of pagmo's best for each problem (geometric mean)\n";
}

void cec2013(const std::filesystem::path& results) {
    const contest runs(cec_2013(10), usual_peers(), 10'000, 3);
    report_targets("CEC 2013, d = 10", runs);
    runs.write_curves(results / "cec2013.csv");
}

void cec2014(const std::filesystem::path& results) {
    const contest runs(cec_2014(10), usual_peers(), 10'000, 3);
    report_targets("CEC 2014, d = 10", runs);
    runs.write_curves(results / "cec2014.csv");
}

void short_runs(const std::filesystem::path& /*results*/) {
    const std::vector<solver> peers{pagmo_solver("cmaes", 10), pagmo_solver("de1220", 10), pagmo_solver("sade", 10),
                                    pagmo_solver("de", 10), pagmo_solver("pso", 10)};
    report_targets("classic, 300 evaluations", {classic_five(10), peers, 30, 11});
    report_targets("CEC 2013, 300", {cec_2013(10), peers, 30, 11});
    report_targets("CEC 2014, 300", {cec_2014(10), peers, 30, 11});
}

void nist(const std::filesystem::path& results) {
    const contest runs(nist_regressions(), usual_peers(), 10'000, 3);
    runs.print_heading("runs solved of 3");
    for (std::size_t p = 0; p < runs.problems.size(); ++p) {
        runs.print(runs.problems[p].name, [&](std::size_t s) { return concat(runs.solved(s, p)); });
    }
    runs.print_mean("share solved",
                    [&](std::size_t s, std::size_t p) { return static_cast<double>(runs.solved(s, p)) / 3; });
    runs.write_curves(results / "nist.csv");
}

} // namespace bench
