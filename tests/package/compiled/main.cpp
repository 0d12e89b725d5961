// Passes Eigen's arrays both ways between a program and each part of the compiled library.

#include <asyncopt/asyncopt.hpp>
#include <graphml/graphml.hpp>
#include <knn/runtime.hpp>

int main() {
    namespace asyncopt = starling::asyncopt;
    const auto cost = [](asyncopt::point x) { return (x.array() - 1).square().sum(); };
    const auto best = asyncopt::minimize(cost, asyncopt::box(9, -5.0, 5.0), {.max_evaluations = 500, .target = 1e-6});

    starling::random_stream random(1);
    Eigen::MatrixXf points(300, 9);
    Eigen::VectorXi truth(points.rows());
    for (int i = 0; i < points.rows(); ++i) {
        truth[i] = i % 2;
        for (int j = 0; j < points.cols(); ++j) points(i, j) = static_cast<float>(random.uniform(1, 2));
        points(i, truth[i]) += 8;
    }
    Eigen::VectorXi labels = Eigen::VectorXi::Constant(points.rows(), starling::graphml::unlabeled);
    labels.head(10) = truth.head(10);
    const bool classified = starling::graphml::fit(points, labels).labels == truth;
    const bool found = starling::knn::any_index(points).nearest(points, 1).indices(17, 0) == 17;
    return best.value <= 1e-6 && classified && found ? 0 : 1;
}
