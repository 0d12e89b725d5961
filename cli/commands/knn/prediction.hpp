#pragma once

#include "commands/knn.hpp"
#include "commands/knn/search.hpp"
#include "formats/outputs.hpp"
#include "formats/tables/labels.hpp"
#include "formats/tables/table.hpp"

#include <cstddef>
#include <optional>
#include <string>

namespace starling::cli {

/// What --classify or --regress predicts. It is read before the search, so that a bad label costs no waiting.
class prediction {
public:
    /// `asked` is the table of the queries, which may be `points`. If it has the column too, predictions are scored.
    prediction(const knn_request& request, const table& points, const table& asked, std::size_t column);

    /// Writes a prediction for each query, and returns the score as a line of text, or nothing.
    template <real Scalar>
    std::string write(const answer<Scalar>& found, outputs& out) const;

private:
    std::string write_classes(const Eigen::VectorXi& codes, outputs& out) const;
    std::string write_values(const Eigen::VectorXd& values, outputs& out) const;

    const knn_request* request_;
    std::string heading_;
    labels classes_;
    labels true_classes_;
    Eigen::VectorXd values_;
    Eigen::VectorXd true_values_;
};

} // namespace starling::cli
