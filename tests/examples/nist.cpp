#include <examples/nist/regression.hpp>
#include <tests/support/optimization.hpp>

#include <cmath>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace {

std::string regression_file(const std::string& model, const std::string& rows = " 5 1\n 9 2\n") {
    return "Title\nData: 1 Response\nModel: A Class\n 2 Parameters (b1 and b2)\n\n " + model +
           "\n Starting values\n  b1 = 1 -3 2 0.1\n  b2 = 4 0.5 3 0.1\n\nResidual Sum of Squares: 4.0E+00\n"
           "Number of Observations: 2\n\nData: y x\n" +
           rows;
}

} // namespace

TEST_CASE("a NIST model is read with the usual precedence") {
    const support::scratch_folder folder;
    const auto sum = [&](const std::string& model) {
        return nist::regression(folder.file("a.dat", regression_file(model)))(Eigen::Vector2d(2, 3));
    };
    CHECK(sum("y = b1*x + b2 + e") == 4);
    CHECK(sum("y = -b2**2 + 14 + e") == 16);
    CHECK(sum("y = 12/b1/b2 - 1 - [x - 1]\r\n + 4 + e\r") == 25);
    CHECK(std::abs(sum("pi = 3.14\n log[y] = log(1 + b1**2*x) * cos(2*pi) + e")) < 1e-25);
    CHECK(nist::regression(folder.file("a.dat", regression_file("y = b1 + e"))).space()[0].upper == 30);
}

TEST_CASE("a faulty NIST file is refused, naming the cause") {
    const support::scratch_folder folder;
    const auto refusal = [&](const std::string& text) {
        return error_of<std::runtime_error>([&] { return nist::regression(folder.file("a.dat", text)); });
    };
    CHECK(has(refusal(""), "'Model:' is missing"));
    CHECK(has(refusal(regression_file("y = b3*x + e")), "'b3'"));
    CHECK(has(refusal(regression_file("y = (b1 + e")), "')' is missing"));
    CHECK(has(refusal(regression_file("y = " + std::string(100'000, '(') + "+ e")), "longer than"));
    CHECK(has(refusal(regression_file("y = b1")), "no model"));
    CHECK(has(refusal(regression_file("y = b1 + e", "5 1\n")), "1 rows"));
    CHECK(has(refusal(regression_file("y = b1 + e", "5 1\n9,5 2\n")), "line 16: '9,5' is not a number"));
}

TEST_CASE("each NIST model gives its certified sum at its certified parameters", "[data]") {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(support::data_folder() / "nist")) {
        INFO(entry.path());
        const nist::regression problem(entry.path());
        // The printed parameters of Lanczos1 miss its sum of 1e-25 by 4e-21.
        CHECK(std::abs(problem(problem.certified_parameters()) - problem.certified_sum()) <
              1e-8 * problem.certified_sum() + 1e-20);
        ++files;
    }
    CHECK(files == 27);
}
