#pragma once

#include "formats/scenes/grid.hpp"

#include "formats/stored_array.hpp"
#include <starling/support/mapped_file.hpp>

#include <gdal_priv.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace starling::cli {

using dataset = std::shared_ptr<GDALDataset>;

/// What GDAL last complained of on this thread.
std::string gdal_complaint();

/// A folder in GDAL's file system in memory, which is removed with this object.
class memory_folder {
public:
    memory_folder();
    memory_folder(const memory_folder&) = delete;
    memory_folder(memory_folder&&) = delete;
    memory_folder& operator=(const memory_folder&) = delete;
    memory_folder& operator=(memory_folder&&) = delete;
    ~memory_folder();

    [[nodiscard]] std::string path_of(std::string_view name) const;

    /// Shows bytes as a file, without copying them, and returns its path.
    std::string add(std::string_view name, std::string_view bytes, std::shared_ptr<const void> owner);

private:
    std::string path_;
    std::vector<std::shared_ptr<const void>> owners_;
};

/// A file as GDAL can open it, any number of times.
struct gdal_file {
    support::mapped_file file;
    std::string path;
    std::shared_ptr<memory_folder> folder = {}; ///< where `path` lies, if it is not on disk

    /// `kind` is GDAL_OF_RASTER or the like.
    [[nodiscard]] dataset open(unsigned kind, const std::vector<const char*>& drivers) const;

    /// Throws with GDAL's complaint.
    void check(bool worked) const;
};

gdal_file gdal_file_for(const support::mapped_file& file, bool through_memory = false);

/// An item of metadata; empty if there is none.
std::string_view item_of(GDALMajorObject& object, const std::string& name, const char* domain);

/// The files on disk that GDAL has read for a dataset.
std::vector<std::string> files_of(GDALDataset& data);

/// A format of 0 bytes for types that are no real numbers.
element_type format_of(GDALDataType type);

GDALDataType gdal_type_of(const element_type& format);

/// A dataset without bands.
dataset empty_dataset(const grid& place);

/// Adds a band for each of an array's, which is rows x columns x bands and must outlast the dataset.
void add_bands(GDALDataset& to, const stored_array& array);

} // namespace starling::cli
