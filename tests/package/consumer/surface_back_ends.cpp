// What the manual shows of MPI, NATS and BOINC. A line is added with what the manual gains, and none is changed.

#include <asyncopt/asyncopt.hpp>
#include <asyncopt/boinc.hpp>
#include <asyncopt/mpi.hpp>
#include <asyncopt/nats.hpp>
#include <knn/distributed/kd_tree.hpp>

#include <chrono>

namespace surface_back_ends {

using namespace starling::asyncopt;
using namespace std::chrono_literals;

void use(const auto&... /*all*/) {}

template <class Cost>
concept runs_anywhere = requires(Cost f, Cost (*make)(MPI_Comm), MPI_Comm ranks, box b, search<box, shade> s,
                                 boinc_task task, double (*work)(const job<Eigen::VectorXd>&, worker_id)) {
    use(minimize(on_ranks(f), b), on_ranks(f, ranks), on_groups(make, 2), on_groups(make, 2, ranks));
    use(on_islands(f, ring{2}), on_islands(f, ring{2}, 1, ranks));
    mpi_executor{}.run(s, work);
    use(minimize(nats_pool{}, b), nats_worker{}.run(f, b), minimize(boinc_project{}, b));
    use(task.checkpoint_due(), task.restored());
    task.progress(1);
    task.save("state");
    task.run(f, b, "name");
};
static_assert(runs_anywhere<functions::sphere>);

template <class Tree>
concept spreads = requires(const Tree tree, MPI_Comm ranks, Eigen::MatrixXf x, Eigen::VectorXi labels) {
    use(Tree(ranks, x), Tree(ranks, x, {.threads = 1}), Tree(ranks, x, starling::knn::euclidean{}, {}));
    use(tree.size(), tree.local_size(), tree.classify(tree.nearest(x, 1, {}), labels));
    use(tree.regress(tree.nearest(x, 1), x, starling::knn::weighting::distance));
};
static_assert(spreads<starling::knn::distributed_kd_tree<float, 3>>);

inline void settings() {
    use(nats_pool{.folder = "pool", .name = "model", .lease = 1s, .deadline = 1s, .watch = [](const pool_status&) {}});
    use(nats_worker{.credentials = "ann", .name = "model", .threads = 1, .timeout = 1s, .stop = {}, .hang_after = 1s});
    use(boinc_project{.folder = "project",
                      .app = "app",
                      .name = "model",
                      .units = 1,
                      .jobs_per_unit = 1,
                      .deadline = 1s,
                      .create_work = {}});
}

} // namespace surface_back_ends
