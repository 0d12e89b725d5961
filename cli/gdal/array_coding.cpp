#include "gdal/array_coding.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace starling::cli {
namespace {

std::vector<double> attribute_numbers(const GDALMDArray& v, const std::string& name) {
    const auto attribute = v.GetAttribute(name);
    const bool numeric = attribute && attribute->GetDataType().GetClass() == GEDTC_NUMERIC;
    return numeric ? attribute->ReadAsDoubleArray() : std::vector<double>{};
}

} // namespace

band_coding coding_of(const GDALMDArray& v, bool is_netcdf) {
    band_coding coding{v.GetScale(), v.GetOffset()};
    const auto take = [&](const std::string& name, auto& field) {
        if (const auto values = attribute_numbers(v, name); values.size() == 1) field = values[0];
    };
    take("scale_factor", coding.scale);
    take("add_offset", coding.offset);
    for (const char* const name : {"Data_Ignore_Value", "missing_value", "_FillValue"}) take(name, coding.ignored);
    if (v.GetRawNoDataValue() != nullptr) coding.ignored = v.GetNoDataValueAsDouble();
    // What netCDF leaves where nothing was written.
    coding.highest = 9.9e36;
    const std::map<GDALDataType, double> fills{
        {GDT_Int16, -32'767}, {GDT_UInt16, 65'535}, {GDT_Int32, -2'147'483'647}, {GDT_UInt32, 4'294'967'295}};
    const auto fill = fills.find(v.GetDataType().GetNumericDataType());
    if (is_netcdf && !coding.ignored && fill != fills.end()) coding.ignored = fill->second;
    take("valid_min", coding.lowest);
    take("valid_max", coding.highest);
    if (const auto range = attribute_numbers(v, "valid_range"); range.size() == 2 && range[0] < range[1]) {
        coding.lowest = range[0];
        coding.highest = range[1];
    }
    return coding;
}

void fill_missing_values(const GDALMDArray& v, GDALDataType type, std::span<char> bytes) {
    const std::optional<double> fill = coding_of(v, false).ignored;
    const auto size = static_cast<std::size_t>(GDALGetDataTypeSizeBytes(type));
    const auto stored = [&](double value) {
        std::string number(size, '\0');
        GDALCopyWords(&value, GDT_Float64, 0, number.data(), type, 0, 1);
        return number;
    };
    const std::vector<double> listed = attribute_numbers(v, "missing_value");
    for (const double missing : std::span(listed).first(std::min<std::size_t>(listed.size(), 16))) {
        if (!fill || stored(missing) == stored(*fill)) continue;
        const std::string from = stored(missing);
        const std::string to = stored(*fill);
        for (std::size_t at = 0; at < bytes.size(); at += size) {
            if (std::string_view(&bytes[at], size) == from) to.copy(&bytes[at], size);
        }
    }
}

} // namespace starling::cli
