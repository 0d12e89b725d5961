// A recombination for the genetic search: a lambda from parents to children, one per row.

#include <asyncopt/asyncopt.hpp>

#include <iostream>

namespace asyncopt = starling::asyncopt;

int main() {
    // Each coordinate falls between the parents' or up to half their distance beyond.
    const auto blend = [](asyncopt::points parents, starling::random_stream& random) {
        Eigen::MatrixXd child = parents.row(0);
        for (Eigen::Index i = 0; i < child.cols(); ++i) {
            child(0, i) += random.uniform(-0.5, 1.5) * (parents(1, i) - parents(0, i));
        }
        return child;
    };

    using asyncopt::functions::ackley;
    const asyncopt::genetic_search updater{.recombination = blend, .population = 50};
    const auto result =
        asyncopt::minimize(ackley{}, ackley::space(5), updater, {.max_evaluations = 20'000, .threads = 1});
    std::cout << result << '\n';
    return result.value < 1e-3 ? 0 : 1;
}
