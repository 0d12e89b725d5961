#include "commands/knn/prediction.hpp"

#include "commands/knn/coordinates.hpp"
#include "formats/confusion.hpp"
#include "formats/tables/columns.hpp"
#include "formats/tables/csv.hpp"
#include "formats/text.hpp"

#include <knn/classify.hpp>
#include <knn/regress.hpp>
#include <knn/runtime/kinds.hpp>
#include <starling/support/notes.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace starling::cli {
namespace {

using support::concat;

constexpr double unknown_value = std::numeric_limits<double>::quiet_NaN();

/// A blank line would be passed over by most readers, which would shift the later predictions.
constexpr const char* unknown_line = "NA\n";

} // namespace

prediction::prediction(const knn_request& request, const table& points, const table& asked, std::size_t column)
    : request_(&request), heading_(csv_field(points.names.empty() ? "prediction" : points.names[column]) + "\n") {
    if (request.regress) {
        values_ = points.numbers<double>(std::array{column}, /*gaps=*/true);
    } else {
        classes_ = read_labels(points, column);
    }
    for (Eigen::Index row = 0; std::cmp_less(row, points.rows); ++row) {
        if (request.regress ? !std::isfinite(values_[row]) : classes_.codes[row] == no_class) unlabeled_.push_back(row);
    }
    points.file.require(unlabeled_.size() < points.rows, column_text(points, column),
                        " has no data, so there is nothing to predict from; fill it in for some rows");
    if (!unlabeled_.empty()) {
        support::note(points.file.name(), ": ", column_text(points, column), " is missing in ", unlabeled_.size(),
                      " of ", points.rows, " rows; the neighbours are chosen from the others");
    }
    if (const auto truth = &asked == &points ? column : match_column(asked, points, column)) read_truth(asked, *truth);
    note_lookalikes(classes_, true_classes_);
    if (request.confusion) {
        support::require(true_classes_.codes.size() > 0, "--confusion needs the queries' true classes");
        require_confusion_size(std::max(classes_.classes.size(), true_classes_.classes.size()));
    }
    support::require(classes_.values.size() == classes_.classes.size() || !wants_npy(request.out), request.out,
                     ": the classes are text, so name a .csv file");
}

void prediction::read_truth(const table& asked, std::size_t column) {
    try {
        if (request_->regress) {
            true_values_ = asked.numbers<double>(std::array{column}, /*gaps=*/true);
        } else {
            true_classes_ = read_labels(asked, column);
        }
    } catch (const file_error& problem) { // the column may hold a placeholder, such as "to do"
        support::note("the predictions are not scored, since ", problem.what());
    }
}

template <real Scalar>
std::string prediction::write(const answer<Scalar>& found, std::size_t without_data, outputs& out) const {
    const auto weights = knn::kind_named<knn::weighting>(request_->weights);
    const auto from = [&](const auto& neighbors) {
        const auto queries = static_cast<std::size_t>(neighbors.size());
        if (request_->regress) {
            const Eigen::VectorXd values = knn::regress(neighbors, values_, weights, unknown_value);
            write_values(values, out);
            return summary(score_values(values), queries, without_data);
        }
        const Eigen::VectorXi codes = knn::classify(neighbors, classes_.codes, weights, no_class);
        write_classes(codes, out);
        return summary(score_classes(codes), queries, without_data);
    };
    return found.index() == 0 ? from(std::get<0>(found)) : from(std::get<1>(found));
}

template std::string prediction::write(const answer<float>&, std::size_t, outputs&) const;
template std::string prediction::write(const answer<double>&, std::size_t, outputs&) const;

void prediction::write_classes(const Eigen::VectorXi& codes, outputs& out) const {
    const std::span all(codes.data(), static_cast<std::size_t>(codes.size()));
    if (!wants_npy(request_->out)) {
        return out.text(request_->out, heading_, all.size(), [&](std::size_t i, std::string& to) {
            if (all[i] == no_class) {
                to += unknown_line;
                return;
            }
            const std::string& name = classes_.classes[static_cast<std::size_t>(all[i])];
            to.append(classes_.values.empty() ? csv_field(name) : name).push_back('\n');
        });
    }
    const auto write_as = [&]<support::number T>(T /*example*/) {
        std::vector<T> values(all.size());
        std::ranges::transform(all, values.begin(), [&](int code) {
            return static_cast<T>(code == no_class ? unknown_value : classes_.values[static_cast<std::size_t>(code)]);
        });
        out.array<T>(request_->out, values, {all.size()});
    };
    const auto is_whole = [](double x) { return x == std::trunc(x) && std::abs(x) < 0x1p53; };
    const bool whole = std::ranges::all_of(classes_.values, is_whole) && std::ranges::count(all, no_class) == 0;
    whole ? write_as(std::int64_t{}) : write_as(double{});
}

void prediction::write_values(const Eigen::VectorXd& values, outputs& out) const {
    const std::span all(values.data(), static_cast<std::size_t>(values.size()));
    if (wants_npy(request_->out)) return out.array(request_->out, all, {all.size()});
    out.text(request_->out, heading_, all.size(),
             [&](std::size_t i, std::string& to) { to += std::isnan(all[i]) ? unknown_line : concat(all[i], "\n"); });
}

prediction::tally prediction::score_classes(const Eigen::VectorXi& codes) const {
    tally counted;
    std::size_t right = 0;
    for (Eigen::Index i = 0; i < codes.size(); ++i) {
        if (codes[i] == no_class) continue;
        ++counted.answered;
        if (true_classes_.codes.size() == 0 || true_classes_.codes[i] == no_class) continue;
        ++counted.scored;
        right += same_class(classes_, codes[i], true_classes_, true_classes_.codes[i]) ? 1U : 0U;
    }
    if (counted.scored > 0)
        counted.score =
            concat("accuracy ", share_text(static_cast<double>(right), static_cast<double>(counted.scored)));
    if (counted.scored > 0 && request_->confusion) counted.confusion = confusion_of(codes);
    return counted;
}

/// True classes that the points lack come after theirs.
std::string prediction::confusion_of(const Eigen::VectorXi& codes) const {
    std::vector<std::string> names = classes_.classes;
    std::vector<int> places;
    for (int truth = 0; truth < std::ssize(true_classes_.classes); ++truth) {
        int place = 0;
        while (place < std::ssize(classes_.classes) && !same_class(classes_, place, true_classes_, truth)) ++place;
        if (place == std::ssize(classes_.classes)) {
            place = static_cast<int>(names.size());
            names.push_back(true_classes_.classes[static_cast<std::size_t>(truth)]);
        }
        places.push_back(place);
    }
    confusion pairs;
    for (Eigen::Index i = 0; i < codes.size(); ++i) {
        if (codes[i] != no_class && true_classes_.codes[i] != no_class)
            ++pairs[{places[static_cast<std::size_t>(true_classes_.codes[i])], codes[i]}];
    }
    return confusion_text(pairs, [&](int place) { return names[static_cast<std::size_t>(place)]; });
}

prediction::tally prediction::score_values(const Eigen::VectorXd& values) const {
    tally counted;
    Eigen::VectorXd errors = Eigen::VectorXd::Zero(values.size());
    for (Eigen::Index i = 0; i < values.size(); ++i) {
        if (std::isnan(values[i])) continue;
        ++counted.answered;
        if (true_values_.size() == 0 || !std::isfinite(true_values_[i])) continue;
        ++counted.scored;
        errors[i] = values[i] - true_values_[i];
    }
    if (counted.scored == 0) return counted;
    const double error = errors.stableNorm() / std::sqrt(static_cast<double>(counted.scored));
    counted.score = concat("root-mean-square error ", support::to_text(error, std::chars_format::general, 6));
    return counted;
}

std::string prediction::summary(const tally& counted, std::size_t queries, std::size_t without_data) {
    const std::size_t alone = queries - counted.answered - without_data;
    if (alone > 0)
        support::note("for ", alone, " of ", queries,
                      " queries there is no neighbour within --radius, and so no prediction");
    if (counted.scored == 0) return "";
    std::string apart;
    for (const auto& [count, lack] : {std::pair{without_data, "data"}, std::pair{alone, "a neighbour"},
                                      std::pair{counted.answered - counted.scored, "a known answer"}}) {
        if (count > 0) apart += concat(apart.empty() ? "\nnot scored: " : ", ", count, " without ", lack);
    }
    return counted.score + apart + "\n" + counted.confusion;
}

} // namespace starling::cli
