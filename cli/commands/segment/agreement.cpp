#include "commands/segment/agreement.hpp"

#include "formats/text.hpp"

#include <starling/detail/require.hpp>

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <utility>

namespace starling::cli {
namespace {

using detail::concat;
using Eigen::Index;

/// The Hungarian method: the row for each column of a square matrix that gives the highest sum. Rows join one at a
/// time, along the cheapest path to a free column; prices keep every step's cost from being negative.
Eigen::VectorX<Index> best_pairs(const Eigen::MatrixXd& gain) {
    const Index size = gain.rows();
    Eigen::VectorX<Index> owner = Eigen::VectorX<Index>::Constant(size, -1);
    Eigen::VectorXd price = Eigen::VectorXd::Zero(size);
    for (Index row = 0; row < size; ++row) {
        Eigen::VectorXd cost = price - gain.row(row).transpose();
        Eigen::VectorX<Index> before = Eigen::VectorX<Index>::Constant(size, -1);
        Eigen::ArrayX<bool> reached = Eigen::ArrayX<bool>::Zero(size);
        Index column = 0;
        while (true) {
            reached.select(std::numeric_limits<double>::infinity(), cost.array()).minCoeff(&column);
            if (owner[column] < 0) break;
            reached[column] = true;
            for (Index next = 0; next < size; ++next) {
                const double through = cost[column] + gain(owner[column], column) - price[column] + price[next] -
                                       gain(owner[column], next);
                if (reached[next] || through >= cost[next]) continue;
                cost[next] = through;
                before[next] = column;
            }
        }
        price += reached.select(cost[column] - cost.array(), 0).matrix();
        for (; column >= 0; column = before[column]) owner[column] = before[column] < 0 ? row : owner[before[column]];
    }
    return owner;
}

using confusion = std::map<std::pair<int, int>, double>; ///< by true and found class

/// For each true class, the found one that stands for it, or -1.
std::map<int, int> partners(const confusion& tally, bool unnamed) {
    std::map<int, int> partner;
    int classes = 0;
    for (const auto& [pair, count] : tally) {
        partner[pair.first] = pair.first;
        classes = std::max(classes, pair.second);
    }
    if (!unnamed) return partner;
    detail::require(partner.size() <= 1000, "--truth has ", partner.size(), " classes; the limit is 1000");
    int place = 0;
    for (auto& [name, column] : partner) column = place++;
    Eigen::MatrixXd gain = Eigen::MatrixXd::Zero(std::max(classes, place), std::max(classes, place));
    for (const auto& [pair, count] : tally) {
        if (pair.second > 0) gain(pair.second - 1, partner[pair.first]) = count;
    }
    const auto rows = best_pairs(gain);
    for (auto& [name, column] : partner) column = rows[column] < classes ? static_cast<int>(rows[column]) + 1 : -1;
    return partner;
}

} // namespace

std::string agreement(const Eigen::VectorXi& found, const Eigen::VectorXi& truth, const Eigen::VectorXi& given,
                      bool unnamed) {
    confusion tally;
    for (Index i = 0; i < truth.size(); ++i) {
        if (truth[i] != 0 && given[i] == 0) ++tally[{truth[i], found[i]}];
    }
    if (tally.empty()) return "accuracy unknown: the truth has no point that the labels did not give\n";
    std::map<int, double> true_sizes;
    std::map<int, double> found_sizes;
    double all = 0;
    for (const auto& [pair, count] : tally) {
        true_sizes[pair.first] += count;
        found_sizes[pair.second] += count;
        all += count;
    }
    double right = 0;
    double by_chance = 0;
    std::string lines;
    for (const auto& [name, partner] : partners(tally, unnamed)) {
        right += tally[{name, partner}];
        by_chance += true_sizes[name] * found_sizes[partner] / all;
        lines += concat("class ", name, ": ", share_text(tally[{name, partner}], true_sizes[name]),
                        unnamed && partner > 0 ? concat(", found as ", partner) : "", "\n");
    }
    const double kappa = right == all ? 1 : (right - by_chance) / (all - by_chance);
    return concat("accuracy ", share_text(right, all), "\nkappa ", detail::to_text(kappa, std::chars_format::fixed, 4),
                  "\n", lines);
}

} // namespace starling::cli
