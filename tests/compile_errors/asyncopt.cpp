#include <asyncopt/asyncopt.hpp>

#include <string>

namespace mistakes {

namespace asyncopt = starling::asyncopt;

struct nothing {};

struct deaf {
    struct state {
        void ask(Eigen::VectorXd& /*x*/, starling::random_stream& /*random*/) {}
    };
    static state start(const asyncopt::region& /*region*/, const asyncopt::run_plan& /*plan*/) { return {}; }
};

struct fickle {
    struct state {
        int calls = 0;
        void ask(Eigen::VectorXd& /*x*/, starling::random_stream& /*random*/) {}
        void tell(const Eigen::VectorXd& /*x*/, asyncopt::score /*result*/) {}
        bool ready() { return ++calls > 1; }
    };
    static state start(const asyncopt::region& /*region*/, const asyncopt::run_plan& /*plan*/) { return {}; }
};

struct unwritten {
    using genome_type = int;
    static int sample(starling::random_stream& /*random*/) { return 0; }
};

void make([[maybe_unused]] const asyncopt::box& space) {
#ifdef MISTAKES
    const auto cost = [](const auto&) { return 1.0; };
    // says: asyncopt: the updater has no .start
    asyncopt::minimize(cost, space, nothing{});
    // says: asyncopt: the updater.s state has no .tell
    const asyncopt::search one(space, deaf{}, 1);
    // says: asyncopt: the updater.s .ready.*must be const
    const asyncopt::search another(space, fickle{}, 1);
    // says: asyncopt: the fitness cannot be called
    asyncopt::minimize([](const std::string&) { return 1.0; }, space);
    // says: asyncopt: a fitness must return
    asyncopt::minimize([](asyncopt::point) { return std::string(); }, space);
    // says: asyncopt: a space needs
    asyncopt::minimize(cost, unwritten{}, asyncopt::cellular{});
    // says: asyncopt: a validator is
    asyncopt::minimize(cost, space, asyncopt::portfolio{}, nothing{});
    // says: asyncopt: an observer must take
    asyncopt::minimize(cost, space, asyncopt::options{}, [](int) {});
#endif
}

} // namespace mistakes
