#include "problems.hpp"

#include "../measure.hpp"

#include <asyncopt/functions.hpp>
#include <examples/nist/regression.hpp>

#include <pagmo/problems/cec2013.hpp>
#include <pagmo/problems/cec2014.hpp>

#include <cmath>
#include <concepts>
#include <filesystem>
#include <set>

namespace bench {
namespace {

using starling::asyncopt::point;

template <std::default_initializable Function>
problem shifted(const char* name, int dimension, std::uint64_t seed) {
    return {name, Function::shifted(dimension, seed), Function::space(dimension)};
}

template <std::constructible_from<unsigned, unsigned> Cec>
suite cec(unsigned count, unsigned dimension, double (*minimum)(unsigned)) {
    return [=](std::uint64_t /*seed*/) {
        std::vector<problem> problems;
        for (unsigned i = 1; i <= count; ++i) {
            const auto error = [f = Cec(i, dimension), lowest = minimum(i)](const point& x) {
                return f.fitness({x.begin(), x.end()})[0] - lowest;
            };
            problems.push_back({concat("F", i), error, {dimension, -100, 100}});
        }
        return problems;
    };
}

} // namespace

suite classic_five(int dimension) {
    return [=](std::uint64_t seed) -> std::vector<problem> {
        namespace functions = starling::asyncopt::functions;
        return {shifted<functions::sphere>("Sphere", dimension, seed),
                shifted<functions::ackley>("Ackley", dimension, seed),
                shifted<functions::griewank>("Griewank", dimension, seed),
                shifted<functions::rastrigin>("Rastrigin", dimension, seed),
                shifted<functions::rosenbrock>("Rosenbrock", dimension, seed)};
    };
}

suite smooth_three(int dimension) {
    return [=](std::uint64_t seed) -> std::vector<problem> {
        using starling::asyncopt::functions::rosenbrock;
        const starling::asyncopt::box space(dimension, -5, 5);
        starling::random_stream random(seed);
        const Eigen::VectorXd optimum = 0.8 * space.sample(random);
        const Eigen::VectorXd weights = Eigen::ArrayXd::LinSpaced(dimension, 0, std::log(1e6)).exp();
        const auto coupled = [optimum](const point& x) {
            double partial = 0;
            double sum = 0;
            for (Eigen::Index i = 0; i < x.size(); ++i) {
                partial += x[i] - optimum[i];
                sum += partial * partial;
            }
            return sum;
        };
        return {{"ellipsoid", [=](const point& x) { return (x - optimum).cwiseAbs2().dot(weights); }, space},
                {"coupled quadratic", coupled, space},
                shifted<rosenbrock>("Rosenbrock", dimension, seed)};
    };
}

problem lennard_jones_13() {
    const auto excess = [](const point& x) {
        double energy = 0;
        for (Eigen::Index i = 0; i < x.size(); i += 3) {
            for (Eigen::Index j = 0; j < i; j += 3) {
                const double sixth = 1 / std::pow((x.segment<3>(i) - x.segment<3>(j)).squaredNorm(), 3);
                energy += 4 * sixth * (sixth - 1);
            }
        }
        return energy + 44.326801;
    };
    return {"Lennard-Jones", excess, {39, -2, 2}, 1e-6};
}

suite cec_2013(unsigned dimension) {
    return cec<pagmo::cec2013>(28, dimension, [](unsigned i) { return 100.0 * i - (i <= 14 ? 1500 : 1400); });
}

suite cec_2014(unsigned dimension) {
    return cec<pagmo::cec2014>(30, dimension, [](unsigned i) { return 100.0 * i; });
}

suite nist_regressions() {
    const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(data_folder() / "nist"), {});
    std::vector<problem> problems;
    for (const auto& file : files) {
        if (file.extension() != ".dat" || file.stem() == "Lanczos1") continue;
        const ::nist::regression fit(file);
        problems.push_back(
            {file.stem(), [fit](const point& b) { return fit(b) / fit.certified_sum() - 1; }, fit.space(), 1e-6});
    }
    return [problems](std::uint64_t /*seed*/) { return problems; };
}

} // namespace bench
