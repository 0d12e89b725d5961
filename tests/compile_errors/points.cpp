#include <graphml/knn_graph.hpp>
#include <graphml/nystrom.hpp>
#include <knn/classify.hpp>

void misuse([[maybe_unused]] const starling::knn::neighbors<float>& found, [[maybe_unused]] const Eigen::MatrixXf& x) {
#ifdef MISTAKES
    // says: knn: labels must be whole numbers
    static_cast<void>(starling::knn::classify(found, Eigen::VectorXd()));
    // says: graphml: a kernel is cosine, gaussian or
    const starling::graphml::nystrom basis(x, [](starling::graphml::point) { return 1.0; });
    // says: graphml: a knn_graph takes only the kernels
    const starling::graphml::knn_graph graph(x, 0.5);
#endif
}
