#pragma once

#include <asyncopt/detail/search/cheap_projection.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

namespace starling::asyncopt::detail {

/// The points of a space that may be evaluated: all, unless it is a box with cheap constraints.
template <search_space Space>
class allowed_points {
    using genome = typename Space::genome_type;
    using code_type = typename domain_of<Space>::genome_type;

public:
    static constexpr bool restricted(const Space& /*space*/) { return false; }
    static bool contains(const Space& /*space*/, const genome& /*x*/) { return true; }
    static void add_known(const Space& /*space*/, const genome& /*x*/) {}
    static void begin(const coded_space<Space>& /*coded*/, random_stream& /*random*/) {}
    static genome any(const coded_space<Space>& coded, random_stream& random) { return coded.sample(random); }
    static genome sample(const coded_space<Space>& coded, random_stream& random) { return coded.sample(random); }
    static bool move_within(const coded_space<Space>& /*coded*/, code_type& /*code*/) { return true; }
    static void add_values(const coded_space<Space>& /*coded*/, const genome& /*x*/, observation& /*seen*/) {}
};

template <search_space Space>
    requires std::same_as<Space, box>
class allowed_points<Space> {
    using vector = Eigen::VectorXd;
    using coded_box = coded_space<Space>;

public:
    static bool restricted(const box& space) { return !space.cheap_constraints().empty(); }
    static bool contains(const box& space, const vector& x) { return space.violated(x) == nullptr; }

    /// A start or an old result. Throws argument_error if it is not allowed.
    void add_known(const box& space, const vector& x) {
        if (const cheap_constraint* const violated = space.violated(x))
            support::refuse("asyncopt::search: the start ", show_point(space, x),
                            " does not meet the cheap constraint '", violated->name, "'");
        if (restricted(space)) known_ = x;
    }

    /// Makes sure that one point is known, or throws argument_error.
    [[gnu::noinline]] void begin(const coded_box& coded, random_stream& random) {
        if (!restricted(coded.space()) || known_.size() > 0) return;
        const std::optional<vector> code = geometry(coded).sample(random, 20'000);
        if (!code) refuse(coded, random);
        known_ = geometry(coded).point_at(*code);
    }

    [[nodiscard]] vector any(const coded_box& coded, random_stream& random) const {
        return known_.size() > 0 ? known_ : coded.sample(random);
    }

    /// A uniform point, or else a known one.
    [[nodiscard]] vector sample(const coded_box& coded, random_stream& random) const {
        if (!restricted(coded.space())) return coded.sample(random);
        const std::optional<vector> code = geometry(coded).sample(random, 100);
        return code ? geometry(coded).point_at(*code) : known_;
    }

    /// False, with nothing changed, if no way was found.
    bool move_within(const coded_box& coded, vector& code) {
        return geometry(coded).project(code) || geometry(coded).retract(code, anchor(coded));
    }

    /// Puts the values of the cheap constraints after the inequalities, so that a model can follow them like those.
    void add_values(const coded_box& coded, const vector& x, observation& seen) {
        if (known_.size() == 0) known_ = x;
        add_cheap_constraints(coded.space(), x, seen, [&](const cheap_constraint& g) {
            return geometry(coded).gauge(g, coded.encode(x), anchor(coded));
        });
    }

private:
    static auto geometry(const coded_box& coded) {
        return cheap_projection<>(coded.space(), coded.rules(), coded.domain());
    }

    const vector& anchor(const coded_box& coded) {
        if (anchor_.size() == 0) anchor_ = geometry(coded).centred(coded.encode(known_));
        return anchor_;
    }

    /// It names the constraints that fail everywhere, or else all.
    [[noreturn]] static void refuse(const coded_box& coded, random_stream random) {
        std::vector<std::string> all;
        std::vector<std::string> never;
        for (const cheap_constraint& g : coded.space().cheap_constraints()) {
            all.push_back("'" + g.name + "'");
            bool met = false;
            for (int i = 0; i < 1000 && !met; ++i) met = g.function(coded.sample(random)) <= 0;
            if (!met) never.push_back(all.back());
        }
        const std::vector<std::string>& named = never.empty() ? all : never;
        support::refuse("asyncopt::search: no point was found that meets the cheap constraint",
                        named.size() > 1 ? "s " : " ", support::comma_list(named), never.empty() ? " at once" : "",
                        "; mend that or the bounds, or give a start that meets it");
    }

    vector known_;  ///< an allowed point, if there are cheap constraints
    vector anchor_; ///< the code of one that lies well inside, once it has been needed
};

} // namespace starling::asyncopt::detail
