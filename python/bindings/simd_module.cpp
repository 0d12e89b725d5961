#include "simd_module.hpp"

#include "hosting.hpp"

#include <pthread.h>

#ifdef _OPENMP
#include <omp.h>
#endif

NB_MODULE(_module, scope) { // NOLINT
    starling::python::host_library();
#ifdef _OPENMP
    // A child of libgomp would wait for the forking thread's team, which it has not inherited. This ends that team.
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
    starling::python::bind_neighbors(scope);
    starling::python::bind_classifier(scope);
}
