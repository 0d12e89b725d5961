#pragma once

#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/population.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <string_view>
#include <utility>

namespace starling::asyncopt {

/// Asynchronous particle swarm.
///
/// Particles are served in turn and move when asked, so one may have many positions in flight:
/// v <- inertia v + cognitive r1 (p - x) + social r2 (g - x), with r1 and r2 uniform per coordinate.
/// A result that beats the particle's best p puts the particle back at that job's position and velocity.
struct particle_swarm {
    std::int64_t population = 100;
    double inertia = 0.5;
    double cognitive = 2; ///< the pull of the particle's own best, p
    double social = 2;    ///< the pull of the swarm's best, g

    [[nodiscard]] auto start(const region& domain, const run_plan& /*plan*/) const;
};

namespace detail {

class swarm_state {
public:
    struct memo {
        Eigen::Index particle = 0;
        Eigen::VectorXd velocity;
    };

    swarm_state(const particle_swarm& settings, region domain)
        : settings_(settings), region_(std::move(domain)), bests_(region_.dimension(), settings.population),
          positions_(Eigen::MatrixXd::Zero(region_.dimension(), settings.population)), velocities_(positions_) {}

    memo ask(Eigen::VectorXd& x, random_stream& random) {
        const Eigen::Index particle = std::exchange(next_, (next_ + 1) % population());
        if (!bests_.full()) {
            x = region_.sample(random);
            return {particle, (region_.sample(random) - x) / 2};
        }
        auto position = positions_.col(particle);
        auto velocity = velocities_.col(particle);
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const double own = settings_.cognitive * random.uniform() * (bests_[particle][i] - position[i]);
            const double shared = settings_.social * random.uniform() * (bests_[bests_.best()][i] - position[i]);
            x[i] = kept_inside(position[i] + settings_.inertia * velocity[i] + own + shared, position[i], region_, i);
        }
        velocity = x - position;
        position = x;
        return {particle, velocity};
    }

    void tell(const Eigen::VectorXd& x, score result, const memo& job) {
        if (!would_use(x, result, job)) return;
        const Eigen::Index particle = bests_.admit(job.particle, x, result);
        positions_.col(particle) = x;
        velocities_.col(particle) = job.velocity;
    }

    [[nodiscard]] bool would_use(const Eigen::VectorXd& /*x*/, score result, const memo& job) const {
        return bests_.full() ? result < bests_.score_of(job.particle) : !result.failed();
    }

    void adopt(const Eigen::VectorXd& x, score result) {
        tell(x, result, {bests_.worst(), Eigen::VectorXd::Zero(x.size())});
    }

    [[nodiscard]] std::int64_t population() const { return bests_.capacity(); }

private:
    particle_swarm settings_;
    region region_;
    detail::population bests_;
    Eigen::MatrixXd positions_;
    Eigen::MatrixXd velocities_;
    Eigen::Index next_ = 0;
};

} // namespace detail

inline auto particle_swarm::start(const region& domain, const run_plan& /*plan*/) const {
    constexpr std::string_view call = "asyncopt::particle_swarm";
    detail::checked_population(call, population, 2, domain);
    support::require_between(call, "inertia", inertia, 0, 1);
    support::require_between(call, "cognitive", cognitive, 0, 10);
    support::require_between(call, "social", social, 0, 10);
    return detail::swarm_state(*this, domain);
}

} // namespace starling::asyncopt
