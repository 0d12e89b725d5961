#include "../runner.hpp"
#include "benchmarks.hpp"

int main(int argc, char** argv) {
    return bench::run_named({{"memory", bench::memory},
                             {"simulator", bench::simulator},
                             {"overhead", bench::overhead},
                             {"busy", bench::busy},
                             {"workers", bench::workers},
                             {"liars", bench::liars},
                             {"checking", bench::checking},
                             {"resume", bench::resume},
                             {"paper", bench::paper},
                             {"classic", bench::classic},
                             {"dimensions", bench::dimensions},
                             {"cluster", bench::cluster},
                             {"short", bench::short_runs},
                             {"cec2013", bench::cec2013},
                             {"cec2014", bench::cec2014},
                             {"nist", bench::nist, true},
                             {"least_squares", bench::least_squares, true},
                             {"stripe", bench::stripe, true}},
                            argc, argv);
}
