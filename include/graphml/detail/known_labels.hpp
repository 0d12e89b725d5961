#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/factored_basis.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <limits>
#include <set>
#include <string_view>
#include <utility>

namespace starling::graphml::detail {

inline constexpr int max_classes = 1000;

template <class Derived>
Eigen::VectorXi checked_labels(std::string_view call, const Eigen::DenseBase<Derived>& labels, Index points) {
    static_assert(std::signed_integral<typename Derived::Scalar>,
                  "graphml: labels must be signed whole numbers, with -1 for none; cast them to int");
    require(labels.size() == points && (labels.rows() == 1 || labels.cols() == 1), call, ": the labels are ",
            labels.rows(), " by ", labels.cols(), ", but there are ", points,
            " points; give a vector with one for each");
    const Eigen::VectorX<typename Derived::Scalar> given = labels.reshaped();
    for (Index i = 0; i < points; ++i) {
        const auto label = static_cast<double>(given[i]);
        require(label >= unlabeled && label <= std::numeric_limits<int>::max(), call, ": the label in row ", i, " is ",
                label, "; use an int from 0, or graphml::unlabeled (-1)");
    }
    return given.template cast<int>();
}

/// A user's labels, by the rows of a basis. Those of points with no data are passed over.
struct known_labels {
    Eigen::VectorXi classes;
    Eigen::VectorXi codes; ///< for each row, its place among the classes, or -1
    row_list rows;         ///< those that have a label

    known_labels(std::string_view call, const factors& basis, const Eigen::VectorXi& labels)
        : codes(labels(basis.kept)) {
        std::set<int> distinct(codes.begin(), codes.end());
        distinct.erase(unlabeled);
        require(!distinct.empty(), call, ": no point that has data has a label; label some, or use mumford_shah");
        require(distinct.size() <= max_classes, call, ": there are ", distinct.size(), " classes; the limit is ",
                max_classes);
        classes.resize(std::ssize(distinct));
        std::ranges::copy(distinct, classes.begin());
        rows.resize((codes.array() != unlabeled).count());
        for (int row = 0, found = 0; row < codes.size(); ++row) {
            if (codes[row] == unlabeled) continue;
            codes[row] =
                static_cast<int>(std::lower_bound(classes.begin(), classes.end(), codes[row]) - classes.begin());
            rows[found++] = row;
        }
    }
};

/// Scores of zero, and no labels yet.
inline result blank_result(std::string_view call, Index points, const Eigen::VectorXi& classes) {
    require_memory(static_cast<double>(points) * static_cast<double>(classes.size()) * sizeof(float), call,
                   ": the scores");
    return {Eigen::VectorXi::Constant(points, unlabeled),
            classes,
            row_matrix<float>::Zero(points, classes.size()),
            0,
            false,
            {}};
}

/// Gives each point with data the class with its highest score.
inline void label_by_scores(result& r, const row_list& points) {
    for (const int point : points) {
        const float* const scores = &r.scores(point, 0);
        r.labels[point] = r.classes[std::max_element(scores, scores + r.classes.size()) - scores];
    }
}

/// Labels one connected part of a graph, and only with classes that it holds.
inline void label_part(result& r, const row_list& points, const Eigen::VectorXi& codes) {
    Eigen::Array<bool, 1, Eigen::Dynamic> held = Eigen::Array<bool, 1, Eigen::Dynamic>::Zero(r.classes.size());
    for (const int code : codes) {
        if (code >= 0) held[code] = true;
    }
    for (const int point : points) {
        auto scores = r.scores.row(point).array();
        if (!held.all()) scores = held.select(scores, scores.minCoeff() - 1).eval();
        if (held.count() == 1) scores = held.cast<float>();
        if (!held.any()) scores = 1 / static_cast<float>(r.classes.size());
    }
    if (held.any()) label_by_scores(r, points);
}

/// Finishes a result, in which a given label stands.
inline void impose(result& r, const factors& basis, const known_labels& known) {
    if (basis.components.size() > 0 && basis.components.maxCoeff() > 0) {
        for (Index first = 0, end = 0; first < basis.kept.size(); first = end) {
            while (end < basis.kept.size() && basis.components[end] == basis.components[first]) ++end;
            label_part(r, basis.kept.segment(first, end - first), known.codes.segment(first, end - first));
        }
    } else {
        label_by_scores(r, basis.kept);
    }
    for (const int row : known.rows) {
        r.labels[basis.kept[row]] = r.classes[known.codes[row]];
        r.scores.row(basis.kept[row]) = Eigen::RowVectorXf::Unit(r.classes.size(), known.codes[row]);
    }
}

} // namespace starling::graphml::detail
