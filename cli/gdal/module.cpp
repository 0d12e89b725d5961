#include "gdal/local_only.hpp"
#include "gdal/readers.hpp"

#include <cstdint>

#include <dlfcn.h>

extern "C" [[gnu::visibility("default")]] const starling::cli::gdal_module* starling_gdal_module() {
    using namespace starling::cli;
    static const gdal_module module = [] {
        CPLSetErrorHandler(CPLQuietErrorHandler);
        keep_gdal_local();
        CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "YES"); // or a file that was cut short ends in grey
        CPLSetConfigOption("GTIFF_DIRECT_IO", "YES");
        CPLSetConfigOption("GDAL_PAM_ENABLED", "YES"); // sidecar files hold class names
        CPLSetConfigOption("GDAL_MAX_BAND_COUNT", "100000");
        CPLSetConfigOption("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
        // GDAL leaves HDF5 to print a page of its call stack for each bad file.
        if (void* const set_printer = dlsym(RTLD_DEFAULT, "H5Eset_auto2"))
            reinterpret_cast<int (*)(std::int64_t, void*, void*)>(set_printer)(0, nullptr, nullptr);
        GDALSetCacheMax(64 << 20);
        return gdal_module{read_image, read_envi, open_arrays, read_features, encode_map};
    }();
    return &module;
}
