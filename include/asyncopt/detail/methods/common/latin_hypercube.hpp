#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <utility>

namespace starling::asyncopt::detail {

/// Points of which each run of `size` has one in every equal part of each coordinate's window.
class latin_hypercube {
public:
    explicit latin_hypercube(Eigen::Index size) : size_(size) {}

    [[nodiscard]] Eigen::Index size() const { return size_; }
    [[nodiscard]] Eigen::Index drawn() const { return drawn_; }

    /// One that is not to be evaluated is replaced by a uniform one that is, if that can be found.
    vector next(const region& domain, random_stream& random) {
        const Eigen::Index k = drawn_++ % size_;
        if (k == 0)
            parts_ = vector::LinSpaced(size_, 0, static_cast<double>(size_ - 1)).replicate(1, domain.dimension());
        vector x(domain.dimension());
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            std::swap(parts_(k, i), parts_(k + random.below(size_ - k), i));
            x[i] = domain.low()[i] + (parts_(k, i) + random.uniform()) / static_cast<double>(size_) * domain.width(i);
        }
        for (int attempt = 0; attempt < 30 && domain.resolve; ++attempt) {
            if (vector resolved = x; domain.resolve(resolved)) break;
            x = domain.sample(random);
        }
        return x;
    }

private:
    Eigen::Index size_;
    Eigen::Index drawn_ = 0;
    matrix parts_; ///< a column for each coordinate, shuffled as far as it has been used
};

} // namespace starling::asyncopt::detail
