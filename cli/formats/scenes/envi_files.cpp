#include "formats/scenes/envi_files.hpp"

#include "formats/text.hpp"

#include <starling/support/mapped_file.hpp>

#include <algorithm>
#include <filesystem>
#include <vector>

namespace starling::cli {
namespace {

std::vector<std::string> envi_data_endings() {
    return {"", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".bin"};
}

/// The file with this stem and any of the endings, in either case; empty if there is none.
std::string companion(const std::string& named, const std::string& stem, const std::vector<std::string>& endings) {
    std::string found;
    const auto consider = [&](const std::string& path) {
        std::error_code absent;
        if (!std::filesystem::is_regular_file(path, absent)) return;
        if (!found.empty() && !std::filesystem::equivalent(found, path)) {
            throw file_error(
                support::concat(named, ": both ", found, " and ", path, " lie beside it; name the right one instead"));
        }
        found = path;
    };
    for (std::string ending : endings) {
        consider(stem + ending);
        for (char& c : ending) c = c == '.' ? c : static_cast<char>(c - 'a' + 'A');
        consider(stem + ending);
    }
    return found;
}

} // namespace

std::string envi_data_beside(const std::string& header) {
    const support::mapped_file file(header);
    const std::string stem = std::filesystem::path(header).replace_extension();
    std::string found = companion(header, stem, envi_data_endings());
    if (found.empty()) found = companion(header, stem, {".tif", ".tiff"});
    file.require(!found.empty(), "no data file of the same name lies beside it; name that file instead");
    return found;
}

std::string envi_header_beside(const std::string& data) {
    const std::string found = companion(data, data, {".hdr"});
    return found.empty() ? companion(data, std::filesystem::path(data).replace_extension(), {".hdr"}) : found;
}

bool is_envi_data_name(const std::string& path) {
    return !extension_of(path).empty() && std::ranges::count(envi_data_endings(), extension_of(path)) > 0;
}

} // namespace starling::cli
