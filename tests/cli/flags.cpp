#include <tests/support/shell.hpp>

#include <fstream>
#include <sstream>
#include <string>

TEST_CASE("every flag that was ever released is still offered") {
    std::ifstream released(STARLING_FIXTURES "/flags.txt");
    int flags = 0;
    for (std::string line; std::getline(released, line);) {
        std::istringstream words(line);
        std::string command;
        words >> command;
        const support::shell help("starling " + command + " --help");
        CHECK(help.status == 0);
        for (std::string flag; words >> flag; ++flags) CHECK(has(help.out, "  " + flag + " "));
    }
    CHECK(flags > 90);
}
