#include <graphml/knn_graph.hpp>
#include <graphml/learned_metric.hpp>
#include <graphml/nystrom.hpp>
#include <knn/knn.hpp>

#include <memory>

namespace knn = starling::knn;

namespace wrong {

struct only_for_doubles : knn::euclidean {
    static double add(double total, double a, double b, Eigen::Index /*axis*/) { return total + a - b; }
};

struct without_distance : knn::euclidean {
    void distance() = delete;
};

struct without_total : knn::euclidean {
    void total() = delete;
};

struct without_copies : knn::euclidean {
    std::unique_ptr<double> weight;
};

} // namespace wrong

void misuse([[maybe_unused]] const knn::neighbors<float>& found, [[maybe_unused]] const Eigen::MatrixXf& x) {
#ifdef MISTAKES
    // says: knn: labels must be whole numbers
    static_cast<void>(knn::classify(found, Eigen::VectorXd()));
    // says: knn: a metric needs T add
    static_cast<void>(knn::kd_tree(x, [](auto a, auto b) { return (a - b).norm(); }).nearest(x, 1));
    // says: knn: a metric needs T add
    static_cast<void>(knn::kd_tree<float, 3, wrong::only_for_doubles>(x).within(x, 1));
    // says: knn: a metric needs T distance
    static_cast<void>(knn::brute_force(x, wrong::without_distance{}, {.threads = 1}).nearest(x, 1));
    // says: knn: a metric needs double total
    static_cast<void>(knn::auto_index(x, wrong::without_total{}).nearest_others(1));
    // says: knn: a metric must be copyable
    static_cast<void>(knn::kd_tree<float, 3, wrong::without_copies>::open("tree").size());
    // says: knn: name this metric's type
    const knn::kd_tree<float, 3> other_type(x, knn::manhattan{});
    // says: knn: this metric has no default
    const knn::kd_tree<float, 3, knn::periodic_box> no_box(x);
    // says: knn: great_circle needs an index of double
    const knn::kd_tree<float, 2, knn::great_circle> too_coarse(x);
    // says: knn: great_circle takes 2 columns
    const knn::brute_force too_wide(Eigen::MatrixX3d(), knn::great_circle{});
    // says: knn: a metric needs T add
    const knn::kd_tree no_metric(x, knn::largest_variance{}, knn::cell_mean{});
    // says: knn: the first split policy must take
    const knn::kd_tree swapped(x, knn::euclidean{}, knn::cell_mean{}, knn::largest_range{});
    // says: knn: the second split policy must take
    const knn::kd_tree constant(x, knn::euclidean{}, knn::largest_range{}, 0.5);
    // says: graphml: a kernel is cosine, gaussian or
    const starling::graphml::nystrom basis(x, [](starling::graphml::point) { return 1.0; });
    // says: graphml: a knn_graph takes only the kernels
    const starling::graphml::knn_graph graph(x, 0.5);
    // says: graphml: a landmark policy is kmeans_landmarks, uniform_landmarks or
    const starling::graphml::nystrom chosen(x, starling::graphml::cosine{}, [](int count) { return count; });
    // says: graphml: a kernel is cosine, gaussian or
    const starling::graphml::nystrom both(x, 0.5, starling::graphml::uniform_landmarks{});
    // says: graphml: a learned_metric takes only the kernels
    const starling::graphml::learned_metric metric(x, Eigen::VectorXi(), 0.5);
#endif
}
