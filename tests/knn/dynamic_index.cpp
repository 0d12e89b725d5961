#include <tests/knn/neighborhoods.hpp>
#include <tests/support/test.hpp>

#include <malloc.h>

#include <ranges>
#include <set>
#include <stop_token>

namespace {

using point_map = knn::dynamic_index<float>;

/// A dynamic_index beside a plain map of its points.
class mirrored_index {
public:
    explicit mirrored_index(std::uint64_t seed)
        : random_(seed), index_({.skip_missing = true}),
          source_(oracle::make_points(static_cast<oracle::shape>(seed % oracle::shapes), 30'000,
                                      static_cast<Eigen::Index>(1 + seed / oracle::shapes % 3), random_)
                      .cast<float>()
                      .cast<double>()) {
        for (Eigen::Index i = 3; seed % 4 == 0 && i < source_.rows(); i += 17) source_(i, 0) = std::nan("");
    }

    void insert(Eigen::Index count) {
        count = std::min(count, source_.rows() - next_);
        oracle::require_same("the first id", index_.insert(source_.middleRows(next_, count).cast<float>()), next_);
        for (; count > 0; --count) live_.insert(next_++);
    }

    void change_at_random() {
        const auto amount = static_cast<Eigen::Index>(std::array{1, 1, 3, 20, 60, 250, 900}[random_() % 7]);
        const std::uint64_t choice = random_() % 20;
        if (choice < 11) return insert(amount);
        if (choice < 18) return erase_some(amount, choice < 14);
        if (next_ > 0) erase_box(choice == 18);
    }

    void check() {
        const std::vector<Eigen::Index> ids(live_.begin(), live_.end());
        REQUIRE(std::ranges::equal(index_.ids(), ids));
        const oracle::table points = source_(ids, Eigen::seqN(0, source_.cols()));
        const oracle::table queries = source_.middleRows(std::max<Eigen::Index>(next_ - 20, 0) % 29'000, 40);
        const auto stored = index_.points().cast<double>().array().eval();
        REQUIRE((ids.empty() || (stored == points.array() || stored.isNaN()).all()));
        const Eigen::Index with_data = points.col(0).array().isFinite().count();
        REQUIRE(index_.size() - index_.missing() == with_data);
        const oracle::neighborhoods all(knn::euclidean{}, points, ids, queries, false);
        const Eigen::Index k = std::min<Eigen::Index>(with_data, 1 + next_ % 23);
        const auto found = index_.nearest(queries.cast<float>(), k);
        std::vector<knn::neighbor<float>> alone(static_cast<std::size_t>(k));
        for (Eigen::Index i = 0; i < queries.rows() && k > 0; ++i) {
            const oracle::ranking& expected = all.of[static_cast<std::size_t>(i)];
            if (expected.empty()) continue;
            oracle::expect("nearest", expected, k, &found.indices(i, 0), &found.distances(i, 0), k);
            index_.nearest_to(queries.row(i).cast<float>(), alone);
            oracle::expect<float>("nearest_to", expected, k, alone);
        }
        if (ids.size() < 400)
            return oracle::check_radius_queries(index_, knn::euclidean{}, points, ids, queries, random_);
        oracle::check_lists(index_, starling::row_matrix<float>(queries.cast<float>()), all, oracle::counted(40),
                            random_);
    }

private:
    void erase_some(Eigen::Index count, bool oldest) {
        std::vector<Eigen::Index> gone;
        for (; count > 0 && !live_.empty(); --count) {
            const auto at = live_.lower_bound(oldest ? 0 : static_cast<Eigen::Index>(random_() % 30'000) % next_);
            gone.push_back(live_.extract(at == live_.end() ? live_.begin() : at).value());
            if (!source_.row(gone.back()).hasNaN())
                REQUIRE(index_.point(gone.back()) == source_.row(gone.back()).cast<float>());
        }
        index_.erase(gone);
        REQUIRE(std::ranges::none_of(gone, [&](Eigen::Index id) { return index_.contains(id); }));
    }

    /// The corners come from points, so that some lie on the faces.
    void erase_box(bool inside) {
        const auto any = [&] { return source_.row(static_cast<Eigen::Index>(random_() % 1000 * 17)).array().eval(); };
        const auto a = any();
        const auto b = any();
        const Eigen::RowVectorXd lower = a.min(b) - (inside ? 0 : 0.5);
        const Eigen::RowVectorXd upper = a.max(b);
        std::vector<Eigen::Index> gone;
        std::ranges::copy_if(live_, std::back_inserter(gone), [&](Eigen::Index id) {
            const auto x = source_.row(id).array();
            return !x.hasNaN() && (x >= lower.array() && x <= upper.array()).all() == inside;
        });
        REQUIRE(
            std::ranges::equal(inside ? index_.erase_inside(lower, upper) : index_.erase_outside(lower, upper), gone));
        for (const Eigen::Index id : gone) live_.erase(id);
    }

    starling::random_stream random_;
    point_map index_;
    oracle::table source_; ///< the point of each id
    Eigen::Index next_ = 0;
    std::set<Eigen::Index> live_;
};

Eigen::MatrixXf points_from(Eigen::Index first, Eigen::Index count) {
    return Eigen::VectorXf::NullaryExpr(count, [&](Eigen::Index i) { return static_cast<float>(first + i); });
}

} // namespace

TEST_CASE("a dynamic index agrees with the plain loop after any order of insertions and erasures") {
    for (std::uint64_t seed = 0; seed < 27; ++seed) {
        CAPTURE(seed);
        mirrored_index both(seed);
        both.check();
        both.insert(seed % 2 == 0 ? 3000 : 0);
        for (int step = 1; step <= 160; ++step) {
            both.change_at_random();
            if (step % 20 == 0) both.check();
        }
    }
}

TEST_CASE("a dynamic index that grows a point at a time agrees with the plain loop") {
    for (std::uint64_t seed = 9; seed < 18; ++seed) {
        CAPTURE(seed);
        mirrored_index both(seed);
        for (int step = 1; step <= 12'000; ++step) {
            both.insert(1);
            if (step % 4000 == 0) both.check();
        }
    }
}

TEST_CASE("a wrong id or point is an error that changes nothing") {
    point_map map;
    map.insert(points_from(0, 2000));
    map.erase(std::views::iota(0, 10));
    CHECK(has(error_of([&] { map.erase({20, 2000}); }), "erase: id 2000 is unknown"));
    CHECK(has(error_of([&] { map.erase(-1); }), "id -1 is unknown"));
    CHECK(has(error_of([&] { map.erase(std::set<std::uint64_t>{20, ~0ULL}); }), "id 18446744073709551615 is unknown"));
    CHECK(has(error_of([&] { map.erase(Eigen::Vector2i(20, 5)); }), "id 5 has been erased already"));
    CHECK(has(error_of([&] { map.erase({20, 21, 20}); }), "id 20 is given twice"));
    CHECK(has(error_of([&] { return map.point(5); }), "point: id 5 has been erased"));
    CHECK(
        has(error_of([&] { map.insert(Eigen::Vector2f(1, std::nanf(""))); }), "row 1, column 0 of the points is nan"));
    CHECK(has(error_of([&] { map.insert(Eigen::Matrix2f::Zero()); }), "have 2 columns, but the index has 1"));
    CHECK(has(error_of([&] { map.erase_inside(points_from(5, 1), points_from(3, 1)); }), "column 0 runs from 5 to 3"));
    CHECK(has(error_of([&] { map.erase_outside(points_from(0, 2), points_from(3, 1)); }), "lower corner is 2 by 1"));
    CHECK(has(error_of([&] { return map.nearest(points_from(0, 1), 1991); }), "only 1990 points"));
    CHECK((map.size() == 1990 && map.next_id() == 2000 && map.contains(20)));
    CHECK(map.nearest(points_from(1, 1), 1).indices(0, 0) == 10);
}

TEST_CASE("a stopped insertion changes nothing") {
    const std::stop_source source;
    point_map map({.stop = source.get_token()});
    map.insert(points_from(0, 100));
    source.request_stop();
    CHECK_THROWS_AS(map.insert(points_from(100, 10)), starling::stopped_error);
    map.erase(99);
    CHECK((map.size() == 99 && map.next_id() == 100));
}

TEST_CASE("a copy of a dynamic index changes on its own") {
    point_map map;
    map.insert(points_from(0, 500));
    map.erase(7);
    point_map copy = map;
    map.erase(8);
    CHECK(copy.insert(points_from(7, 1)) == 500);
    CHECK(copy.nearest(points_from(7, 2), 1).indices == Eigen::Vector2<Eigen::Index>(500, 8));
    CHECK(map.nearest(points_from(7, 2), 1).indices == Eigen::Vector2<Eigen::Index>(6, 9));
    const auto others = map.nearest_others(1);
    CHECK((others.size() == 498 && others.indices(7, 0) == 10 && others.searched == 500));
}

TEST_CASE("the memory of a dynamic index follows its live points") {
    const auto in_use = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
    const double before = in_use();
    point_map map({.threads = 1});
    map.insert(points_from(0, 20'000));
    double most = 0;
    for (Eigen::Index first = 0; first < 600'000; first += 500) {
        map.insert(points_from(first + 20'000, 500));
        map.erase(std::views::iota(first, first + 500));
        most = std::max({most, in_use() - before, static_cast<double>(map.bytes())});
    }
    CHECK(most < 80 * 20'000);
    CHECK(map.nearest(points_from(0, 1), 1, {.threads = 1}).indices(0, 0) == 600'000);
    map.erase(std::views::iota(600'000, 619'900));
    CHECK(map.bytes() < 8000);
    CHECK(in_use() - before < most / 5); // malloc counts its cache of small blocks as in use
}

TEST_CASE("a dynamic index takes a metric, and checks points as a tree does") {
    knn::dynamic_index<double, 2, knn::periodic_box> box(knn::periodic_box(10));
    box.insert(Eigen::Matrix2d{{0.5, 5}, {8, 5}});
    CHECK(box.nearest(Eigen::RowVector2d(9.5, 5), 1).distances(0, 0) == 1);
    CHECK(has(error_of([&] { box.insert(Eigen::RowVector2d(11, 5)); }), "outside the periodic box"));

    knn::dynamic_index<float, 1> narrow;
    CHECK(has(error_of([&] { narrow.insert(Eigen::Vector2d(4e6 + 0.1, 4e6 + 0.3)); }), "search in double"));
    narrow.insert(Eigen::Vector2d(0, 100));
    CHECK(narrow.insert(Eigen::Vector2d(90.0001, 90.0002)) == 2); // close to each other, but the map is wide
}

TEST_CASE("a callback may change the dynamic index that calls it") {
    point_map map;
    map.insert(points_from(0, 3000));
    map.erase({0, 1, 2});
    Eigen::Index wrong = 0;
    map.for_each_within(points_from(0, 3000), 0.1, [&](Eigen::Index i, std::span<const knn::neighbor<float>> near) {
        wrong += (i < 3 ? near.empty() : near.size() == 1 && near[0].index == i) ? 0 : 1;
        if (i < 3) map.insert(points_from(5000, 2000));
        for (const auto& one : near) map.erase(one.index);
    });
    CHECK((wrong == 0 && map.size() == 6000));
}

TEST_CASE("a column vector of a fixed size is one point, or is refused where that is in doubt") {
    knn::dynamic_index<float, 3> fixed;
    fixed.insert(Eigen::Vector3f(1, 2, 3));
    CHECK(fixed.points() == Eigen::RowVector3f(1, 2, 3));
    point_map open;
    CHECK(has(error_of([&] { open.insert(Eigen::Vector3f(1, 2, 3)); }), "may be one point or 3"));
    open.insert(Eigen::RowVector3f(1, 2, 3));
    CHECK((open.insert(Eigen::Vector3f(4, 5, 6)) == 1 && open.size() == 2));
}

TEST_CASE("a pile of copies is not rebuilt for the points that come and go beside it") {
    point_map map;
    map.insert(Eigen::MatrixXf::Zero(50'000, 1));
    const std::size_t before = map.bytes();
    map.erase(map.insert(points_from(1, 1)));
    map.insert(points_from(2, 300));
    CHECK(map.bytes() < before + 20'000);
    map.erase({0, 1, 3, 4, 49'999});
    CHECK(map.nearest(points_from(0, 1), 3).indices == Eigen::RowVector3<Eigen::Index>(2, 5, 6));
    CHECK(map.nearest(points_from(3, 1), 2).indices == Eigen::RowVector2<Eigen::Index>(50'002, 50'001));
}

TEST_CASE("a dynamic index is restored with its ids") {
    point_map old;
    old.insert(Eigen::VectorXf::LinSpaced(10, 0, 9));
    old.erase({0, 4, 9});
    point_map restored;
    restored.restore(old.points(), old.ids(), old.next_id());
    CHECK(restored.nearest(Eigen::VectorXf::Constant(1, 4.25F), 2).indices == Eigen::RowVector2<Eigen::Index>(5, 3));
    CHECK(restored.insert(Eigen::VectorXf::Constant(1, 4)) == 10);
    restored.erase(5);
    CHECK((restored.contains(8) && restored.contains(10) && !restored.contains(4) && !restored.contains(5)));
    CHECK(has(error_of([&] { restored.restore(old.points(), old.ids(), 10); }), "has had points"));
    CHECK(has(error_of([&] { point_map().restore(old.points(), old.ids(), 8); }), "id 8 is out of place"));
}
