#include "formats/scenes/envi.hpp"

#include "formats/scenes/png.hpp"
#include "formats/text.hpp"

#include <starling/detail/say.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string_view>

namespace starling::cli {
namespace {

namespace fs = std::filesystem;
using detail::concat;
using detail::mapped_file;

/// Lines of "key = value". A value in braces may run over several lines, and a line that starts with ; is a comment.
class envi_header {
public:
    explicit envi_header(const mapped_file& file) : file_(file) {
        std::string_view text = without_byte_order_mark(file.bytes());
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
        file.require(lower_case(text.substr(0, 4)) == "envi",
                     "this is not an ENVI header: it does not start with ENVI");
        file.require(text.size() <= 1 << 24, "the header is longer than the limit of 16 MB");
        while (!text.empty()) {
            const std::string_view from = text;
            const std::string_view line = trimmed(take_line(text));
            const std::size_t equals = line.find('=');
            if (line.starts_with(';') || equals == std::string_view::npos) continue;
            std::string key;
            for (const auto word : detail::words(line.substr(0, equals)))
                key += concat(key.empty() ? "" : " ", lower_case(word));
            std::string_view value = trimmed(line.substr(equals + 1));
            if (value.starts_with('{') || (value.empty() && trimmed(text.substr(0, 80)).starts_with('{'))) {
                const std::size_t open = from.find('{');
                const std::size_t close = from.find('}', open);
                file.require(close != std::string_view::npos, "the brace after ", shown(key), " is never closed");
                value = from.substr(open + 1, close - open - 1);
                text = from.substr(close + 1);
            }
            const auto [place, fresh] = values_.emplace(key, trimmed(value));
            if (!fresh && place->second != trimmed(value)) place->second = conflict;
        }
    }

    [[nodiscard]] std::optional<std::string_view> text(const std::string& key) const {
        const auto found = values_.find(key);
        if (found == values_.end()) return std::nullopt;
        file_.require(found->second != conflict, "'", key, "' is given twice, with different values");
        return found->second;
    }

    /// A key without a `fallback` must be there.
    [[nodiscard]] std::size_t whole(const std::string& key, std::optional<std::size_t> fallback = {}) const {
        const auto value = text(key);
        const auto number = value ? detail::parse_number<std::size_t>(*value) : fallback;
        if (number) return *number;
        if (value) file_.fail("'", key, "' is ", shown(*value), ", which is not a whole number from 0");
        file_.fail("the header has no '", key, "'");
    }

    [[nodiscard]] std::vector<double> numbers(const std::string& key) const {
        std::vector<double> all;
        for (const std::string_view word : detail::words(text(key).value_or(""), ", \t\r\n")) {
            const auto number = detail::parse_number<double>(word);
            if (!number) file_.fail("'", key, "' holds ", shown(word), ", which is not a number");
            all.push_back(*number);
        }
        return all;
    }

private:
    static constexpr std::string_view conflict = "\n"; // which no trimmed value can be

    mapped_file file_;
    std::map<std::string, std::string_view> values_;
};

/// The file with the first stem that has one, and any of the endings in either case.
mapped_file companion(const mapped_file& named, const std::vector<fs::path>& stems,
                      const std::vector<std::string>& endings, std::string_view failure) {
    for (const fs::path& stem : stems) {
        std::string found;
        const auto consider = [&](const std::string& path) {
            if (!fs::is_regular_file(path)) return;
            named.require(found.empty() || fs::equivalent(found, path), "both ", found, " and ", path,
                          " lie beside it; name the right one instead");
            found = path;
        };
        for (std::string ending : endings) {
            consider(stem.string() + ending);
            for (char& c : ending) c = c == '.' ? c : static_cast<char>(c - 'a' + 'A');
            consider(stem.string() + ending);
        }
        if (!found.empty()) return mapped_file(found);
    }
    named.fail(failure);
}

detail::number_format format_in(const envi_header& header, const mapped_file& file) {
    const std::map<std::size_t, detail::number_format> types{{1, {'u', 1}},  {2, {'i', 2}},  {3, {'i', 4}},
                                                             {4, {'f', 4}},  {5, {'f', 8}},  {12, {'u', 2}},
                                                             {13, {'u', 4}}, {14, {'i', 8}}, {15, {'u', 8}}};
    const std::size_t type = header.whole("data type");
    const std::size_t order = header.whole("byte order", 0);
    file.require(types.contains(type), "'data type' is ", type,
                 "; only the real types 1 to 5 and 12 to 15 can be read");
    file.require(order <= 1, "'byte order' is ", order, "; it must be 0 or 1");
    return {types.at(type).kind, types.at(type).bytes, order == 0 ? std::endian::little : std::endian::big};
}

void set_steps(detail::stored_array& a, const envi_header& header, const mapped_file& file) {
    const std::string interleave = lower_case(header.text("interleave").value_or(a.shape[2] == 1 ? "bsq" : ""));
    const std::size_t size = a.format.bytes;
    a.pack(false);
    if (interleave == "bil") a.steps = {a.steps[0], size, a.shape[1] * size};
    if (interleave == "bsq") a.steps = {a.shape[1] * size, size, a.shape[0] * a.shape[1] * size};
    file.require(interleave == "bip" || interleave == "bil" || interleave == "bsq", "'interleave' is ",
                 shown(interleave), "; it must be bsq, bil or bip");
    for (const char* const key : {"file compression", "major frame offsets", "minor frame offsets"}) {
        file.require(std::ranges::all_of(header.numbers(key), [](double x) { return x == 0; }), "data with '", key,
                     "' cannot be read; save it without");
    }
}

} // namespace

raster read_envi(const mapped_file& named) {
    const bool is_header = extension_of(named.name()) == ".hdr";
    const fs::path stem = fs::path(named.name()).replace_extension();
    const mapped_file file = is_header
                                 ? named
                                 : companion(named, {named.name(), stem}, {".hdr"},
                                             "this is not .npy, .mat, .png or .csv, and no ENVI .hdr lies beside it");
    const envi_header header(file);
    const mapped_file data =
        !is_header ? named
                   : companion(named, {stem}, {"", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".bin"},
                               "no data file of the same name lies beside it; name that file instead");

    raster r{named.name(),
             {nullptr,
              format_in(header, file),
              {header.whole("lines"), header.whole("samples"), header.whole("bands")},
              {},
              data.owner()}};
    r.files = {file.name(), data.name()};
    r.mapped = data;
    r.is_image = true;
    set_steps(r.array, header, file);
    const std::size_t offset = header.whole("header offset", 0);
    const double excess = static_cast<double>(data.bytes().size()) - static_cast<double>(offset) - r.array.bytes();
    // Less than a line or a band too much is padding. More means that the header is wrong.
    const double padding =
        r.array.bytes() / static_cast<double>(std::max({r.array.shape[0], r.array.shape[2], std::size_t{1}}));
    data.require(excess >= 0 && (excess < padding || padding == 0), "the file is ",
                 excess < 0 ? "truncated" : "too long", ": its header promises ", text_of(r.array.shape),
                 " numbers of ", r.array.format.bytes, " bytes after ", offset, " bytes, but it has ",
                 data.bytes().size(), " bytes");
    if (excess > 0)
        detail::note(data.name(), ": ", excess, " bytes are left over; if they lie at its start, set 'header offset'");
    r.array.data = data.bytes().data() + offset;

    const std::vector<double> good = header.numbers("bbl");
    file.require(good.empty() || good.size() == r.array.shape[2], "'bbl' has ", good.size(), " entries for ",
                 r.array.shape[2], " bands");
    for (std::size_t band = 0; band < good.size(); ++band) {
        if (good[band] == 0) r.bad_bands.push_back(band);
    }
    const std::vector<double> ignored = header.numbers("data ignore value");
    file.require(ignored.size() <= 1, "'data ignore value' must be one number, with a decimal point");
    if (!ignored.empty()) r.ignored = ignored[0];
    for (const auto name : detail::words(header.text("class names").value_or(""), ",{}"))
        r.class_names.emplace_back(trimmed(name));
    if (!header.text("byte order") && r.array.format.bytes > 1)
        detail::note(file.name(), ": there is no 'byte order', so it is taken as 0, little-endian");
    for (const char* const key : {"map info", "projection info", "coordinate system string"}) {
        const auto value = header.text(key);
        if (value && value->find('}') == std::string_view::npos) r.georeference += concat(key, " = {", *value, "}\n");
    }
    return r;
}

std::string envi_data_path(const std::string& header) {
    return fs::path(header).replace_extension(".img");
}

void write_envi(outputs& out, const std::string& header, std::span<const int> labels, const shape& lengths,
                const envi_extras& extras) {
    const int highest = std::ranges::max(labels);
    std::string names = "Unclassified";
    std::string colors = "0, 0, 0";
    for (int label = 1; label <= highest; ++label) {
        const color c = color_of(label);
        const auto place = static_cast<std::size_t>(label);
        names += ",\n " + (place < extras.class_names.size() ? extras.class_names[place] : concat("Class ", label));
        colors += concat(",\n ", int{c[0]}, ", ", int{c[1]}, ", ", int{c[2]});
    }
    out.open(header).write(concat(
        "ENVI\nfile type = ENVI Classification\nsamples = ", lengths.back(), "\nlines = ", lengths[lengths.size() - 2],
        "\nbands = ", lengths.size() == 3 ? lengths[0] : 1, "\nheader offset = 0\ndata type = ", highest < 256 ? 1 : 12,
        "\ninterleave = bsq\nbyte order = 0\n", extras.georeference, "classes = ", highest + 1, "\nclass names = {\n ",
        names, "}\nclass lookup = {\n ", colors, "}\n"));
    std::string bytes;
    for (const int label : labels) {
        bytes.push_back(static_cast<char>(label % 256));
        if (highest >= 256) bytes.push_back(static_cast<char>(label / 256));
    }
    out.open(envi_data_path(header)).write(bytes);
}

} // namespace starling::cli
