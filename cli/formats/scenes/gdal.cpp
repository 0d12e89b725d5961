#include "formats/scenes/gdal.hpp"

#include <dlfcn.h>

namespace starling::cli {

const gdal_module& gdal(const std::string& needed_by) {
    void* const module = dlopen("$ORIGIN/../lib/starling/gdal.so", RTLD_LAZY | RTLD_LOCAL);
    void* const start = module != nullptr ? dlsym(module, "starling_gdal_module") : nullptr;
    if (start == nullptr) {
        throw file_error(support::concat(needed_by, ": this format needs GDAL; install libgdal-dev, and build and ",
                                         "install Starling again (", dlerror(), ")")); // NOLINT(concurrency-mt-unsafe)
    }
    return *reinterpret_cast<const gdal_module* (*)()>(start)();
}

} // namespace starling::cli
