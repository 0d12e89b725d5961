#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/bases/basis_factors.hpp>
#include <graphml/detail/run_context.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <string_view>
#include <vector>

namespace starling::graphml::detail {

/// The labels that occur among these, from the lowest, without `unlabeled`.
inline Eigen::VectorXi distinct_labels(const Eigen::VectorXi& labels) {
    std::vector<int> found;
    for (const int label : labels) {
        if (label != unlabeled && (found.empty() || found.back() != label)) found.push_back(label);
    }
    std::sort(found.begin(), found.end());
    Eigen::VectorXi distinct(std::unique(found.begin(), found.end()) - found.begin());
    std::copy_n(found.data(), distinct.size(), distinct.data());
    return distinct;
}

/// The place of a label among distinct_labels.
inline int code_of(int label, const Eigen::VectorXi& classes) {
    return static_cast<int>(std::lower_bound(classes.data(), classes.data() + classes.size(), label) - classes.data());
}

inline bool is_among(int label, const Eigen::VectorXi& classes) {
    return label != unlabeled && std::binary_search(classes.data(), classes.data() + classes.size(), label);
}

/// A caller's labels, by the rows of a basis. Those of points with no data are passed over.
struct known_labels {
    Eigen::VectorXi classes;
    Eigen::VectorXi codes; ///< for each row, its place among the classes, or -1
    row_list rows;         ///< those that have a label

    known_labels(std::string_view call, const basis_factors& basis, const Eigen::VectorXi& labels)
        : codes(basis.points.size()) {
        for (Index row = 0; row < codes.size(); ++row) codes[row] = labels[basis.points[row]];
        classes = distinct_labels(codes);
        require(classes.size() > 0, call, ": no point that has data has a label; label some, or use mumford_shah");
        require(classes.size() <= max_classes, call, ": there are ", classes.size(), " classes; the limit is ",
                max_classes);
        rows.resize(codes.size() - std::count(codes.data(), codes.data() + codes.size(), unlabeled));
        for (int row = 0, found = 0; row < codes.size(); ++row) {
            if (codes[row] == unlabeled) continue;
            codes[row] = code_of(codes[row], classes);
            rows[found++] = row;
        }
    }
};

/// Scores of zero, and no labels yet.
inline result blank_result(std::string_view call, Index points, const Eigen::VectorXi& classes) {
    require_memory(static_cast<double>(points) * static_cast<double>(classes.size()) * sizeof(float), call,
                   ": the scores");
    result blank;
    blank.labels = Eigen::VectorXi::Constant(points, unlabeled);
    blank.classes = classes;
    blank.scores = row_matrix<float>::Zero(points, classes.size());
    return blank;
}

/// Gives a point the class with its highest score.
inline void label_by_scores(result& r, Index point) {
    const float* const scores = &r.scores(point, 0);
    r.labels[point] = r.classes[std::max_element(scores, scores + r.classes.size()) - scores];
}

/// Gives a point the class with this code, beyond doubt.
inline void give_label(result& r, Index point, int code) {
    r.labels[point] = r.classes[code];
    std::fill_n(&r.scores(point, 0), r.classes.size(), 0.F);
    r.scores(point, code) = 1;
}

/// Whether a point has data.
inline bool has_scores(const result& r, Index point) {
    const float* const scores = &r.scores(point, 0);
    return r.labels[point] != unlabeled || std::count(scores, scores + r.scores.cols(), 0.F) < r.scores.cols();
}

/// Labels the rows from `first` up to `end`, a connected component, with only the classes that are given in it.
inline void label_component(result& r, const row_list& points, const Eigen::VectorXi& codes, Index first, Index end) {
    const Index classes = r.classes.size();
    Eigen::VectorXi given = Eigen::VectorXi::Constant(classes, 0);
    for (Index row = first; row < end; ++row) {
        if (codes[row] >= 0) given[codes[row]] = 1;
    }
    const Index count = std::count(given.data(), given.data() + classes, 1);
    for (Index row = first; row < end; ++row) {
        float* const scores = &r.scores(points[row], 0);
        if (count == 0) {
            std::fill_n(scores, classes, 1 / static_cast<float>(classes));
            continue;
        }
        const float below_all = *std::min_element(scores, scores + classes) - 1;
        for (Index k = 0; k < classes; ++k) {
            if (given[k] == 0) scores[k] = below_all;
            if (count == 1) scores[k] = static_cast<float>(given[k]);
        }
        label_by_scores(r, points[row]);
    }
}

/// Labels each point by its scores, except that a given label stands.
inline void assign_labels(result& r, const basis_factors& basis, const known_labels& known) {
    const Index size = basis.points.size();
    if (basis.component_count() > 1) {
        for (Index first = 0, end = 0; first < size; first = end) {
            while (end < size && basis.components[end] == basis.components[first]) ++end;
            label_component(r, basis.points, known.codes, first, end);
        }
    } else {
        for (Index row = 0; row < size; ++row) label_by_scores(r, basis.points[row]);
    }
    for (const int row : known.rows) give_label(r, basis.points[row], known.codes[row]);
    r.basis_id = basis.id;
}

} // namespace starling::graphml::detail
