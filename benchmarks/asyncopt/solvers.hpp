#pragma once

#include "problems.hpp"

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace bench {

/// How one run's error fell.
struct trace {
    struct step {
        std::int64_t evaluations;
        double error;
    };

    std::vector<step> steps;

    [[nodiscard]] double error_after(std::int64_t evaluations) const {
        double error = std::numeric_limits<double>::infinity();
        for (const step& s : steps) error = s.evaluations <= evaluations ? s.error : error;
        return error;
    }

    /// Infinity if it never got there.
    [[nodiscard]] double evaluations_to(double error) const {
        for (const step& s : steps) {
            if (s.error <= error) return static_cast<double>(s.evaluations);
        }
        return std::numeric_limits<double>::infinity();
    }
};

/// One worker, until the problem is solved or the budget is spent. All solvers are counted by the same code.
struct solver {
    std::string name;
    std::function<trace(const problem&, std::int64_t budget, std::uint64_t seed)> run;
};

/// `minimize` with its defaults.
solver starling_default();

/// pagmo's "de", "sade", "de1220", "pso" or "cmaes" with its default settings, except that it does not stop early and
/// keeps within the bounds. If it ends before the budget does, it starts again.
solver pagmo_solver(const std::string& algorithm, unsigned population);

} // namespace bench
