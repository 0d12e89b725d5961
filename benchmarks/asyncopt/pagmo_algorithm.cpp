#include "pagmo_algorithm.hpp"

#include <pagmo/algorithms/cmaes.hpp>
#include <pagmo/algorithms/de.hpp>
#include <pagmo/algorithms/de1220.hpp>
#include <pagmo/algorithms/pso.hpp>
#include <pagmo/algorithms/sade.hpp>

namespace bench {

pagmo::algorithm make_algorithm(const std::string& name, unsigned generations, unsigned seed) {
    if (name == "de") return pagmo::algorithm(pagmo::de(generations, 0.8, 0.9, 2, 0, 0, seed));
    if (name == "sade") return pagmo::algorithm(pagmo::sade(generations, 2, 1, 0, 0, false, seed));
    if (name == "pso") return pagmo::algorithm(pagmo::pso(generations, 0.7298, 2.05, 2.05, 0.5, 5, 2, 4, false, seed));
    if (name == "cmaes")
        return pagmo::algorithm(pagmo::cmaes(generations, -1, -1, -1, -1, 0.5, 1e-13, 1e-13, false, true, seed));
    return pagmo::algorithm(
        pagmo::de1220(generations, pagmo::de1220_statics<void>::allowed_variants, 1, 0, 0, false, seed));
}

} // namespace bench
