#include <knn/classify.hpp>

void vote([[maybe_unused]] const starling::knn::neighbors<float>& found) {
#if defined(REAL_LABELS)
    static_cast<void>(starling::knn::classify(found, Eigen::VectorXd()));
#endif
}
