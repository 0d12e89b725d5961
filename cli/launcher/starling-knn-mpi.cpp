// A package's `starling-knn-mpi`. Each rank picks for its own node, since all instruction sets give the same bits.

#include "launcher/launch.hpp"

int main(int /*argc*/, char** argv) {
    return starling::cli::launch("starling-knn-mpi", /*vectorized=*/true, argv);
}
