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

void make([[maybe_unused]] const asyncopt::box& space) {
#if defined(NO_START)
    asyncopt::search search(space, nothing{}, 1);
#elif defined(NO_TELL)
    asyncopt::search search(space, deaf{}, 1);
#elif defined(NOT_CONST)
    asyncopt::search search(space, fickle{}, 1);
#elif defined(WRONG_ARGUMENT)
    asyncopt::minimize([](const std::string&) { return 1.0; }, space);
#elif defined(WRONG_RESULT)
    asyncopt::minimize([](asyncopt::point) { return std::string(); }, space);
#endif
}

} // namespace mistakes
