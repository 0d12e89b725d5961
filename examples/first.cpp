// The shortest way to a minimum.

#include <asyncopt/asyncopt.hpp>

#include <iostream>

namespace asyncopt = starling::asyncopt;

int main() {
    auto cost = [](asyncopt::point x) { return (x.array() - 1).square().sum(); };
    const asyncopt::box space(10, -5.0, 5.0);
    const auto result = asyncopt::minimize(cost, space, {.max_evaluations = 50'000, .target = 1e-8});
    std::cout << result << '\n';
    return result.value <= 1e-8 ? 0 : 1;
}
