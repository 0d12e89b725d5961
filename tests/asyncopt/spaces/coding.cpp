// A space of the user's own, searched through a coding of the user's own.

#include <tests/support/optimization.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace coding_test {

/// Two dice.
struct dice {
    struct genome_type {
        int red = 1;
        int blue = 1;
    };
    int sides = 6;

    [[nodiscard]] genome_type sample(starling::random_stream& random) const {
        return {1 + static_cast<int>(random.below(sides)), 1 + static_cast<int>(random.below(sides))};
    }
    static std::string write(const genome_type& x) { return std::to_string(x.red) + " " + std::to_string(x.blue); }
    static genome_type read(std::string_view text) {
        genome_type x;
        std::istringstream(std::string(text)) >> x.red >> x.blue;
        return x;
    }
};

} // namespace coding_test

template <>
struct starling::asyncopt::coding<coding_test::dice> {
    using roll = coding_test::dice::genome_type;
    double sides;

    explicit coding(const coding_test::dice& space) : sides(space.sides) {}

    [[nodiscard]] region domain() const {
        return {Eigen::Vector2d(0.51, 0.51), Eigen::Vector2d(sides + 0.49, sides + 0.49), Eigen::Vector2d(1, 1)};
    }
    static Eigen::VectorXd encode(const roll& x) { return Eigen::Vector2d(x.red, x.blue); }
    static void decode(const Eigen::VectorXd& code, roll& x) {
        x = {static_cast<int>(std::lround(code[0])), static_cast<int>(std::lround(code[1]))};
    }

    static std::optional<discrete_size> count(const coding_test::dice& space, std::int64_t /*budget*/) {
        return discrete_size{.points = 1.0 * space.sides * space.sides, .numbers = 2};
    }
    static std::vector<double> key(const roll& x) { return {1.0 * x.red, 1.0 * x.blue}; }
    static roll nth(const coding_test::dice& space, double n) {
        return {1 + static_cast<int>(n) % space.sides, 1 + static_cast<int>(n) / space.sides};
    }
};

TEST_CASE("a space that is coded as a region gets the default updater, a journal and an end") {
    using coding_test::dice;
    std::multiset<std::string> rolled;
    const auto distance = [&](const dice::genome_type& x) {
        rolled.insert(dice::write(x));
        return std::hypot(x.red - 4, x.blue - 700);
    };
    const support::scratch_folder folder;
    asyncopt::options options{.max_evaluations = 200, .threads = 1, .journal = {folder.path / "run.csv"}};

    SECTION("a large one is searched, and resumed from") {
        const auto found = asyncopt::minimize(distance, dice{1000}, options);
        CHECK(std::hypot(found.x.red - 4, found.x.blue - 700) <= 5); // 200 random rolls would end about 40 away
        options.max_evaluations = 210;
        CHECK(asyncopt::minimize(distance, dice{1000}, options).resumed == found.evaluations);
    }
    SECTION("a small one is used up") {
        const auto found = asyncopt::minimize(distance, dice{6}, options);
        CHECK(found.reason == asyncopt::stop_reason::exhausted);
        CHECK(dice::write(found.x) == "4 6");
        CHECK(std::set(rolled.begin(), rolled.end()).size() == 36);
        CHECK(rolled.size() <= 36 + 5); // with the repeats of the best
    }
}

TEST_CASE("a coding's region is checked") {
    CHECK(has(error_of([] { asyncopt::minimize([](const auto&) { return 0.0; }, coding_test::dice{0}); }),
              "coordinate 0 of the region runs from 0.51 to 0.49"));
}
