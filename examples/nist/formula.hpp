#pragma once

#include <starling/support/formula.hpp>

#include <Eigen/Core>

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace nist {

using parameters = Eigen::Ref<const Eigen::VectorXd>;

/// One value per observation, for given parameters b1, b2, ...
using formula = starling::support::formula<Eigen::ArrayXd>;

/// The observations, by column name.
using columns = std::map<std::string, Eigen::ArrayXd, std::less<>>;

/// Reads a model in NIST's Fortran-like notation, whose names are b1, b2, ... and the columns of `data`.
inline formula read_formula(std::string_view text, const columns& data, Eigen::Index parameter_count) {
    using array = Eigen::ArrayXd;
    const Eigen::Index rows = data.begin()->second.size();
    const auto named = [&](std::string_view name) -> formula {
        if (const auto found = data.find(name); found != data.end())
            return [column = found->second](const parameters& /*b*/) { return column; };
        for (Eigen::Index i = 0; i < parameter_count; ++i) {
            if (name == "b" + std::to_string(i + 1))
                return [i, rows](const parameters& b) -> array { return array::Constant(rows, b[i]); };
        }
        return {};
    };
    starling::support::formula_reader<array> reader("the model", text, array::Ones(rows), named);
    formula whole = reader.sum();
    reader.require(reader.rest().empty(), "cannot read '", reader.rest(), "'");
    return whole;
}

} // namespace nist
