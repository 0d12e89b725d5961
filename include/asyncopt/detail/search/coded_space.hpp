#pragma once

#include <asyncopt/spaces/bits_coding.hpp>
#include <asyncopt/spaces/box_coding.hpp>
#include <asyncopt/spaces/coding.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

template <class Space>
concept has_own_domain = requires(const coding<Space>& rules) { rules.domain(); };

template <class Space>
struct domain_trait {
    using type = Space;
};

template <has_own_domain Space>
struct domain_trait<Space> {
    using type = std::remove_cvref_t<decltype(std::declval<const coding<Space>&>().domain())>;
};

/// What updaters search for a space.
template <class Space>
using domain_of = typename domain_trait<Space>::type;

/// Throws argument_error unless it is as updaters expect. Without steps, all its coordinates are real.
inline region checked_region(region domain) {
    constexpr std::string_view call = "asyncopt::coding";
    const Eigen::Index d = domain.dimension();
    if (domain.step.size() == 0) domain.step.setZero(d);
    support::require(d > 0 && domain.upper.size() == d && domain.step.size() == d, call,
                     ": the region's lower, upper and step have ", d, ", ", domain.upper.size(), " and ",
                     domain.step.size(), " entries; give them the same number, above 0");
    for (Eigen::Index i = 0; i < d; ++i) {
        support::require(domain.lower[i] < domain.upper[i] && std::isfinite(domain.upper[i] - domain.lower[i]) &&
                             domain.step[i] >= 0,
                         call, ": coordinate ", i, " of the region runs from ", domain.lower[i], " to ",
                         domain.upper[i], " with step ", domain.step[i],
                         "; give finite bounds that rise, and a step of 0 or more");
    }
    return domain;
}

/// Why a search of `space` has no scale without a start, if that is so.
template <class Space>
std::optional<std::string> needs_start(const Space& space) {
    if constexpr (requires { coding<Space>::needs_start(space); }) return coding<Space>::needs_start(space);
    return std::nullopt;
}

/// For a search that has no start.
template <class Space>
void require_bounded(std::string_view call, const Space& space) {
    if (const auto reason = needs_start(space))
        support::refuse(call, ": ", *reason, ", and there is no start; give one, or finite bounds");
}

/// A space and its `coding`, with every optional member filled in. A *genome* is a point of the space, as the fitness
/// gets it; a *code* is a point of the domain, as the updater proposes it.
template <search_space Space>
class coded_space {
public:
    using genome = typename Space::genome_type;
    using code_type = typename domain_of<Space>::genome_type;

    explicit coded_space(Space space)
        : space_(std::move(space)), coding_(start(space_)), domain_(make_domain()),
          needs_start_(needs_start(space_).has_value()) {}

    [[nodiscard]] const Space& space() const { return space_; }
    [[nodiscard]] const coding<Space>& rules() const { return coding_; }

    [[nodiscard]] const domain_of<Space>& domain() const {
        if constexpr (has_own_domain<Space>) {
            return domain_;
        } else {
            return space_;
        }
    }

    [[nodiscard]] bool awaits_start() const { return needs_start_ && !started_; }

    /// Tells the domain of a search's first start. False if it has had one.
    bool take_start([[maybe_unused]] const genome& x) {
        if (std::exchange(started_, true)) return false;
        if constexpr (requires { coding_.domain(x); }) domain_ = coding_.domain(x);
        if constexpr (in_region && has_own_domain<Space>) domain_.start = encode(x);
        return has_own_domain<Space>;
    }

    /// A uniform genome; near the start, if the space needs one.
    [[nodiscard]] genome sample(random_stream& random) const {
        if constexpr (in_region && has_own_domain<Space>) {
            if (needs_start_ && started_) {
                code_type code = domain_.sample(random);
                genome x{};
                coding_.decode(code, x);
                return x;
            }
        }
        return space_.sample(random);
    }

    /// A code for an updater to write into.
    [[nodiscard]] code_type blank() const {
        if constexpr (in_region) return domain().lower;
        return {};
    }

    /// Whether a code is its own genome, so that `decode` leaves `x` alone.
    [[nodiscard]] bool verbatim() const {
        if constexpr (requires { coding_.verbatim(); }) return coding_.verbatim();
        return !has_own_domain<Space>;
    }

    /// The one of the two that holds the genome after `decode`.
    template <class Code, class Genome>
    [[nodiscard]] Genome& genome_of([[maybe_unused]] Code& code, Genome& x) const {
        if constexpr (std::same_as<Code, Genome>) return verbatim() ? code : x;
        return x; // NOLINT(bugprone-return-const-ref-from-parameter): neither is a temporary
    }

    [[nodiscard]] genome nearest(const genome& x) const {
        if constexpr (requires { coding_.nearest(x); }) return coding_.nearest(x);
        return x;
    }

    /// Throws what the space's `check` throws.
    [[nodiscard]] code_type encode(const genome& x) const {
        if constexpr (requires { space_.check(x); }) space_.check(x);
        if constexpr (has_own_domain<Space>) {
            return coding_.encode(x);
        } else {
            return x;
        }
    }

    /// A code is clamped to its region first, so that whatever an updater proposes, the genome lies in the space.
    void decode([[maybe_unused]] code_type& code, [[maybe_unused]] genome& x) const {
        if constexpr (in_region) {
            support::require(code.size() == domain().dimension(), "asyncopt::search: the updater proposed ",
                             code.size(), " coordinates for a region of ", domain().dimension());
            domain().clamp(code);
        }
        if constexpr (has_own_domain<Space>) {
            if (!verbatim()) coding_.decode(code, x);
        }
    }

private:
    static constexpr bool in_region = std::same_as<domain_of<Space>, region>;
    struct no_domain {};

    static coding<Space> start([[maybe_unused]] const Space& space) {
        if constexpr (std::constructible_from<coding<Space>, const Space&>) {
            return coding<Space>(space);
        } else {
            return {};
        }
    }

    [[nodiscard]] auto make_domain() const {
        if constexpr (has_own_domain<Space> && in_region) {
            return checked_region(coding_.domain());
        } else if constexpr (has_own_domain<Space>) {
            return coding_.domain();
        } else {
            return no_domain{};
        }
    }

    Space space_;
    coding<Space> coding_;
    std::conditional_t<has_own_domain<Space>, domain_of<Space>, no_domain> domain_;
    bool needs_start_;
    bool started_ = false;
};

/// The text by which a journal or a worker knows one space from another.
template <search_space Space>
std::string describe(const Space& space) {
    if constexpr (requires { space.describe(); }) return std::string(space.describe());
    return "custom";
}

/// The names of the parameters that lie on a bound, in a space that has such.
template <search_space Space>
std::vector<std::string> at_bounds([[maybe_unused]] const Space& space,
                                   [[maybe_unused]] const typename Space::genome_type& x) {
    if constexpr (requires { coding<Space>::at_bounds(space, x); }) return coding<Space>::at_bounds(space, x);
    return {};
}

/// A point for people. `brief` is for a line that must not wrap.
template <search_space Space>
std::string show_point(const Space& space, const typename Space::genome_type& x, bool brief = false) {
    if constexpr (requires { coding<Space>::show(space, x, brief); }) {
        return coding<Space>::show(space, x, brief);
    } else {
        std::string text(space.write(x));
        const std::size_t most = brief ? 64 : 400;
        std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
        return text.size() > most ? text.substr(0, most) + "..." : text;
    }
}

} // namespace starling::asyncopt::detail
