#pragma once

#include "commands/knn.hpp"
#include "commands/knn/search.hpp"
#include "formats/outputs.hpp"
#include "formats/tables/labels.hpp"
#include "formats/tables/table.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace starling::cli {

/// What --classify or --regress predicts. It is read before the search, so that a bad label costs no waiting.
class prediction {
public:
    /// `asked` is the table of the queries, which may be `points`. If it has the column too, predictions are scored.
    prediction(const knn_request& request, const table& points, const table& asked, std::size_t column);

    /// The points whose class or value is missing. They must not be among the neighbours.
    [[nodiscard]] const std::vector<Eigen::Index>& unlabeled() const { return unlabeled_; }

    /// Writes a prediction for each query, which is NA if it has no neighbour, and returns the score as lines of text,
    /// or nothing. `without_data` is the number of queries that have none for lack of coordinates.
    template <real Scalar>
    std::string write(const answer<Scalar>& found, std::size_t without_data, outputs& out) const;

private:
    struct tally {
        std::size_t answered = 0; ///< queries that have a prediction
        std::size_t scored = 0;   ///< those of them whose true answer is known
        std::string score;
        std::string confusion;
    };

    void read_truth(const table& asked, std::size_t column);
    void write_classes(const Eigen::VectorXi& codes, outputs& out) const;
    void write_values(const Eigen::VectorXd& values, outputs& out) const;
    [[nodiscard]] tally score_classes(const Eigen::VectorXi& codes) const;
    [[nodiscard]] std::string confusion_of(const Eigen::VectorXi& codes) const;
    [[nodiscard]] tally score_values(const Eigen::VectorXd& values) const;
    [[nodiscard]] static std::string summary(const tally& counted, std::size_t queries, std::size_t without_data);

    const knn_request* request_;
    std::string heading_;
    labels classes_;
    labels true_classes_;
    Eigen::VectorXd values_;
    Eigen::VectorXd true_values_;
    std::vector<Eigen::Index> unlabeled_;
};

} // namespace starling::cli
