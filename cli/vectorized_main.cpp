// The commands that a package builds again for each higher instruction set. launcher/starling.cpp names them too.

#include "command_line.hpp"
#include "exit_status.hpp"
#include "flags/knn.hpp"
#include "flags/segment.hpp"

#include <span>

namespace starling::cli {
namespace {

exit_status run(std::span<char*> arguments) {
    command_line app;
    knn_request neighbors;
    segment_request segments;
    const command_table commands{{add_knn(app, neighbors), [&] { return find_neighbors(neighbors); }},
                                 {add_segment(app, segments), [&] { return segment(segments); }}};
    return app.run(arguments, commands);
}

} // namespace
} // namespace starling::cli

int main(int argc, char** argv) {
    return starling::cli::run_reporting_errors(starling::cli::run, argc, argv);
}
