#include "commands/knn/prediction.hpp"

#include "formats/tables/columns.hpp"
#include "formats/tables/csv.hpp"
#include "formats/text.hpp"

#include <knn/classify.hpp>
#include <knn/regress.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace starling::cli {
namespace {

using detail::concat;

/// Whether every query has its answer. A table that is still to be filled in has not.
bool is_filled(const table& t, std::size_t column, bool with_numbers) {
    for (std::size_t row = 0; t.is_text() && row < t.rows; ++row) {
        const auto value = detail::parse_number<double>(t.cell(row, column));
        if (value ? !std::isfinite(*value) : with_numbers || t.cell(row, column).empty()) return false;
    }
    bool finite = true;
    if (!t.is_text()) {
        const stored_column& from = t.stored[column];
        detail::with_reader(from.format, [&](auto read) {
            for (std::size_t row = 0; row < t.rows; ++row)
                finite = finite && std::isfinite(read(from.data + row * from.step));
        });
    }
    return finite;
}

} // namespace

prediction::prediction(const knn_request& request, const table& points, const table& asked, std::size_t column)
    : request_(&request), heading_(csv_field(points.names.empty() ? "prediction" : points.names[column]) + "\n") {
    const auto truth = &asked == &points ? column : match_column(asked, points, column);
    const bool scored = truth && is_filled(asked, *truth, request.regress.has_value());
    if (request.regress) {
        values_ = points.numbers<double>(std::array{column});
        if (scored) true_values_ = asked.numbers<double>(std::array{*truth});
        return;
    }
    classes_ = read_labels(points, column);
    if (scored) true_classes_ = read_labels(asked, *truth);
    note_lookalikes(classes_, true_classes_);
    detail::require(classes_.values.size() == classes_.classes.size() || !wants_npy(request.out), request.out,
                    ": the classes are text, so name a .csv file");
}

template <real Scalar>
std::string prediction::write(const answer<Scalar>& found, outputs& out) const {
    const auto weights = request_->weights == "distance" ? knn::weighting::distance : knn::weighting::uniform;
    const auto from = [&](const auto& neighbors) {
        return request_->regress ? write_values(knn::regress(neighbors, values_, weights), out)
                                 : write_classes(knn::classify(neighbors, classes_.codes, weights), out);
    };
    return found.index() == 0 ? from(std::get<0>(found)) : from(std::get<1>(found));
}

template std::string prediction::write(const answer<float>&, outputs&) const;
template std::string prediction::write(const answer<double>&, outputs&) const;

std::string prediction::write_classes(const Eigen::VectorXi& codes, outputs& out) const {
    const auto size = static_cast<std::size_t>(codes.size());
    const auto at = [](const auto& classes, const Eigen::VectorXi& of, std::size_t i) -> const auto& {
        return classes[static_cast<std::size_t>(of[static_cast<Eigen::Index>(i)])];
    };
    const auto write_as = [&]<detail::number T>(T /*example*/) {
        std::vector<T> values(size);
        for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<T>(at(classes_.values, codes, i));
        out.array<T>(request_->out, values, {size});
    };
    if (!wants_npy(request_->out)) {
        out.text(request_->out, heading_, size, [&](std::size_t i, std::string& to) {
            const std::string& name = at(classes_.classes, codes, i);
            to.append(classes_.values.empty() ? csv_field(name) : name).push_back('\n');
        });
    } else if (std::ranges::all_of(classes_.values,
                                   [](double x) { return x == std::trunc(x) && std::abs(x) < 0x1p53; })) {
        write_as(std::int64_t{});
    } else {
        write_as(double{});
    }

    if (true_classes_.codes.size() == 0) return "";
    std::size_t right = 0;
    for (Eigen::Index i = 0; i < codes.size(); ++i) {
        right += same_class(classes_, codes[i], true_classes_, true_classes_.codes[i]) ? 1U : 0U;
    }
    return concat("accuracy ", share_text(static_cast<double>(right), static_cast<double>(size)), "\n");
}

std::string prediction::write_values(const Eigen::VectorXd& values, outputs& out) const {
    const std::span all(values.data(), static_cast<std::size_t>(values.size()));
    if (wants_npy(request_->out)) {
        out.array(request_->out, all, {all.size()});
    } else {
        out.text(request_->out, heading_, all.size(),
                 [&](std::size_t i, std::string& to) { to += concat(all[i], "\n"); });
    }
    if (true_values_.size() == 0) return "";
    const double error = (values - true_values_).stableNorm() / std::sqrt(static_cast<double>(all.size()));
    return concat("root-mean-square error ", detail::to_text(error, std::chars_format::general, 6), "\n");
}

} // namespace starling::cli
