#pragma once

#include <starling/matrix.hpp>

#include <functional>
#include <string>
#include <vector>

namespace bench {

/// A way to fill `weights` with exp(-(1 - cos) / sigma) between each point and each landmark.
struct weighing {
    using matrix = starling::row_matrix<float>;

    std::string name;
    std::function<void(const matrix& points, const matrix& landmarks, matrix& weights, int threads)> run;
};

/// The paper's steps A to D, and then Starling's own.
std::vector<weighing> weighings();

} // namespace bench
