#include "formats/clouds/ply.hpp"

#include "formats/clouds/binary.hpp"
#include "formats/clouds/ply_header.hpp"
#include "formats/clouds/properties.hpp"
#include "formats/text.hpp"

#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace starling::cli {
namespace {

/// Gives the numbers of a PLY body one by one. In text, each record is a line.
class number_source {
public:
    number_source(const support::mapped_file& file, const ply_header& header)
        : file_(&file), rest_(header.body), is_text_(header.is_text), line_(header.lines) {}

    [[nodiscard]] std::string_view rest() const { return rest_; }

    /// Refuses an element whose records could not fit in what is left, however short they are.
    void require_room(const ply_element& element) const {
        std::size_t least = 0;
        for (const ply_property& p : element.properties) {
            file_->require(
                is_text_ || p.format.is_known() || (element.count == 0 && element.name != "vertex"), "the property ",
                shown(p.name), " has the type ", shown(p.type),
                ", whose size is not known; write it as a type such as int64 or float32, or save the cloud as text");
            least += is_text_ ? 2 : p.length.value_or(p.format).bytes;
        }
        file_->require(least == 0 || element.count <= (rest_.size() + (is_text_ ? 1 : 0)) / least,
                       "the file is truncated: its header promises ", element.count, " of ", shown(element.name),
                       ", but only ", rest_.size(), " bytes are left");
    }

    /// Reads one record, and appends those of its numbers that are not in lists.
    void read(const ply_element& element, std::vector<double>& values) {
        for (words_.clear(), used_ = 0; is_text_ && words_.empty(); ++line_) {
            require_more(1);
            words_ = support::words(take_line(rest_));
        }
        for (const ply_property& p : element.properties) {
            const double value = next(p.length.value_or(p.format));
            if (!p.length) {
                values.push_back(value);
                continue;
            }
            file_->require(value >= 0 && value < 0x1p32 && value == std::trunc(value), "a list has the length ", value);
            for (auto left = static_cast<std::size_t>(value); left > 0; --left) next(p.format);
        }
        file_->require(used_ == words_.size(), "line ", line_, " has more numbers than the header declares");
    }

private:
    void require_more(std::size_t bytes) const {
        file_->require(rest_.size() >= bytes, "the file is truncated: it ends before all that its header promises");
    }

    double next(const element_type& format) {
        if (is_text_) {
            file_->require(used_ < words_.size(), "line ", line_, " has fewer numbers than the header declares");
            const std::string_view word = words_[used_++];
            if (const auto value = parse_property(word)) return *value;
            if (!format.is_known()) return std::numeric_limits<double>::quiet_NaN();
            file_->fail("line ", line_, ": ", shown(word), " is not a number");
        }
        require_more(format.bytes);
        double value = 0;
        with_reader(format, [&](auto read) { value = static_cast<double>(read(rest_.data())); });
        rest_.remove_prefix(format.bytes);
        return value;
    }

    const support::mapped_file* file_;
    std::string_view rest_;
    bool is_text_;
    std::size_t line_;
    std::vector<std::string_view> words_;
    std::size_t used_ = 0;
};

/// Records of one size are used where they lie.
void view_vertices(table& t, const ply_element& vertex, const char* data) {
    std::size_t step = 0;
    for (const ply_property& p : vertex.properties) step += p.format.bytes;
    for (const ply_property& p : vertex.properties) {
        t.stored.push_back({data, step, p.format});
        data += p.format.bytes;
    }
}

void copy_vertices(table& t, const ply_element& vertex, number_source& source, bool show_progress) {
    require_room_to_unpack(t.file, static_cast<double>(t.rows * t.columns * sizeof(double)));
    std::vector<double> values;
    values.reserve(t.rows * t.columns);
    support::progress_count progress(show_progress, "reading vertices", t.rows);
    for (std::size_t row = 0; row < t.rows; ++row, progress.add(1)) source.read(vertex, values);
    std::vector<element_type> declared;
    for (const ply_property& p : vertex.properties) {
        if (!p.length) declared.push_back(p.format);
    }
    adopt_rows(t, std::move(values), declared);
}

} // namespace

bool is_ply(const support::mapped_file& file) {
    const std::string_view bytes = without_byte_order_mark(file.bytes());
    return bytes.starts_with("ply\n") || bytes.starts_with("ply\r") || extension_of(file.name()) == ".ply";
}

table read_ply(const support::mapped_file& file, const table_options& options) {
    const ply_header header = read_ply_header(file);
    const auto vertex = std::ranges::find(header.elements, "vertex", &ply_element::name);
    file.require(vertex != header.elements.end(), "the PLY file has no element 'vertex'");

    table t{file, vertex->count};
    for (const ply_property& p : vertex->properties) {
        if (p.length) continue;
        t.names.push_back(p.name);
        ++t.columns;
    }
    file.require(t.columns > 0, "the vertices have no coordinates");
    find_coordinates(t);

    number_source source(file, header);
    std::vector<double> skipped;
    for (auto element = header.elements.begin(); element != vertex; ++element) {
        source.require_room(*element);
        for (std::size_t i = 0; i < element->count && !element->properties.empty(); ++i, skipped.clear()) {
            source.read(*element, skipped);
        }
    }
    source.require_room(*vertex);
    const bool in_place = !header.is_text && t.columns == vertex->properties.size();
    if (in_place) {
        view_vertices(t, *vertex, source.rest().data());
    } else {
        copy_vertices(t, *vertex, source, options.progress);
    }
    const std::string_view after = source.rest().substr(in_place ? t.rows * t.stored[0].step : 0);
    file.require(std::ranges::any_of(vertex + 1, header.elements.end(), [](const auto& e) { return e.count > 0; }) ||
                     after.find_first_not_of(" \t\r\n") == std::string_view::npos,
                 "the file goes on after the ", t.rows, " vertices that its header declares");
    return t;
}

} // namespace starling::cli
