// The calls that outside programs are written against, exactly as they write them.

#include <asyncopt/asyncopt.hpp>
#include <graphml/graphml.hpp>
#include <knn/knn.hpp>

#include <iostream>

namespace asyncopt = starling::asyncopt;
namespace graphml = starling::graphml;
namespace knn = starling::knn;

bool finds_neighbors() {
    const Eigen::MatrixXd points = Eigen::VectorXd::LinSpaced(10, 0, 9) * Eigen::RowVector3d(0, 3, 4);
    const Eigen::MatrixXd queries = points.bottomRows(1);
    knn::kd_tree<float, 3> tree(points);
    auto found = tree.nearest(queries, 5);
    return found.indices(0, 4) == 5 && found.distances(0, 4) == 20;
}

bool spreads_labels() {
    const Eigen::MatrixXd features{{9, 1}, {8, 1}, {1, 8}, {1, 9}};
    const Eigen::VectorXi labels{{5, graphml::unlabeled, graphml::unlabeled, 2}};
    auto basis = graphml::nystrom(features, {.landmarks = 200, .seed = 1});
    auto result = graphml::mbo(basis, labels);
    return result.labels == Eigen::Vector4i(5, 5, 2, 2) && result.scores.rows() == 4;
}

int main() {
    auto cost = [](asyncopt::point x) { return (x.array() - 1).square().sum(); };
    asyncopt::box space(10, -5.0, 5.0);
    asyncopt::options options{.max_evaluations = 50'000, .target = 1e-8, .seed = 42, .threads = 8};

    auto result = asyncopt::minimize(cost, space, options);
    std::cout << result << '\n';
    bool right = result.value <= 1e-8 && result.x.size() == 10 && result.evaluations > 0 && result.failures == 0;
    result = asyncopt::minimize(cost, space, asyncopt::differential_evolution{}, options);
    right = right && result.value <= 1e-8;

    auto ones = [](const auto& x) {
        double n = 0;
        for (int i = 0; i < 64; ++i) n += x[i]; // NOLINT(readability-implicit-bool-conversion)
        return n;
    };
    auto fittest =
        asyncopt::minimize(ones, asyncopt::bits{64}, asyncopt::cellular{.topology = asyncopt::x_net{32, 32}}, options);

    right = right && fittest.value == ones(fittest.x) && finds_neighbors() && spreads_labels();

    asyncopt::search search(space, asyncopt::particle_swarm{}, asyncopt::optimistic{}, /*seed=*/42);
    for (const int worker : {3, 4}) {
        right = right && !search.best();
        auto job = search.ask(worker);
        search.tell(job.id, cost(job.x), worker);
    }
    if (auto best = search.best()) return right && best->value == cost(best->x) ? 0 : 1;
    return 1;
}
