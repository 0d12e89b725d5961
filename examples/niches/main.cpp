// Draws how niches form in a cellular population that solves the partition problem.

#include "../arguments.hpp"
#include "picture.hpp"

#include <asyncopt/diversity.hpp>
#include <asyncopt/functions/graph_partition.hpp>
#include <asyncopt/sweep.hpp>
#include <asyncopt/topologies.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>

namespace asyncopt = starling::asyncopt;

namespace {

bool draw_niches(const examples::arguments& given) {
    const std::filesystem::path folder = given.text(0);
    std::filesystem::create_directories(folder);
    const asyncopt::sweep_options options{.seed = given.number<std::uint64_t>(1, 1)};
    const asyncopt::functions::graph_partition cost;
    const asyncopt::bit_string optimum(std::string(32, '0') + std::string(32, '1'));
    constexpr Eigen::Index side = 32;

    // Six moments side by side. Above, black is far from the neighbours; below, white is one optimum and black the
    // other.
    asyncopt::sweep grid(cost, asyncopt::bits{64}, asyncopt::cellular{asyncopt::x_net{side, side}}, options);
    Eigen::MatrixXd maps = Eigen::MatrixXd::Constant(2 * side + 1, 6 * (side + 1) - 1, 0.25);
    Eigen::MatrixXd curve = Eigen::MatrixXd::Zero(51, 201);
    for (Eigen::Index generation = 0; generation < curve.cols() && grid.step(); ++generation) {
        const auto height = static_cast<Eigen::Index>(100 * asyncopt::diversity(grid));
        curve.col(generation).tail(std::min(height, curve.rows())).setConstant(0.6);
        if (generation % 40 != 0) continue;
        const Eigen::VectorXd distance = asyncopt::hamming_map(grid, optimum);
        auto moment = maps.middleCols(generation / 40 * (side + 1), side);
        moment.topRows(side) = asyncopt::hamming_map(grid, grid.topology()).reshaped(side, side).transpose() / 32;
        moment.bottomRows(side) = distance.reshaped(side, side).transpose() / 64;
        std::cout << "generation " << generation << ": diversity " << asyncopt::diversity(grid) << "; the optima hold "
                  << (distance.array() == 0).count() << " and " << (distance.array() == 64).count() << " cells\n";
    }
    examples::save_picture(folder / "hamming.png", maps, 4);
    examples::save_picture(folder / "diversity.png", curve, 4);

    asyncopt::sweep circle(cost, asyncopt::bits{64}, asyncopt::cellular{asyncopt::ring{400}}, options);
    examples::save_picture(folder / "time-space.png", asyncopt::time_space_map(circle, 300) / 32, 2);
    return true;
}

} // namespace

int main(int argc, char** argv) {
    return examples::arguments(argc, argv).run("draw_niches FOLDER [SEED]", 1, 2, draw_niches);
}
