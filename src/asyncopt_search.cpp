// The search of a box, with a validator and without, with its journal and the back ends that need no other library.

#include <asyncopt/detail/backends/remote/remote_backend.hpp>
#include <asyncopt/detail/backends/threads/run_on_threads.hpp>
#include <asyncopt/detail/runtime/make_search.hpp>

template void starling::asyncopt::box::prepare();
template std::string starling::asyncopt::box::describe() const;

namespace starling::asyncopt::detail {

using Eigen::VectorXd;

template result<VectorXd> run_on_threads(const plain_request&, const options&, const fitness_factory<VectorXd>&);
template result<VectorXd> run_on_threads(const validated_request&, const options&, const fitness_factory<VectorXd>&);
template result<VectorXd> run_remotely(const plain_request&, const options&, const text_coordinator&);
template result<VectorXd> run_remotely(const validated_request&, const options&, const text_coordinator&);
template std::unique_ptr<search_interface> make_search(const box&, const any_updater&, const any_validator&,
                                                       const search_options&, const journal_file&,
                                                       const std::stop_token&);

} // namespace starling::asyncopt::detail
