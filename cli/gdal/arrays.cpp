// HDF5, netCDF and MATLAB 7.3, through GDAL's multidimensional interface.

#include "formats/text.hpp"
#include "gdal/array_axes.hpp"
#include "gdal/array_coding.hpp"
#include "gdal/georeference.hpp"
#include "gdal/readers.hpp"

#include <starling/support/memory.hpp>

#include <algorithm>
#include <deque>
#include <numeric>

namespace starling::cli {
namespace {

using variable = std::shared_ptr<GDALMDArray>;

constexpr std::size_t max_variables = 10'000;

stored_array described(const GDALMDArray& v) {
    stored_array a{nullptr, format_of(v.GetDataType().GetNumericDataType()), {}, {}, {}};
    for (const auto& axis : v.GetDimensions()) a.shape.push_back(axis->GetSize());
    a.pack(false);
    return a;
}

class array_reader {
public:
    explicit array_reader(const support::mapped_file& file)
        : is_matlab_(file.bytes().starts_with("MATLAB")),
          // Classic netCDF fills up a short file on disk with zeros, but not one in memory.
          source_(gdal_file_for(file, /*through_memory=*/file.bytes().starts_with("CDF"))) {
        // netCDF-4 is HDF5 with named axes, which only its own driver relates to their coordinates.
        const std::string_view start = file.bytes().substr(0, 1U << 20U);
        is_netcdf_ = start.starts_with("CDF") || extension_of(file.name()).starts_with(".nc") ||
                     start.find("_NCProperties") != std::string_view::npos;
        if (!is_netcdf_) source_.path = "HDF5:" + source_.path; // or GDAL looks for it only at the file's start
        data_ = source_.open(GDAL_OF_MULTIDIM_RASTER, {is_netcdf_ ? "netCDF" : "HDF5"});
        const auto root = data_->GetRootGroup();
        source_.check(root != nullptr);
        origin_.is_gdal = root->GetAttribute("GDAL") != nullptr;
        std::size_t seen = 0;
        for (std::deque<std::shared_ptr<GDALGroup>> left{root}; !left.empty(); left.pop_front()) {
            const GDALGroup& group = *left.front();
            for (const std::string& name : group.GetMDArrayNames()) consider(group.OpenMDArray(name));
            for (const std::string& name : is_matlab_ ? std::vector<std::string>{} : group.GetGroupNames()) {
                if (auto inner = group.OpenGroup(name)) left.push_back(std::move(inner));
            }
            file.require(++seen + order_.size() <= max_variables, "it has over ", max_variables, " arrays and groups");
        }
    }

    [[nodiscard]] std::map<std::string, stored_array> arrays() const {
        std::map<std::string, stored_array> all;
        for (const auto& [name, v] : variables_) all[name] = in_users_order(described(*v));
        return all;
    }

    [[nodiscard]] std::vector<std::string> layers() const {
        std::vector<std::string> found;
        for (const std::string& name : order_) {
            const GDALMDArray& v = *variables_.at(name);
            if (v.GetDimensionCount() < 2) continue;
            const GDALMDArray& first = found.empty() ? v : *variables_.at(found[0]);
            if (v.GetDimensionCount() > 2 || !map_axes_of(v) || v.GetDataType() != first.GetDataType() ||
                !has_same_axes(v, first)) {
                return {};
            }
            found.push_back(name);
        }
        return found;
    }

    [[nodiscard]] raster read(const std::vector<std::string>& names) const {
        const GDALMDArray& first = *variables_.at(names[0]);
        raster r{source_.file.name(), described(first)};
        r.coding.clear();
        for (const std::string& name : names) {
            const GDALMDArray& v = *variables_.at(name);
            r.coding.push_back(coding_of(v, is_netcdf_));
            source_.file.require(has_same_axes(v, first) || !map_axes_of(first), "'", name, "' has other axes than '",
                                 names[0], "'");
            if (v.GetDataType() != first.GetDataType()) r.array.format = {};
        }
        read_values(names, r.array);
        r.array = in_users_order(r.array);
        if (names.size() > 1) {
            r.array.steps.push_back(static_cast<std::size_t>(r.array.bytes()));
            r.array.shape.push_back(names.size());
            r.is_image = true;
        }
        r.is_band_file = !is_matlab_;
        r.marks_gaps = !is_matlab_;
        if (const auto axes = map_axes_of(first)) place_image(r, first, *axes, origin_);
        if (r.place.is_placed() && r.array.shape.size() == 3) {
            r.resample = [file = source_.file, array = r.array, from = r.place](const grid& to) {
                const dataset view = empty_dataset(from);
                add_bands(*view, array);
                std::vector<int> bands(array.shape[2]);
                std::iota(bands.begin(), bands.end(), 1);
                return resampled(file, *view, bands, 0, from, to);
            };
        }
        return r;
    }

private:
    void consider(const variable& v) {
        const auto transform = v ? v->GetAttribute("GeoTransform") : nullptr;
        if (transform && transform->ReadAsString() != nullptr) origin_.transform = transform->ReadAsString();
        if (!v || v->GetDataType().GetClass() != GEDTC_NUMERIC || !described(*v).format.is_known()) return;
        const auto kind = v->GetAttribute("MATLAB_class");
        const char* const text = kind ? kind->ReadAsString() : nullptr;
        if ((text != nullptr && std::string_view(text) == "char") || v->GetAttribute("MATLAB_empty")) return;
        if (!is_matlab_ && holds_coordinates(*v)) return;
        order_.push_back(v->GetFullName().substr(v->GetFullName().find_first_not_of('/')));
        variables_[order_.back()] = v;
    }

    /// MATLAB's first index changes fastest, so HDF5 lists the axes backwards.
    [[nodiscard]] stored_array in_users_order(stored_array a) const {
        if (is_matlab_) std::ranges::reverse(a.shape);
        if (is_matlab_) std::ranges::reverse(a.steps);
        return a;
    }

    /// One array after the other.
    void read_values(const std::vector<std::string>& names, stored_array& a) const {
        source_.file.require(a.bytes() > 0, "the array is ", text_of(a.shape), ", and so is empty");
        support::require_memory(a.bytes() * static_cast<double>(names.size()), source_.file.name());
        const auto size = static_cast<std::size_t>(a.bytes());
        const auto values = std::make_shared<support::shared_array<char>>(size * names.size());
        const std::vector<GUInt64> start(a.shape.size());
        for (std::size_t i = 0; i < names.size(); ++i) {
            source_.check(variables_.at(names[i])->Read(start.data(), a.shape.data(), nullptr, nullptr,
                                                        GDALExtendedDataType::Create(gdal_type_of(a.format)),
                                                        values->data() + i * size));
            fill_missing_values(*variables_.at(names[i]), gdal_type_of(a.format), {values->data() + i * size, size});
        }
        a.pack(false);
        a.data = values->data();
        a.owner = values;
    }

    bool is_matlab_;
    bool is_netcdf_ = false;
    array_origin origin_;
    gdal_file source_;
    dataset data_;
    std::map<std::string, variable> variables_;
    std::vector<std::string> order_;
};

} // namespace

array_file open_arrays(const support::mapped_file& file) {
    const auto reader = std::make_shared<const array_reader>(file);
    return {reader->arrays(), reader->layers(), [reader](const auto& names) { return reader->read(names); }, true};
}

} // namespace starling::cli
