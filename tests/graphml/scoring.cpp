#include <tests/graphml/support.hpp>

#include <algorithm>
#include <array>

TEST_CASE("score counts the points that have a true class and were not given one") {
    const Eigen::VectorXi truth{{3, 3, 3, 8, -1, 8, 8, 8, 8}};
    const Eigen::VectorXi found{{3, 3, 3, 3, 3, 8, 8, 8, -1}};
    const Eigen::VectorXi given{{3, -1, -1, -1, -1, -1, -1, 8, -1}};
    const graphml::agreement a = graphml::score(found, truth, given);
    CHECK((a.right == 4 && a.size == 6 && a.accuracy == 4.0 / 6));
    // By chance, (2 * 3 + 4 * 2) / 36 would agree.
    CHECK(std::abs(a.kappa - (24.0 - 14) / (36 - 14)) < 1e-12);
    REQUIRE(a.classes.size() == 2);
    CHECK((a.classes[1].label == 8 && a.classes[1].found_as == 8 && a.classes[1].right == 2 && a.classes[1].size == 4));
    std::vector<std::array<Eigen::Index, 3>> entries;
    entries.reserve(a.confusion.size());
    for (const graphml::confusion_entry& e : a.confusion) entries.push_back({e.truth, e.found, e.count});
    CHECK(entries == std::vector<std::array<Eigen::Index, 3>>{{3, 3, 2}, {8, -1, 1}, {8, 3, 1}, {8, 8, 2}});
    CHECK(graphml::score(found, truth).right == 6);
    CHECK(std::isnan(graphml::score(found, truth, truth).accuracy));
    CHECK(has(error_of([&] { return graphml::score(found, truth.head(2)); }), "2 by 1, but there are 9 points"));
}

TEST_CASE("score pairs clusters with true classes as well as the best of all permutations") {
    starling::random_stream random(5);
    for (int trial = 0; trial < 40; ++trial) {
        const auto drawn = [&](int classes) -> Eigen::VectorXi {
            return Eigen::VectorXi::NullaryExpr(60, [&] { return static_cast<int>(random.below(classes)); });
        };
        const Eigen::VectorXi found = drawn(2 + trial % 5).array() - trial % 2;
        const Eigen::VectorXi truth = 10 * drawn(3 + trial % 4);
        std::array names{0, 10, 20, 30, 40, 50};
        int most = 0;
        do {
            int right = 0;
            for (Eigen::Index i = 0; i < 60; ++i)
                right += found[i] >= 0 && names[static_cast<std::size_t>(found[i])] == truth[i] ? 1 : 0;
            most = std::max(most, right);
        } while (std::ranges::next_permutation(names).found);
        CHECK(graphml::score(found, truth, {.match_classes = true}).right == most);
    }
}
