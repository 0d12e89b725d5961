// A cellular population of a genome of one's own: the order in which to visit 24 towns that lie on a circle.

#include <asyncopt/sweep.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <string>
#include <string_view>

namespace asyncopt = starling::asyncopt;

struct tours {
    using genome_type = std::string;

    static std::string sample(starling::random_stream& random) {
        std::string tour;
        for (char town = 'a'; town < 'a' + 24; ++town)
            tour.insert(tour.begin() + random.below(std::ssize(tour) + 1), town);
        return tour;
    }
    static std::string write(const std::string& tour) { return tour; }
    static std::string read(std::string_view text) { return std::string(text); }
};

int main() {
    const auto length = [](const std::string& tour) {
        double sum = 0;
        for (char last = tour.back(); const char town : tour) {
            sum += 2 * std::abs(std::sin((town - last) * std::numbers::pi / 24));
            last = town;
        }
        return sum;
    };
    // Keeps the start of a tour, and visits the other towns in the mate's order.
    const auto order_crossover = [](std::string& tour, const std::string& mate, starling::random_stream& random) {
        tour.erase(tour.begin() + random.below(24), tour.end());
        for (const char town : mate) {
            if (tour.find(town) == std::string::npos) tour += town;
        }
    };
    const auto reverse_a_stretch = [](std::string& tour, const tours& /*space*/, starling::random_stream& random) {
        const auto [from, to] = std::minmax({random.below(25), random.below(25)});
        std::reverse(tour.begin() + from, tour.begin() + to);
    };

    const asyncopt::cellular grid{
        .topology = asyncopt::x_net{12, 12}, .crossover = order_crossover, .mutation = reverse_a_stretch};
    const auto result = asyncopt::sweep(length, tours{}, grid, {.target = 2 * std::numbers::pi}).run();
    std::cout << result << '\n';
    return result.reason == asyncopt::stop_reason::target ? 0 : 1;
}
