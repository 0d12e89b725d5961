#pragma once

#include <tests/support/optimization.hpp>

#include <memory>
#include <set>

namespace support {

/// A random search that shows which values its state believed when it was last asked.
struct recorder {
    std::shared_ptr<std::multiset<double>> at_last_ask = std::make_shared<std::multiset<double>>();

    struct state {
        asyncopt::region region;
        std::shared_ptr<std::multiset<double>> shown;
        std::multiset<double> believed{};

        void ask(Eigen::VectorXd& x, starling::random_stream& random) const {
            x = region.sample(random);
            *shown = believed;
        }
        void tell(const Eigen::VectorXd& /*x*/, asyncopt::score result) {
            if (result.value < 100) believed.insert(result.value);
        }
    };

    [[nodiscard]] state start(const asyncopt::region& region, const asyncopt::run_plan& /*plan*/) const {
        return {region, at_last_ask};
    }
};

} // namespace support
