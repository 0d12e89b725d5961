#include <knn/distributed/kd_tree.hpp>

void misuse_on_ranks([[maybe_unused]] const Eigen::MatrixXf& x) {
#ifdef MISTAKES
    namespace knn = starling::knn;
    // says: knn: a metric needs T add
    static_cast<void>(knn::distributed_kd_tree<float, 3, knn::largest_range>(MPI_COMM_WORLD, x).nearest(x, 1));
    // says: knn: name this metric's type
    const knn::distributed_kd_tree<float, 3> other_type(MPI_COMM_WORLD, x, knn::manhattan{});
#endif
}
