#include <examples/stripe/likelihood.hpp>
#include <examples/stripe/survey.hpp>
#include <tests/support/optimization.hpp>
#include <tests/support/scalar_stripe.hpp>

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

TEST_CASE("the vectorised stripe likelihood equals the scalar one") {
    starling::random_stream random(4);
    const stripe::grid wedge{.stripe = GENERATE(11, 82),
                             .nodes = GENERATE(7, 32),
                             .g = {16, 23, 6},
                             .mu = {150, 229, 9},
                             .nu = {-1.25, 1.25, 2}};
    std::vector<stripe::star> stars(40);
    for (auto& star : stars) star = {random.uniform(0, 360), random.uniform(-80, 80), random.uniform(3, 50)};
    std::vector<double> p{random.uniform(0.3, 1), random.uniform(1, 30)};
    for (int j = 0; j < 2; ++j) {
        p.insert(p.end(), {random.normal(), random.uniform(150, 229), random.uniform(5, 40), random.normal(),
                           random.normal(), random.uniform(1, 9)});
    }
    const double value = stripe::likelihood(wedge, stars)(Eigen::Map<const Eigen::VectorXd>(p.data(), 14));
    CHECK(std::abs(value - support::scalar_likelihood(wedge, stars, p)) < 1e-11);
}

TEST_CASE("the blur integrates its lognormal") {
    // The integral of exp(a u) n(u) over three deviations of 0.6, with a = 3 ln(10) / 5.
    const double a = 0.6 * 3 * std::log(10) / 5;
    const double exact =
        std::exp(a * a / 2) * (std::erf((3 - a) / std::sqrt(2)) + std::erf((3 + a) / std::sqrt(2))) / 2;
    CHECK(std::abs(stripe::blur(GENERATE(31, 120)).weight.sum() - exact) < 1e-13);
}

TEST_CASE("faulty stripe files are refused, naming the cause") {
    const support::scratch_folder folder;
    const auto refusal = [&](const std::string& text) {
        return error_of<std::runtime_error>([&] { return stripe::read_stars(folder.file("stars.txt", text)); });
    };
    CHECK(stripe::read_stars(folder.file("stars.txt", "1\r\n\r\n1\t2 3\r\n")).at(0).r == 3);
    CHECK(has(refusal("99999999999\n1 2 3\n"), "promises 99999999999 stars but holds 1"));
    CHECK(has(refusal("1\n1 2\n"), "line 2: expected 3 numbers"));
    CHECK(has(refusal("1\n1 2 -3\n"), "above 0"));
    CHECK(has(error_of<std::runtime_error>([&] { return stripe::read_settings(folder.file("p.txt", "wedge: 11")); }),
              "background_parameters"));
}

TEST_CASE("stripe 11 has the published likelihood and integrals", "[data]") {
    const auto settings = stripe::read_settings(support::data_folder() / "milkyway/astronomy_parameters-11-small.txt");
    const stripe::likelihood model(settings.wedge,
                                   stripe::read_stars(support::data_folder() / "milkyway/stars-11.txt"));
    const Eigen::Map<const Eigen::VectorXd> reference(settings.reference.data(), 20);
    const Eigen::ArrayXd integrals = model.integrals(reference);
    const Eigen::Array4d published(0.000344404677767, 34.162598012270841, 667.258968797279977, 336.167834127368394);
    CHECK((integrals / published - 1).abs().maxCoeff() < 1e-8);
    CHECK(std::abs(model.given(reference, integrals) + 3.125097883803232) < 1e-9);
}
