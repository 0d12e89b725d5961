// Mixtures of three ingredients, coded as a square so that the default updater can search them.

#include <asyncopt/asyncopt.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>

namespace asyncopt = starling::asyncopt;

struct mixture {
    double sand = 0;
    double clay = 0; // the rest is straw
};

struct mixtures {
    using genome_type = mixture;

    static mixture sample(starling::random_stream& random) {
        const double sand = 1 - std::sqrt(random.uniform());
        return {sand, (1 - sand) * random.uniform()};
    }
    static std::string write(const mixture& x) {
        std::ostringstream text;
        text << std::setprecision(17) << x.sand << ' ' << x.clay;
        return text.str();
    }
    static mixture read(std::string_view text) {
        mixture x;
        std::istringstream(std::string(text)) >> x.sand >> x.clay;
        return x;
    }
};

// The second coordinate is the clay's share of what the sand leaves.
template <>
struct starling::asyncopt::coding<mixtures> {
    static region domain() { return {Eigen::Vector2d(0, 0), Eigen::Vector2d(1, 1)}; }
    static Eigen::VectorXd encode(const mixture& x) {
        return Eigen::Vector2d(x.sand, x.sand < 1 ? x.clay / (1 - x.sand) : 0);
    }
    static void decode(const Eigen::VectorXd& code, mixture& x) { x = {code[0], (1 - code[0]) * code[1]}; }
};

int main() {
    const auto cracks = [](const mixture& x) { return std::pow(x.sand - 0.6, 2) + std::pow(x.clay - 0.3, 2); };
    const auto best = asyncopt::minimize(cracks, mixtures{}, {.max_evaluations = 2000, .target = 1e-10});
    std::cout << "sand and clay: " << mixtures::write(best.x) << '\n';
    return best.value <= 1e-10 ? 0 : 1;
}
