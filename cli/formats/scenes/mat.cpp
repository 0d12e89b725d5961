#include "formats/scenes/mat.hpp"

#include "formats/text.hpp"

#include <starling/detail/memory.hpp>

#include <matio.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>

namespace starling::cli {
namespace {

using detail::mapped_file;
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
    const detail::number_format word{'u', 4, bytes.substr(126, 2) == "IM" ? std::endian::little : std::endian::big};
    for (std::size_t at = 128; at + 8 <= bytes.size();) {
        detail::with_reader(word, [&](auto read) { at += 8 + static_cast<std::size_t>(read(&bytes[at + 4])); });
        file.require(at <= bytes.size(), "the file is truncated: a variable ends at byte ", at, " of ", bytes.size());
    }
}

/// The shape and format of an array of real numbers, without its data.
std::optional<detail::stored_array> array_in(const matvar_t& v) {
    const std::map<matio_classes, detail::number_format> formats{
        {MAT_C_DOUBLE, {'f', 8}}, {MAT_C_SINGLE, {'f', 4}}, {MAT_C_INT8, {'i', 1}},  {MAT_C_UINT8, {'u', 1}},
        {MAT_C_INT16, {'i', 2}},  {MAT_C_UINT16, {'u', 2}}, {MAT_C_INT32, {'i', 4}}, {MAT_C_UINT32, {'u', 4}},
        {MAT_C_INT64, {'i', 8}},  {MAT_C_UINT64, {'u', 8}}};
    if (v.isComplex != 0 || v.name == nullptr || v.dims == nullptr || !formats.contains(v.class_type))
        return std::nullopt;
    detail::stored_array array{nullptr, formats.at(v.class_type), {v.dims, v.dims + v.rank}, {}, {}};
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

    std::map<std::string, detail::stored_array> arrays;

    [[nodiscard]] detail::stored_array read(const std::string& name) const {
        detail::stored_array array = arrays.at(name);
        // A number takes at least a byte, and deflate shrinks bytes at most 1032 times.
        file_.require(array.bytes() / static_cast<double>(array.format.bytes) <=
                          1032.0 * static_cast<double>(file_.bytes().size()),
                      "the file is truncated: it is too short for ", text_of(array.shape), " numbers");
        detail::require_memory(array.bytes(), file_.name());
        const variable_ptr v(Mat_VarRead(mat_.get(), name.c_str()), Mat_VarFree);
        file_.require(v != nullptr && v->data != nullptr && static_cast<double>(v->nbytes) == array.bytes() &&
                          complaint().empty(),
                      "the file is corrupt: ", shown(name), " cannot be read. ", complaint());
        array.data = static_cast<const char*>(v->data);
        array.owner = v;
        return array;
    }

    /// 0 unless there is such a scalar.
    [[nodiscard]] std::size_t length(const std::string& name) const {
        if (!arrays.contains(name) || arrays.at(name).shape != shape{1, 1}) return 0;
        const detail::stored_array scalar = read(name);
        double value = 0;
        detail::with_reader(scalar.format, [&](auto get) { value = static_cast<double>(get(scalar.data)); });
        return value >= 1 && value < 0x1p31 ? static_cast<std::size_t>(value) : 0;
    }

private:
    struct closer {
        void operator()(mat_t* mat) const { Mat_Close(mat); }
    };

    mapped_file file_;
    std::unique_ptr<mat_t, closer> mat_;
};

} // namespace

raster read_mat(const mapped_file& file, const std::string& variable) {
    const mat_file mat(file);
    std::vector<std::string> candidates;
    std::string listed;
    for (const auto& [name, array] : mat.arrays) {
        if (array.bytes() <= static_cast<double>(array.format.bytes)) continue;
        candidates.push_back(name);
        listed += detail::concat(listed.empty() ? "" : ", ", shown(name), " (", text_of(array.shape), ")");
    }
    file.require(!candidates.empty(),
                 "it holds no array of real numbers; sparse ones, and those in structs and cells, cannot be read");
    file.require(variable.empty() || std::ranges::count(candidates, variable) > 0, "it holds no array ",
                 shown(variable), ", but ", listed);
    file.require(!variable.empty() || candidates.size() == 1, "it holds several arrays: ", listed, "; name one, as in ",
                 file.name(), ":", candidates[0]);

    detail::stored_array a = mat.read(variable.empty() ? candidates[0] : variable);
    const std::size_t rows = mat.length("nRow");
    const std::size_t columns = mat.length("nCol");
    const bool folds = a.shape.size() == 2 && a.shape[1] == rows * columns && rows > 1;
    if (folds) {
        a.steps = {a.steps[1], rows * a.steps[1], a.steps[0]};
        a.shape = {rows, columns, a.shape[0]};
    }
    return {.name = file.name(), .array = a, .is_image = folds, .was_folded = folds};
}

} // namespace starling::cli
