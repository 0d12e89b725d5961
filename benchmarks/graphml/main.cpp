#include "../runner.hpp"
#include "benchmarks.hpp"

int main(int argc, char** argv) {
    return bench::run_named({{"basis", bench::basis_speed},
                             {"steps", bench::paper_steps},
                             {"roofline", bench::roofline},
                             {"eigensolvers", bench::eigensolvers}},
                            argc, argv);
}
