#include "gdal/dataset.hpp"

#include "gdal/georeference.hpp"

#include <cpl_vsi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>

namespace starling::cli {

std::string gdal_complaint() {
    constexpr std::string_view root = "/vsimem/";
    std::string text = CPLGetLastErrorMsg();
    for (std::size_t at = 0; (at = text.find(root, at)) != std::string::npos;)
        text.erase(at, std::max(text.find('/', at + root.size()) + 1, at + root.size()) - at);
    return text;
}

memory_folder::memory_folder() {
    static std::atomic<unsigned> folders = 0;
    path_ = support::concat("/vsimem/", folders++);
    VSIMkdir(path_.c_str(), 0700);
}

memory_folder::~memory_folder() {
    VSIRmdirRecursive(path_.c_str());
}

std::string memory_folder::path_of(std::string_view name) const {
    return support::concat(path_, "/", name);
}

std::string memory_folder::add(std::string_view name, std::string_view bytes, std::shared_ptr<const void> owner) {
    owners_.push_back(std::move(owner));
    auto* const data = reinterpret_cast<GByte*>(const_cast<char*>(bytes.data()));
    VSIFCloseL(VSIFileFromMemBuffer(path_of(name).c_str(), data, bytes.size(), FALSE));
    return path_of(name);
}

dataset gdal_file::open(unsigned kind, const std::vector<const char*>& drivers) const {
    std::vector<const char*> list = drivers;
    list.push_back(nullptr);
    CPLErrorReset();
    GDALDataset* const opened = GDALDataset::Open(path.c_str(), kind | GDAL_OF_VERBOSE_ERROR, list.data());
    check(opened != nullptr);
    return {opened, [outlasting = folder](GDALDataset* data) { GDALClose(data); }};
}

void gdal_file::check(bool worked) const {
    if (!worked) file.fail("the file is truncated or corrupt: ", gdal_complaint());
}

gdal_file gdal_file_for(const support::mapped_file& file, bool through_memory) {
    // GDAL gives meanings to names that start with /vsi, a driver's name or a scheme.
    if (file.is_on_disk() && !through_memory) {
        const std::string path = std::filesystem::absolute(file.name());
        return {file, path.starts_with("/vsi") ? "/." + path : path};
    }
    const auto folder = std::make_shared<memory_folder>();
    return {file, folder->add("input", file.bytes(), file.owner()), folder};
}

std::string_view item_of(GDALMajorObject& object, const std::string& name, const char* domain) {
    const char* const value = object.GetMetadataItem(name.c_str(), domain);
    return value != nullptr ? value : "";
}

std::vector<std::string> files_of(GDALDataset& data) {
    const CPLStringList list(data.GetFileList());
    std::vector<std::string> files;
    for (int i = 0; i < list.size(); ++i) {
        if (!std::string_view(list[i]).starts_with("/vsi")) files.emplace_back(list[i]);
    }
    return files;
}

element_type format_of(GDALDataType type) {
    if (type == GDT_Unknown || GDALDataTypeIsComplex(type) != 0) return {.bytes = 0};
    const char whole = GDALDataTypeIsSigned(type) != 0 ? 'i' : 'u';
    return {GDALDataTypeIsFloating(type) != 0 ? 'f' : whole, static_cast<std::size_t>(GDALGetDataTypeSizeBytes(type))};
}

GDALDataType gdal_type_of(const element_type& format) {
    for (int type = GDT_Byte; type < GDT_TypeCount; ++type) {
        const element_type other = format_of(static_cast<GDALDataType>(type));
        if (other.kind == format.kind && other.bytes == format.bytes) return static_cast<GDALDataType>(type);
    }
    return GDT_Unknown;
}

dataset empty_dataset(const grid& place) {
    GDALDataset* const made = GetGDALDriverManager()->GetDriverByName("MEM")->Create(
        "", static_cast<int>(place.columns), static_cast<int>(place.rows), 0, GDT_Byte, nullptr);
    if (made == nullptr) throw file_error(gdal_complaint());
    const dataset data(made, [](GDALDataset* open) { GDALClose(open); });
    set_grid(*data, place);
    return data;
}

void add_bands(GDALDataset& to, const stored_array& array) {
    for (std::size_t band = 0; band < array.shape[2]; ++band) {
        std::array<char, 32> address{};
        CPLPrintPointer(address.data(), const_cast<char*>(array.data + band * array.steps[2]), address.size() - 1);
        CPLStringList options;
        options.SetNameValue("DATAPOINTER", address.data());
        options.SetNameValue("LINEOFFSET", support::to_text(static_cast<std::ptrdiff_t>(array.steps[0])).c_str());
        options.SetNameValue("PIXELOFFSET", support::to_text(array.steps[1]).c_str());
        if (to.AddBand(gdal_type_of(array.format), options.List()) != CE_None) throw file_error(gdal_complaint());
    }
}

} // namespace starling::cli
