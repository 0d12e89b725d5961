#include "../runner.hpp"
#include "benchmarks.hpp"

int main(int argc, char** argv) {
    return bench::run_named({{"size", bench::grid_size},
                             {"speed", bench::sweep_speed},
                             {"partition", bench::partition},
                             {"paper", bench::figures}},
                            argc, argv);
}
