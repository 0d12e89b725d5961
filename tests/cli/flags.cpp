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
        for (std::string flag; words >> flag; ++flags)
            CHECK((has(help.out, flag + " ") || has(help.out, flag + ",--")));
    }
    CHECK(flags > 90);
}

TEST_CASE("wrong usage is told in one style, by the flags' names") {
    const auto refused = [](const std::string& arguments, const std::string& message) {
        return support::shell("starling " + arguments, {{"p.csv", "1\n2\n"}}).refused(2, "starling: " + message);
    };
    CHECK(refused("knn p.csv -k 1 --metric hamming", "--metric: 'hamming' is not one of euclidean,"));
    CHECK(refused("knn p.csv --near 1", "'--near' is not expected; see --help"));
    CHECK(refused("knn p.csv --neighbors 5", "-k = 5"));
    CHECK(refused("knn", "points is required; see --help"));
    CHECK(refused("optimize --param x=0:1 echo {x}", "'echo' is not expected; put -- before"));
    CHECK(refused("optimize --function sphere --max-evaluations 0", "--max-evaluations = 0"));
    CHECK(refused("optimize --param x=0:1 --start 2 -- echo {x}", "--start 2: 2 is outside its bounds, 0 to 1"));
    CHECK(refused("report p.csv --svg p.png", "p.png: --svg needs"));
}

TEST_CASE("a name stands for the command in a journal") {
    const std::string run = "starling optimize --param x=0:1 --max-evaluations 3 --journal j.csv --name ";
    CHECK(has(support::shell(run + "a -- echo {x} && " + run + "a -- printf {x}").err, "resumed after 3"));
    CHECK(has(support::shell(run + "a -- echo {x} && " + run + "b -- echo {x}").err, "another problem"));
}
