// Rayleigh-Chebyshev subspace iteration beside Spectra's restarted Lanczos method.

#include "../chart.hpp"
#include "../measure.hpp"
#include "benchmarks.hpp"
#include "spectra.hpp"

#include <graphml/detail/bases/neighbor_graph.hpp>
#include <graphml/knn_graph.hpp>

#include <Spectra/MatOp/SparseGenMatProd.h>
#include <Spectra/SymEigsSolver.h>

#include <limits>
#include <utility>

namespace bench {
namespace {

using laplacian = Eigen::SparseMatrix<float, Eigen::RowMajor>;
constexpr int wanted = 50;

/// Lanczos finds the highest eigenvalues sooner, so it gets I - L. Its block size is the best of three.
std::pair<double, Eigen::VectorXd> by_spectra(const laplacian& matrix, double residual) {
    laplacian identity(matrix.rows(), matrix.cols());
    identity.setIdentity();
    const laplacian flipped = identity - matrix;
    Spectra::SparseGenMatProd<float, Eigen::RowMajor> product(flipped);
    double best = std::numeric_limits<double>::infinity();
    Eigen::VectorXd values;
    for (const int block : {80, 110, 150}) {
        best = std::min(best, seconds_of([&] {
                            Spectra::SymEigsSolver solver(product, wanted, block);
                            solver.init();
                            solver.compute(Spectra::SortRule::LargestAlge, 10'000, static_cast<float>(residual));
                            const Eigen::MatrixXf vectors = solver.eigenvectors();
                            values = 1 - solver.eigenvalues().cast<double>().array();
                        }));
    }
    return {best, values};
}

} // namespace

void eigensolvers(const std::filesystem::path& results) {
    namespace graphml = starling::graphml;
    Eigen::setNbThreads(1);
    chart drawn(results / "eigensolvers.csv", "graph", "seconds");
    print_row({"50 pairs, one thread", "Starling s", "Spectra s", "ratio", "values differ"});
    for (const auto& [size, bands] : {std::pair(5'000, 129), std::pair(100'000, 129), std::pair(100'000, 4)}) {
        const graphml::knn_graph graph(mixed_spectra(size, bands), {.eigenvectors = 0});
        const laplacian& matrix = factors_in(graph)->graph->laplacian;
        graphml::eigenpairs<float> ours;
        const double seconds = best_seconds_of(
            [&] { ours = graphml::lowest_eigenpairs(matrix, {.count = wanted, .upper_bound = 2, .threads = 1}); }, 3);
        const auto [peer_seconds, values] = by_spectra(matrix, std::max(ours.residual, 1e-3 * ours.values.maxCoeff()));
        const std::string name = concat(size, " x ", bands);
        const double difference = (values - ours.values.head(values.size())).cwiseAbs().maxCoeff();
        print_row(
            {name, fixed(seconds, 3), fixed(peer_seconds, 3), fixed(peer_seconds / seconds, 1), fixed(difference, 6)});
        drawn.add("the 50 lowest eigenpairs", "Starling", name, seconds);
        drawn.add("the 50 lowest eigenpairs", "Spectra", name, peer_seconds);
    }
    drawn.save();
}

} // namespace bench
