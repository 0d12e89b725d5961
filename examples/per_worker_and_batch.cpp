// A fitness that is not thread-safe, a fitness that takes many points at once, and an observer.

#include <asyncopt/asyncopt.hpp>

#include <iostream>

namespace asyncopt = starling::asyncopt;

int main() {
    const asyncopt::box space(4, -5.0, 5.0);
    const asyncopt::options options{.target = 1e-8};

    const auto make_model = [] {
        return [scratch = Eigen::VectorXd(4)](asyncopt::point x) mutable {
            scratch = x.array() - 1;
            return scratch.squaredNorm();
        };
    };
    const auto watch = [](const asyncopt::evaluation<Eigen::VectorXd>& e) {
        if (e.improved) std::cout << "evaluation " << e.number << ": " << e.result.value() << '\n';
    };
    const auto first = asyncopt::minimize(asyncopt::per_worker(make_model), space, options, watch);

    const auto many = [](asyncopt::points x) -> Eigen::VectorXd { return (x.array() - 1).square().rowwise().sum(); };
    const auto second = asyncopt::minimize(asyncopt::batch(many, 16), space, options);

    std::cout << first << '\n' << second << '\n';
    return first.value <= 1e-8 && second.value <= 1e-8 ? 0 : 1;
}
