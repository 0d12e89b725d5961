// Fits a NIST StRD nonlinear regression, knowing only its model and a wide box, and compares with the certified answer.
//
//     fit_nist Thurber.dat [evaluations [seed]]

#include "../arguments.hpp"
#include "regression.hpp"

#include <asyncopt/minimize.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <string>

namespace asyncopt = starling::asyncopt;

namespace {

bool fit(const examples::arguments& arguments) {
    const nist::regression problem(arguments.text(0));
    const asyncopt::box space = problem.space();
    const auto result =
        asyncopt::minimize([&](asyncopt::point b) { return asyncopt::residuals(problem.residuals(b)); }, space,
                           {.max_evaluations = arguments.number(1, 10'000 * space.dimension()),
                            .seed = arguments.number<std::uint64_t>(2, 1),
                            .threads = 1, // an evaluation takes microseconds
                            .progress = true});

    const auto row = [](const std::string& name, const auto&... cells) {
        std::cout << std::scientific << std::setprecision(10) << std::setw(12) << name;
        ((std::cout << std::setw(19) << cells), ...) << '\n';
    };
    row("", "found", "certified", "standard error", "certified");
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        row("b" + std::to_string(i + 1), result.x[i], problem.certified_parameters()[i],
            result.fit ? result.fit->standard_errors[i] : NAN, problem.certified_errors()[i]);
    }
    row("residual sum", result.value, problem.certified_sum());
    // Lanczos1 fits exactly, so that its sum is rounding error and has no digits to agree on.
    const bool certified = result.value <= problem.certified_sum() * (1 + 1e-6) + 1e-20;
    std::cout << (certified ? "This is the certified minimum; where parameters differ, the model has a symmetry.\n"
                            : "This is not the certified minimum; try more evaluations or another seed.\n");
    return certified;
}

} // namespace

int main(int argc, char** argv) {
    return examples::arguments(argc, argv).run("fit_nist FILE [EVALUATIONS [SEED]]", 1, 3, fit);
}
