#include <tests/support/test.hpp>

#include <starling/random.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

TEST_CASE("a seed gives the outputs of xoshiro256++ seeded by SplitMix64") {
    CHECK(starling::detail::derive_seed(1234567, 0) == 6457827717110365317U);
    starling::random_stream random(1234567);
    CHECK(random() == 437095814655224680U);
    CHECK(random() == 8127161015984454572U);
    CHECK(random() == 18128670339019551454U);
    CHECK(random.uniform() == static_cast<double>(254746599813523466U >> 11U) * 0x1p-53);
}

// A journal is replayed by drawing again, and the algorithm is Boost's ziggurat, which a new Boost could change.
TEST_CASE("a seed gives the normal draws of release 0.1") {
    starling::random_stream random(1234567);
    for (const double expected :
         {-0.04030134339242758, -0.54439538325029135, -0.82448631921828497, -1.0046647768485282})
        CHECK(random.normal() == expected);

    std::uint64_t checksum = 0;
    int redrawn = 0; // most take one word; those in a wedge or the tail take more
    int in_tail = 0;
    for (int i = 0; i < 200'000; ++i) {
        starling::random_stream one_word = random;
        one_word();
        const double z = random.normal();
        redrawn += starling::random_stream(random)() != one_word() ? 1 : 0;
        in_tail += std::abs(z) > 3.4427 ? 1 : 0;
        // As a float, since a fused multiply-add may change the last bit of a double in the tail.
        checksum = checksum * 1'000'003 + std::bit_cast<std::uint32_t>(static_cast<float>(z));
    }
    CHECK(redrawn == 5423);
    CHECK(in_tail == 134);
    CHECK(checksum == 7931768384410995209U);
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
