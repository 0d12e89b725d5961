// The vectorised likelihood of stripe 11 beside a scalar loop, on the full grid.

#include "../measure.hpp"
#include "benchmarks.hpp"

#include <examples/stripe/likelihood.hpp>
#include <examples/stripe/survey.hpp>
#include <tests/support/scalar_stripe.hpp>

#include <Eigen/Core>

#include <iostream>
#include <vector>

namespace bench {

void stripe(const std::filesystem::path& /*results*/) {
    const auto settings = ::stripe::read_settings(data_folder() / "milkyway/astronomy_parameters-11-small.txt");
    const auto stars = ::stripe::read_stars(data_folder() / "milkyway/stars-11.txt");
    const Eigen::Map<const Eigen::VectorXd> reference(settings.reference.data(), std::ssize(settings.reference));
    const ::stripe::likelihood vectorised(settings.wedge, stars);

    std::vector<double> fast;
    std::vector<double> slow;
    double fast_value = 0;
    double slow_value = 0;
    for (int round = 0; round < 3; ++round) {
        fast.push_back(seconds_of([&] { fast_value = vectorised(reference); }));
        slow.push_back(
            seconds_of([&] { slow_value = support::scalar_likelihood(settings.wedge, stars, settings.reference); }));
    }
    print_row({"scalar loop", fixed(median(slow), 2) + " s", "  " + fixed(slow_value, 15)});
    print_row({"vectorised", fixed(median(fast), 2) + " s", "  " + fixed(fast_value, 15)});
    std::cout << fixed(median(slow) / median(fast), 1) << " times faster, and " << fast_value + 3.125097883803232
              << " from the published value\n";
}

} // namespace bench
