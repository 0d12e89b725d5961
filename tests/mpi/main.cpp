// Every rank runs every test.

#define CATCH_CONFIG_RUNNER
#include <tests/support/test.hpp>

#include <starling/detail/mpi/communicator.hpp>

int main(int argc, char** argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    const int failed = Catch::Session().run(argc, argv);
    MPI_Finalize();
    return failed == 0 ? 0 : 1;
}
