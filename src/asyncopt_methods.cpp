// The built-in updaters.

#include <asyncopt/detail/methods/cma/state.hpp>
#include <asyncopt/detail/methods/portfolio/state.hpp>
#include <asyncopt/detail/runtime/updater_table.hpp>

namespace starling::asyncopt {

template detail::any_state<region> detail::start_portfolio<void>(const region&, std::int64_t, bool);
template detail::any_state<region> cma_es::start(const region&, const run_plan&) const;

template std::vector<std::string> any_updater::kinds();
template std::map<std::string, setting_value> any_updater::all_settings() const;
template detail::any_state<region> any_updater::start(const region&, const run_plan&) const;
template detail::any_state<bits> any_updater::start(const bits&, const run_plan&) const;

} // namespace starling::asyncopt
