// A genome that is not a vector: the order in which to visit eight towns. The search is run by an executor.

#include <asyncopt/executors/thread_executor.hpp>
#include <asyncopt/search.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

namespace asyncopt = starling::asyncopt;

struct routes {
    using genome_type = std::string;
    std::string towns;

    std::string sample(starling::random_stream& random) const {
        std::string route = towns;
        for (auto left = std::ssize(route); left > 1; --left)
            std::iter_swap(route.begin() + left - 1, route.begin() + random.below(left));
        return route;
    }
    static std::string write(const std::string& route) { return route; }
    static std::string read(std::string_view text) { return std::string(text); }
};

struct reverse_a_stretch {
    struct state {
        routes space;
        std::string best{};
        asyncopt::score record{};

        void ask(std::string& route, starling::random_stream& random) const {
            route = best.empty() ? space.sample(random) : best;
            const auto [from, to] = std::minmax({random.below(9), random.below(9)});
            std::reverse(route.begin() + from, route.begin() + to);
        }
        void tell(const std::string& route, asyncopt::score result) {
            if (result <= record) *this = {space, route, result};
        }
    };
    static state start(const routes& space, const asyncopt::run_plan& /*plan*/) { return {space}; }
};

int main() {
    asyncopt::search search(routes{"abcdefgh"}, reverse_a_stretch{}, {.max_evaluations = 100'000, .target = 7});
    asyncopt::thread_executor{.threads = 2}.run(search, [](const auto& job, asyncopt::worker_id /*worker*/) {
        double length = 0; // the towns lie on a line, one step apart
        for (auto town = job.x.begin() + 1; town != job.x.end(); ++town) length += std::abs(*town - *(town - 1));
        return length;
    });
    if (const auto& best = search.best()) std::cout << best->x << ": " << best->value << '\n';
    return search.reason() == asyncopt::stop_reason::target ? 0 : 1;
}
