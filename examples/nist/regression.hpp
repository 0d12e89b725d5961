#pragma once

#include "../text_file.hpp"
#include "formula.hpp"

#include <asyncopt/spaces/box.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace nist {

/// A nonlinear regression of NIST's Statistical Reference Datasets. Called, it gives the residual sum of squares.
/// The model is read from the file's own header, so any file of that layout will do.
class regression {
public:
    explicit regression(const std::filesystem::path& path) {
        const examples::text_file file(path);
        const auto model = find(file, file.lines().begin(), "Model:");
        const auto table = find(file, model, "b1 =");
        const auto sum = find(file, table, "Residual Sum of Squares:");
        read_parameters(file, table, sum);
        certified_sum_ = after_colon(file, *sum);
        read_model(file, model, table, read_data(file, sum));
    }

    double operator()(const parameters& b) const { return residuals(b).square().sum(); }
    [[nodiscard]] Eigen::ArrayXd residuals(const parameters& b) const { return response_ - model_(b); }

    /// Ten times the larger of each parameter's two starting values, on both sides of 0.
    [[nodiscard]] starling::asyncopt::box space() const { return {-10 * start_size_, 10 * start_size_}; }

    [[nodiscard]] const Eigen::VectorXd& certified_parameters() const { return certified_; }
    [[nodiscard]] const Eigen::VectorXd& certified_errors() const { return errors_; }
    [[nodiscard]] double certified_sum() const { return certified_sum_; }

private:
    using text_file = examples::text_file;
    using cursor = std::vector<text_file::line>::const_iterator;

    static cursor find(const text_file& file, cursor from, const std::string& start) {
        const auto wanted = text_file::words(start);
        const auto found = std::find_if(from, file.lines().end(), [&](const text_file::line& line) {
            return std::ranges::mismatch(wanted, text_file::words(line.text)).in1 == wanted.end();
        });
        if (found == file.lines().end())
            file.fail("a line starting with '" + start + "' is missing; is it a NIST StRD regression?");
        return found;
    }

    static double after_colon(const text_file& file, const text_file::line& line) {
        return file.numbers(line, 1, line.text.find(':') + 1)[0];
    }

    /// Each row is "b1 = start1 start2 certified deviation".
    void read_parameters(const text_file& file, cursor first, cursor last) {
        start_size_.resize(last - first);
        certified_.resize(last - first);
        errors_.resize(last - first);
        for (auto line = first; line != last; ++line) {
            const auto row = file.numbers(*line, 4, line->text.find('=') + 1);
            start_size_[line - first] = std::max(std::abs(row[0]), std::abs(row[1]));
            certified_[line - first] = row[2];
            errors_[line - first] = row[3];
        }
    }

    static columns read_data(const text_file& file, cursor from) {
        const double promised = after_colon(file, *find(file, from, "Number of Observations:"));
        const auto heading = find(file, from, "Data:");
        const auto rows = file.lines().end() - heading - 1;
        const auto names = text_file::words(heading->text.substr(std::string_view("Data:").size()));
        if (names.empty() || rows == 0) file.fail(*heading, "the names of the columns, or their rows, are missing");
        columns data;
        for (Eigen::Index i = 0; i < rows; ++i) {
            const auto row = file.numbers(heading[i + 1], names.size());
            for (std::size_t j = 0; j < names.size(); ++j) data.try_emplace(names[j], rows).first->second[i] = row[j];
        }
        if (static_cast<double>(rows) != promised) {
            file.fail("it has " + std::to_string(rows) + " rows of data, which is not its 'Number of Observations'");
        }
        return data;
    }

    /// The equation may take several lines, and ends with the error term "+ e".
    void read_model(const text_file& file, cursor first, cursor last, const columns& data) {
        std::string equation;
        for (auto line = first; line != last && !equation.ends_with("+e"); ++line) {
            if (line->text.find('=') != std::string::npos) equation.clear(); // an earlier one only defines pi
            for (const std::string& word : text_file::words(line->text)) equation += word;
        }
        const std::size_t equals = equation.find('=');
        if (equals == std::string::npos || !equation.ends_with("+e"))
            file.fail(*first, "no model 'y = ... + e' follows");
        const std::string_view sides = std::string_view(equation).substr(0, equation.size() - 2);
        try {
            response_ = read_formula(sides.substr(0, equals), data, 0)(certified_);
            model_ = read_formula(sides.substr(equals + 1), data, certified_.size());
        } catch (const std::runtime_error& unreadable) {
            file.fail(unreadable.what());
        }
    }

    formula model_;
    Eigen::ArrayXd response_;
    Eigen::VectorXd start_size_;
    Eigen::VectorXd certified_;
    Eigen::VectorXd errors_;
    double certified_sum_ = 0;
};

} // namespace nist
