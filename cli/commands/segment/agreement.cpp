#include "commands/segment/agreement.hpp"

#include "formats/confusion.hpp"
#include "formats/text.hpp"

#include <starling/support/require.hpp>

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <utility>

namespace starling::cli {
namespace {

using Eigen::Index;
using support::concat;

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

/// For each true class, the found one that stands for it, or -1.
std::map<int, int> partners(const confusion& tally, bool unnamed) {
    std::map<int, int> partner;
    int classes = 0;
    for (const auto& [pair, count] : tally) {
        partner[pair.first] = pair.first;
        classes = std::max(classes, pair.second);
    }
    if (!unnamed) return partner;
    support::require(partner.size() <= 1000, "--truth has ", partner.size(), " classes; the limit is 1000");
    int place = 0;
    for (auto& [name, column] : partner) column = place++;
    Eigen::MatrixXd gain = Eigen::MatrixXd::Zero(std::max(classes, place), std::max(classes, place));
    for (const auto& [pair, count] : tally) {
        if (pair.second > 0) gain(pair.second - 1, partner[pair.first]) = static_cast<double>(count);
    }
    const auto rows = best_pairs(gain);
    for (auto& [name, column] : partner) column = rows[column] < classes ? static_cast<int>(rows[column]) + 1 : -1;
    return partner;
}

/// Each found class stands in the column of its partner, and those without one come after them.
std::string matrix_text(const confusion& tally, const std::map<int, int>& partner, const legend& classes,
                        bool unnamed) {
    std::map<int, int> columns{{0, 0}};
    for (const auto& [name, found] : partner) columns[found] = name;
    confusion paired;
    for (const auto& [pair, count] : tally) {
        const bool unpaired = unnamed && !columns.contains(pair.second);
        paired[{pair.first, unpaired ? -pair.second : columns.emplace(pair.second, pair.second).first->second}] = count;
    }
    return confusion_text(paired, [&](int number) {
        if (number < 0) return concat("found ", -number);
        return number == 0 ? std::string("none") : classes.title_of(number);
    });
}

} // namespace

std::string agreement(const Eigen::VectorXi& found, const label_map& truth, const Eigen::VectorXi& given,
                      const Eigen::ArrayX<bool>& has_data, const agreement_options& options) {
    confusion tally;
    std::size_t holes = 0;
    for (Index i = 0; i < found.size(); ++i) {
        if (truth.numbers[i] != 0 && given[i] == 0) ++(has_data[i] ? tally[{truth.numbers[i], found[i]}] : holes);
    }
    const std::string apart = holes > 0 ? concat("without data, and not scored: ", holes, "\n") : "";
    if (tally.empty())
        return "accuracy unknown: the truth has no point with data that the labels did not give\n" + apart;
    std::map<int, double> true_sizes;
    std::map<int, double> found_sizes;
    double all = 0;
    for (const auto& [pair, count] : tally) {
        true_sizes[pair.first] += static_cast<double>(count);
        found_sizes[pair.second] += static_cast<double>(count);
        all += static_cast<double>(count);
    }
    double right = 0;
    double by_chance = 0;
    std::string lines;
    const std::map<int, int> paired = partners(tally, options.unnamed);
    for (const auto& [name, partner] : paired) {
        const auto hits = static_cast<double>(tally.contains({name, partner}) ? tally.at({name, partner}) : 0);
        right += hits;
        by_chance += true_sizes[name] * found_sizes[partner] / all;
        lines += concat("class ", truth.classes.title_of(name), ": ", share_text(hits, true_sizes[name]),
                        options.unnamed && partner > 0 ? concat(", found as ", partner) : "", "\n");
    }
    const double kappa = right == all ? 1 : (right - by_chance) / (all - by_chance);
    return concat("accuracy ", share_text(right, all), "\nkappa ", support::to_text(kappa, std::chars_format::fixed, 4),
                  "\n", lines, apart,
                  options.with_confusion ? matrix_text(tally, paired, truth.classes, options.unnamed) : "");
}

} // namespace starling::cli
