// Two rings, one inside the other, with one label on each.

#include <graphml/graphml.hpp>

#include <cmath>
#include <iostream>

namespace graphml = starling::graphml;

int main() {
    Eigen::MatrixXf points(2000, 2);
    Eigen::VectorXi truth(points.rows());
    for (int i = 0; i < points.rows(); ++i) {
        truth[i] = i % 2;
        const double radius = 1 + 2 * truth[i] + 0.1 * std::sin(7.7 * i);
        points.row(i) = Eigen::RowVector2d(radius * std::cos(i), radius * std::sin(i)).cast<float>();
    }
    Eigen::VectorXi labels = Eigen::VectorXi::Constant(points.rows(), graphml::unlabeled);
    labels.head(2) = truth.head(2);

    const graphml::knn_graph graph(points, graphml::gaussian{});
    const graphml::result by_graph = graphml::mbo(graph, labels);

    // A kernel of one's own, which knows that only the radius matters, and landmarks of one's own.
    const auto by_radius = [](graphml::point x, graphml::point z) {
        return std::exp(-std::pow(x.norm() - z.norm(), 2));
    };
    const auto last_rows = [](const starling::row_matrix<float>& sample, Eigen::Index count, int /*threads*/) {
        return starling::row_matrix<float>(sample.bottomRows(count));
    };
    const graphml::nystrom basis(points, by_radius, last_rows, {.landmarks = 20});
    const graphml::result by_landmarks = graphml::mbo(basis, labels);
    std::cout << "label next: " << graphml::worth_labeling(by_landmarks, labels, 3).transpose() << '\n';

    const Eigen::MatrixXf later{{0, -1}, {2, 2}};
    const graphml::result predicted = graphml::predict(basis.extend(later), by_landmarks);
    std::cout << "two new points: " << predicted.labels.transpose() << '\n';

    return by_graph.labels == truth && by_landmarks.labels == truth && predicted.labels == Eigen::Vector2i(0, 1) ? 0
                                                                                                                 : 1;
}
