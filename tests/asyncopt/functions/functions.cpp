#include <tests/support/optimization.hpp>

#include <cmath>
#include <numbers>
#include <type_traits>

namespace {

namespace functions = asyncopt::functions;

/// The definitions, term by term in long double.
template <class Function>
double textbook(const Eigen::VectorXd& z) {
    const auto d = static_cast<long double>(z.size());
    long double squares = 0;
    long double cosines = 0;
    long double product = 1;
    long double valley = z.size() == 1 ? std::pow(1 - z[0], 2) : 0;
    for (Eigen::Index i = 0; i < z.size(); ++i) {
        const long double x = z[i];
        squares += x * x;
        cosines += std::cos(2 * std::numbers::pi_v<long double> * x);
        product *= std::cos(x / std::sqrt(static_cast<long double>(i + 1)));
        if (i + 1 < z.size()) valley += 100 * std::pow(z[i + 1] - x * x, 2) + std::pow(1 - x, 2);
    }
    long double value = squares;
    if (std::is_same_v<Function, functions::rastrigin>) value = 10 * d + squares - 10 * cosines;
    if (std::is_same_v<Function, functions::griewank>) value = 1 + squares / 4000 - product;
    if (std::is_same_v<Function, functions::rosenbrock>) value = valley;
    if (std::is_same_v<Function, functions::ackley>) {
        value = 20 + std::exp(1.0L) - 20 * std::exp(-0.2L * std::sqrt(squares / d)) - std::exp(cosines / d);
    }
    return static_cast<double>(value);
}

} // namespace

TEMPLATE_TEST_CASE("a test function agrees with its definition", "", functions::sphere, functions::griewank,
                   functions::ackley, functions::rastrigin, functions::rosenbrock) {
    const int d = GENERATE(1, 2, 9, 33);
    const double lowest_at = std::is_same_v<TestType, functions::rosenbrock> ? 1 : 0;
    const TestType turned = TestType::rotated(d, 7);
    CHECK(turned.rotation.transpose().lazyProduct(turned.rotation).isIdentity(1e-13));
    CHECK(std::abs(turned(turned.optimum)) < 1e-15);
    CHECK(TestType::shifted(d, 7).optimum == turned.optimum);

    starling::random_stream random(3);
    Eigen::MatrixXd rows(21, d);
    for (auto row : rows.rowwise()) row = TestType::space(d).sample(random) * std::pow(10, -random.below(4));
    const Eigen::VectorXd plain_values = TestType{}(rows);
    const Eigen::VectorXd turned_values = turned(rows);
    const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-12 * (1 + std::abs(b)); };
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
        const Eigen::VectorXd x = rows.row(i);
        const Eigen::VectorXd z = turned.rotation * (x - turned.optimum) + Eigen::VectorXd::Constant(d, lowest_at);
        CHECK(near(TestType{}(x), textbook<TestType>(x)));
        CHECK(near(plain_values[i], textbook<TestType>(x)));
        CHECK(near(turned(x), textbook<TestType>(z)));
        CHECK(near(turned_values[i], textbook<TestType>(z)));
    }
    CHECK(has(error_of([&] { return turned(Eigen::VectorXd(d + 1)); }), "but the optimum has"));
}
