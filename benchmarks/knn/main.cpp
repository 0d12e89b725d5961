#include "../runner.hpp"
#include "benchmarks.hpp"

int main(int argc, char** argv) {
    return bench::run_named({{"float", bench::race_float},
                             {"double", bench::race_double},
                             {"scans", bench::scans_float},
                             {"scans_double", bench::scans_double},
                             {"window", bench::sliding_window},
                             {"splits", bench::split_policies},
                             {"buckets", bench::bucket_sizes},
                             {"threads", bench::thread_counts},
                             {"phases", bench::phases},
                             {"sizes", bench::sizes},
                             {"dimensions", bench::dimensions}},
                            argc, argv);
}
