// How the settings, the threads and the size of the data bear on Starling's own speed.

#include "../chart.hpp"
#include "../measure.hpp"
#include "benchmarks.hpp"
#include "clouds.hpp"

#include <knn/knn.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

namespace bench {
namespace {

using starling::knn::kd_tree;
using starling::knn::tree_options;

struct costs {
    double build = 0; ///< nanoseconds for a point
    double near = 0;  ///< for a query with k = 5
    double far = 0;   ///< for a query with k = 32
    double bytes = 0; ///< as a multiple of the points'
};

double nanoseconds_each(double seconds, const row_matrix<float>& rows) {
    return seconds * 1e9 / static_cast<double>(rows.rows());
}

template <int Dim, int Repeats, class... Policies>
costs costs_in(const cloud<float>& c, const tree_options& options, const Policies&... policies) {
    std::optional<kd_tree<float, Dim>> built;
    const auto make = [&] { built.emplace(c.points, starling::knn::euclidean{}, policies..., options); };
    const double build = best_seconds_of(make, Repeats, 20);
    const kd_tree<float, Dim>& tree = built.value(); // NOLINT(bugprone-unchecked-optional-access)
    const auto query = [&](Index k) {
        const auto search = [&] { static_cast<void>(tree.nearest(c.queries, k, {.threads = options.threads})); };
        return nanoseconds_each(best_seconds_of(search, Repeats, 20), c.queries);
    };
    const double bytes = static_cast<double>(tree.bytes()) / static_cast<double>(c.points.size()) / sizeof(float);
    return {nanoseconds_each(build, c.points), query(5), query(32), bytes};
}

template <int Repeats = 9, class... Policies>
costs costs_of(const cloud<float>& c, const tree_options& options, const Policies&... policies) {
    return c.points.cols() == 3 ? costs_in<3, Repeats>(c, options, policies...)
                                : costs_in<10, Repeats>(c, options, policies...);
}

costs median_costs(const std::vector<costs>& runs) {
    costs middle;
    for (const auto field : {&costs::build, &costs::near, &costs::far, &costs::bytes}) {
        std::vector<double> values(runs.size());
        std::ranges::transform(runs, values.begin(), field);
        middle.*field = median(values);
    }
    return middle;
}

/// Runs `study(cloud, show)` on each cloud, where `show(x, costs)` prints a row and adds it to a chart.
template <class Study>
void on_each_cloud(const std::filesystem::path& path, std::string_view x_label, bool bars, const Study& study) {
    chart drawn(path, bars ? "points" : x_label, "nanoseconds");
    for (const cloud<float>& c : {uniform_cloud<float>(), clustered_cloud<float>(), correlated_cloud<float>()}) {
        print_row({c.name, "build ns", "k=5 ns", "k=32 ns", "bytes"});
        study(c, [&](const std::string& x, const costs& cost) {
            print_row({x, fixed(cost.build, 1), fixed(cost.near, 0), fixed(cost.far, 0), fixed(cost.bytes, 2)});
            const auto add = [&](std::string_view panel, double y) {
                drawn.add(panel, bars ? x : c.name, bars ? c.name : x, y);
            };
            add("build, for a point", cost.build);
            add("k = 5, for a query", cost.near);
            add("k = 32, for a query", cost.far);
        });
    }
    drawn.save();
}

void print_ratios(const std::string& name, const costs& a, const costs& b) {
    print_row({name, fixed(a.build / b.build, 2), fixed(a.near / b.near, 2), fixed(a.far / b.far, 2)});
}

} // namespace

void split_policies(const std::filesystem::path& results) {
    using namespace starling::knn;
    on_each_cloud(results / "splits.csv", "policies", true, [](const cloud<float>& c, const auto& show) {
        const auto with_axis = [&](std::string_view name, auto axis) {
            show(concat(name, ", median"), costs_of(c, {.threads = 1}, axis, sampled_median{}));
            show(concat(name, ", midpoint"), costs_of(c, {.threads = 1}, axis, cell_midpoint{}));
            show(concat(name, ", mean"), costs_of(c, {.threads = 1}, axis, cell_mean{}));
        };
        with_axis("range", largest_range{});
        with_axis("variance", largest_variance{});
    });
}

void bucket_sizes(const std::filesystem::path& results) {
    on_each_cloud(results / "buckets.csv", "bucket size", false, [](const cloud<float>& c, const auto& show) {
        for (const int size : {16, 32, 64, 128, 192, 256, 512}) {
            show(concat(size), costs_of(c, {.bucket_size = size, .threads = 1}));
        }
    });
}

void thread_counts(const std::filesystem::path& results) {
    on_each_cloud(results / "threads.csv", "threads", false, [](const cloud<float>& c, const auto& show) {
        // The counts take turns, so that a change in the machine's speed falls on all alike.
        std::map<int, std::vector<costs>> runs;
        for (int round = 0; round < 31; ++round) {
            for (int threads = 1; threads <= starling::support::thread_count("threads", 0); threads *= 2) {
                runs[threads].push_back(costs_of<1>(c, {.threads = threads}));
            }
        }
        for (const auto& [threads, all] : runs) {
            show(concat(threads), median_costs(all));
            if (threads > 1) print_ratios("speed-up", median_costs(runs.at(1)), median_costs(all));
        }
    });
}

void sizes(const std::filesystem::path& /*results*/) {
    print_row({"uniform", "build ns", "k=5 ns", "k=32 ns", "bytes"});
    std::vector<costs> all;
    for (const Index size : {200'000, 2'000'000, 20'000'000}) {
        const costs& cost = all.emplace_back(costs_of(uniform_cloud<float>(size), {.threads = 1}));
        print_row({concat(size), fixed(cost.build, 1), fixed(cost.near, 0), fixed(cost.far, 0), fixed(cost.bytes, 2)});
    }
    print_ratios("20M against 2M", all[2], all[1]);
}

void phases(const std::filesystem::path& results) {
    using namespace starling::knn;
    namespace inner = starling::knn::detail;
    chart drawn(results / "phases.csv", "points", "milliseconds");
    print_row({"ms", "check", "top levels", "subtrees", "sort queries", "search k=5"});
    for (const cloud<float>& c : {uniform_cloud<float>(), clustered_cloud<float>(), correlated_cloud<float>()}) {
        const tree_options one_thread{.threads = 1};
        const auto input = inner::points_input<float, Eigen::Dynamic>("", c.points, inner::embedding::none, one_thread);
        const auto checked = [&] { return inner::checked_points("", input.view(), euclidean{}, one_thread); };
        const inner::call_context context("", 1, one_thread.stop);
        const inner::split_policies<float> rule{};
        const kd_tree<float> tree(c.points);
        const auto search = [&](Index k) {
            return best_seconds_of([&] { static_cast<void>(tree.nearest(c.queries, k, {.threads = 1})); });
        };
        const double check = best_seconds_of(checked);
        const double top = best_seconds_of(
            [&] { inner::sort_by_region(input.view(), inner::top_levels<float>(input.view(), 144, rule), context); });
        const double build = best_seconds_of([&] { kd_tree<float>(c.points, {.threads = 1}); });
        const auto queries =
            inner::points_input<float, Eigen::Dynamic>("", c.queries, inner::embedding::none, one_thread);
        const double sorting = best_seconds_of([&] { inner::group_queries<float>({}, {queries.view()}, context); });
        const std::array<std::pair<std::string_view, double>, 5> parts{{{"check", check},
                                                                        {"top levels", top},
                                                                        {"subtrees", build - top - check},
                                                                        {"sort queries", sorting},
                                                                        {"search, k = 5", search(5) - sorting}}};
        std::vector<std::string> cells{c.name};
        for (const auto& [phase, seconds] : parts) {
            cells.push_back(fixed(seconds * 1e3, 1));
            drawn.add("time in each phase", phase, c.name, seconds * 1e3);
        }
        print_row(cells);
    }
    drawn.save();
}

void dimensions(const std::filesystem::path& results) {
    using namespace starling::knn;
    chart drawn(results / "dimensions.csv", "dimensions", "microseconds a query");
    print_row({"100k uniform, k=10, us", "kd_tree", "brute_force", "auto_index", "products"});
    for (const Index dimension : {4, 8, 12, 16, 20, 24, 32, 128, 512}) {
        const cloud<float> c = uniform_cloud<float>(100'000, dimension);
        const row_matrix<float> queries = c.queries.topRows(1000);
        std::vector<std::string> cells{concat(dimension)};
        const auto show = [&](std::string_view name, const auto& action) {
            const double microseconds = nanoseconds_each(best_seconds_of(action, 3), queries) / 1e3;
            cells.push_back(fixed(microseconds, 1));
            drawn.add("100,000 uniform points, k = 10", name, dimension, microseconds);
        };
        const auto search = [&](const auto& index) {
            return [index, &queries] { static_cast<void>(index.nearest(queries, 10, {.threads = 1})); };
        };
        show("kd_tree", search(kd_tree<float>(c.points)));
        show("brute_force", search(brute_force<float>(c.points)));
        show("auto_index", search(auto_index<float>(c.points)));
        Eigen::setNbThreads(1);
        Eigen::MatrixXf products(500, queries.rows());
        show("Eigen's products alone", [&] {
            for (Index first = 0; first < c.points.rows(); first += products.rows()) {
                products.noalias() = c.points.middleRows(first, products.rows()) * queries.transpose();
            }
        });
        print_row(cells);
    }
    drawn.save();
}

} // namespace bench
