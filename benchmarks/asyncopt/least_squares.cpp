// NIST's regressions from their residuals, beside the same from their sums alone.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "problems.hpp"

#include <asyncopt/minimize.hpp>
#include <examples/nist/regression.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iostream>
#include <set>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;

asyncopt::result<Eigen::VectorXd> solve(const ::nist::regression& problem, bool residuals, std::uint64_t seed) {
    const std::function<asyncopt::outcome(asyncopt::point)> fitness = [&](asyncopt::point b) {
        return residuals ? asyncopt::residuals(problem.residuals(b)) : problem(b);
    };
    const asyncopt::options options{.max_evaluations = 10'000 * problem.space().dimension(),
                                    .target = problem.certified_sum() * (1 + 1e-6),
                                    .seed = seed,
                                    .threads = 1};
    return asyncopt::minimize(fitness, problem.space(), options);
}

/// The largest relative difference. Both are sorted, since a model with a symmetry may have its terms in any order.
double error_of_errors(const asyncopt::result<Eigen::VectorXd>& found, Eigen::VectorXd certified) {
    if (!found.fit || !found.fit->converged || !found.fit->standard_errors.allFinite()) return INFINITY;
    Eigen::VectorXd errors = found.fit->standard_errors;
    std::ranges::sort(errors);
    std::ranges::sort(certified);
    return (errors.array() / certified.array() - 1).abs().maxCoeff();
}

} // namespace

void least_squares(const std::filesystem::path& /*results*/) {
    constexpr int seeds = 5;
    print_row({"mean evaluations", "residuals", "solved", "sums", "errors off by %"});
    std::vector<double> ratios;
    for (const auto& file :
         std::set<std::filesystem::path>(std::filesystem::directory_iterator(data_folder() / "nist"), {})) {
        if (file.extension() != ".dat" || file.stem() == "Lanczos1") continue;
        const ::nist::regression problem(file);
        double with_residuals = 0;
        double with_sums = 0;
        double worst = 0;
        int solved = 0;
        for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
            const auto fit = solve(problem, true, seed);
            const auto sums = static_cast<double>(solve(problem, false, seed).evaluations);
            solved += fit.reason == asyncopt::stop_reason::target ? 1 : 0;
            worst = std::max(worst, error_of_errors(fit, problem.certified_errors()));
            with_residuals += static_cast<double>(fit.evaluations) / seeds;
            with_sums += sums / seeds;
            ratios.push_back(static_cast<double>(fit.evaluations) / sums);
        }
        print_row(
            {file.stem(), fixed(with_residuals, 0), fixed(solved, 0), fixed(with_sums, 0), fixed(100 * worst, 2)});
    }
    std::cout << "residuals take " << fixed(geometric_mean(ratios), 3) << " times the evaluations (geometric mean)\n";
}

} // namespace bench
