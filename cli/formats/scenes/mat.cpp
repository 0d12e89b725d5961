#include "formats/scenes/mat.hpp"

#include "formats/text.hpp"

#include <starling/support/memory.hpp>

#include <matio.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>

namespace starling::cli {
namespace {

using support::mapped_file;
using variable_ptr = std::shared_ptr<matvar_t>;

/// matio reports some faults only to a log function, which has no argument for a context.
std::string& complaint() {
    static std::string first;
    return first;
}

void note_complaint(int level, char* message) { // NOLINT(readability-non-const-parameter): matio's signature
    if (level <= (MATIO_LOG_LEVEL_CRITICAL) && complaint().empty()) complaint() = message;
}

/// In version 5, each variable starts with its type and length, after a header of 128 bytes that ends in the byte
/// order.
void require_whole(const mapped_file& file) {
    const std::string_view bytes = file.bytes();
    const element_type word{'u', 4, bytes.substr(126, 2) == "IM" ? std::endian::little : std::endian::big};
    for (std::size_t at = 128; at + 8 <= bytes.size();) {
        with_reader(word, [&](auto read) { at += 8 + static_cast<std::size_t>(read(&bytes[at + 4])); });
        file.require(at <= bytes.size(), "the file is truncated: a variable ends at byte ", at, " of ", bytes.size());
    }
}

/// The shape and format of an array of real numbers, without its data.
std::optional<stored_array> array_in(const matvar_t& v) {
    const std::map<matio_classes, element_type> formats{
        {MAT_C_DOUBLE, {'f', 8}}, {MAT_C_SINGLE, {'f', 4}}, {MAT_C_INT8, {'i', 1}},  {MAT_C_UINT8, {'u', 1}},
        {MAT_C_INT16, {'i', 2}},  {MAT_C_UINT16, {'u', 2}}, {MAT_C_INT32, {'i', 4}}, {MAT_C_UINT32, {'u', 4}},
        {MAT_C_INT64, {'i', 8}},  {MAT_C_UINT64, {'u', 8}}};
    if (v.isComplex != 0 || v.name == nullptr || v.dims == nullptr || !formats.contains(v.class_type))
        return std::nullopt;
    stored_array array{nullptr, formats.at(v.class_type), {v.dims, v.dims + v.rank}, {}, {}};
    array.pack(true);
    return array;
}

class mat_file {
public:
    explicit mat_file(const mapped_file& file) : file_(file) {
        complaint().clear();
        Mat_LogInitFunc("starling", note_complaint);
        mat_.reset(Mat_Open(file.name().c_str(), MAT_ACC_RDONLY));
        file.require(mat_ != nullptr, "this is not a whole MATLAB file");
        if (Mat_GetVersion(mat_.get()) == MAT_FT_MAT5) require_whole(file);
        while (matvar_t* const next = Mat_VarReadNextInfo(mat_.get())) {
            const variable_ptr v(next, Mat_VarFree);
            if (const auto array = array_in(*v)) arrays.emplace(v->name, *array);
        }
        file.require(complaint().empty(), "the file is corrupt: ", complaint());
    }

    std::map<std::string, stored_array> arrays;

    [[nodiscard]] stored_array read(const std::string& name) const {
        stored_array array = arrays.at(name);
        support::require_memory(array.bytes(), file_.name());
        const variable_ptr v(Mat_VarRead(mat_.get(), name.c_str()), Mat_VarFree);
        file_.require(v != nullptr && v->data != nullptr && static_cast<double>(v->nbytes) == array.bytes() &&
                          complaint().empty(),
                      "the file is corrupt: ", shown(name), " cannot be read. ", complaint());
        array.data = static_cast<const char*>(v->data);
        array.owner = v;
        return array;
    }

private:
    struct closer {
        void operator()(mat_t* mat) const { Mat_Close(mat); }
    };

    mapped_file file_;
    std::unique_ptr<mat_t, closer> mat_;
};

} // namespace

array_file open_mat(const mapped_file& file) {
    const auto mat = std::make_shared<const mat_file>(file);
    const auto read = [mat, name = file.name()](const std::vector<std::string>& names) {
        return raster{name, mat->read(names[0])};
    };
    return {mat->arrays, {}, read};
}

} // namespace starling::cli
