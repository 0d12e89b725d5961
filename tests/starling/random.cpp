#include <tests/support/test.hpp>

#include <starling/random.hpp>

#include <array>
#include <cmath>
#include <cstddef>

TEST_CASE("a seed gives the outputs of xoshiro256++ seeded by SplitMix64") {
    CHECK(starling::detail::derive_seed(1234567, 0) == 6457827717110365317U);
    starling::random_stream random(1234567);
    CHECK(random() == 437095814655224680U);
    CHECK(random() == 8127161015984454572U);
    CHECK(random() == 18128670339019551454U);
    CHECK(random.uniform() == static_cast<double>(254746599813523466U >> 11U) * 0x1p-53);
}

TEST_CASE("random draws have their distributions") {
    starling::random_stream random(1);
    constexpr int count = 70'000;
    std::array<int, 7> faces{};
    double sum = 0;
    double squares = 0;
    int heads = 0;
    for (int i = 0; i < count; ++i) {
        ++faces.at(static_cast<std::size_t>(random.below(7)));
        const double z = random.normal();
        sum += z;
        squares += z * z;
        heads += random.chance(0.3) ? 1 : 0;
    }
    for (const int face : faces) CHECK(std::abs(face - 10'000) < 400);
    CHECK(std::abs(sum / count) < 0.02);
    CHECK(std::abs(squares / count - 1) < 0.03);
    CHECK(std::abs(heads - 21'000) < 500);
}
