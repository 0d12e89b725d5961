// A package's `starling`. The optimiser always runs on the baseline, so that a journal replays on any node.

#include "launcher/launch.hpp"

#include <string_view>

int main(int argc, char** argv) {
    const std::string_view command = argc > 1 ? argv[1] : "";
    return starling::cli::launch("starling", /*vectorized=*/command == "knn" || command == "segment", argv);
}
