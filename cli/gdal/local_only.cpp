#include "gdal/local_only.hpp"

#include <cpl_http.h>
#include <cpl_vsi.h>
#include <cpl_vsi_virtual.h>
#include <gdal_priv.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace starling::cli {
namespace {

/// GDAL opens sidecar files, such as masks and overviews, with whichever driver knows them, so the others must go.
void keep_local_drivers() {
    constexpr std::array<std::string_view, 11> kept{"GTiff",  "ENVI",           "PNG",  "JPEG", "JP2OpenJPEG", "HDF5",
                                                    "netCDF", "ESRI Shapefile", "GPKG", "MEM",  "GeoJSON"};
    GDALAllRegister();
    for (int i = GDALGetDriverCount(); i-- > 0;) {
        GDALDriverH driver = GDALGetDriver(i);
        if (std::ranges::count(kept, GDALGetDriverShortName(driver)) > 0) continue;
        GDALDeregisterDriver(driver);
        GDALDestroyDriver(driver);
    }
    // MEM would open a name that spells an address in memory. libnetcdf fetches a name that is a URL, and sidecars are
    // opened as plain rasters, so only our own calls reach it.
    GetGDALDriverManager()->GetDriverByName("MEM")->pfnOpen = nullptr;
    if (GDALDriver* const netcdf = GetGDALDriverManager()->GetDriverByName("netCDF")) {
        static const auto open = netcdf->pfnOpen;
        netcdf->pfnOpen = [](GDALOpenInfo* info) {
            const bool ours = (static_cast<unsigned>(info->nOpenFlags) & GDAL_OF_MULTIDIM_RASTER) != 0;
            return ours && *info->pszFilename == '/' ? open(info) : nullptr;
        };
    }
}

/// A file may name another, so each remote file system is replaced by one that holds nothing.
void keep_local_file_systems() {
    static const CPLStringList prefixes(VSIGetFileSystemsPrefixes()); // GDAL keeps the pointers
    constexpr std::array<std::string_view, 5> kept{"/vsimem/", "/vsigzip/", "/vsizip/", "/vsisubfile/", "/vsisparse/"};
    VSIFilesystemPluginCallbacksStruct* const nothing = VSIAllocFilesystemPluginCallbacksStruct();
    nothing->open = [](void*, const char*, const char*) -> void* { return nullptr; };
    nothing->stat = [](void*, const char*, VSIStatBufL*, int) { return -1; };
    // GDAL 3.6 does not free a handler that is replaced. Later releases may, so it is only kept in reach.
    static auto& replaced = *new std::vector<const VSIFilesystemHandler*>;
    const auto replace = [&](const char* prefix) {
        replaced.push_back(VSIFileManager::GetHandler(prefix));
        VSIInstallPluginHandler(prefix, nothing);
    };
    for (int i = 0; i < prefixes.size(); ++i) {
        if (std::ranges::count(kept, prefixes[i]) == 0) replace(prefixes[i]);
    }
    replace("/vsicurl?"); // which the list leaves out
    VSIFreeFilesystemPluginCallbacksStruct(nothing);
}

CPLHTTPResult* refuse_request(const char* /*url*/, CSLConstList /*options*/, GDALProgressFunc /*progress*/,
                              void* /*progress_data*/, CPLHTTPFetchWriteFunc /*write*/, void* /*write_data*/,
                              void* /*data*/) {
    auto* const result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
    result->nStatus = 1;
    result->pszErrBuf = CPLStrdup("Starling opens no connection");
    return result;
}

} // namespace

void keep_gdal_local() {
    keep_local_drivers();
    keep_local_file_systems();
    CPLHTTPSetFetchCallback(refuse_request, nullptr);
    OSRSetPROJEnableNetwork(FALSE);
}

} // namespace starling::cli
