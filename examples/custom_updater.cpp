// An updater: a hill climber that widens its steps when they succeed and narrows them when they do not.

#include <asyncopt/asyncopt.hpp>

#include <iostream>

namespace asyncopt = starling::asyncopt;

struct hill_climber {
    double first_step = 0.2; // as a share of each parameter's range

    struct state {
        Eigen::VectorXd width;
        Eigen::VectorXd best;
        double step;
        asyncopt::score record{}; // worse than any result

        // What ask returns comes back with the result, whenever that arrives.
        double ask(Eigen::VectorXd& x, starling::random_stream& random) const {
            for (Eigen::Index i = 0; i < x.size(); ++i) x[i] = best[i] + step * width[i] * random.normal();
            return step;
        }

        void tell(const Eigen::VectorXd& x, asyncopt::score result, double step_used) {
            step = step_used * (result < record ? 1.5 : 0.9);
            if (result < record) {
                best = x;
                record = result;
            }
        }
    };

    [[nodiscard]] state start(const asyncopt::region& region, const asyncopt::run_plan& /*plan*/) const {
        return {.width = region.width(), .best = (region.low() + region.high()) / 2, .step = first_step};
    }
};

static_assert(asyncopt::updater_for<hill_climber, asyncopt::box>);

int main() {
    using asyncopt::functions::sphere;
    const auto result =
        asyncopt::minimize(sphere::shifted(5, 1), sphere::space(5), hill_climber{}, {.target = 1e-8, .threads = 1});
    std::cout << result << '\n';
    return result.reason == asyncopt::stop_reason::target ? 0 : 1;
}
