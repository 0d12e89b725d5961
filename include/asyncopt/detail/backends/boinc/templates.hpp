#pragma once

#include <starling/support/small_file.hpp>

#include <filesystem>
#include <string>
#include <string_view>

namespace starling::asyncopt::detail::boinc {

inline constexpr std::string_view input_template = R"(<input_template>
    <file_info>
        <number>0</number>
    </file_info>
    <workunit>
        <file_ref>
            <file_number>0</file_number>
            <open_name>in</open_name>
        </file_ref>
    </workunit>
</input_template>
)";

inline constexpr std::string_view output_template = R"(<output_template>
    <file_info>
        <name><OUTFILE_0/></name>
        <generated_locally/>
        <upload_when_present/>
        <max_nbytes>16777216</max_nbytes>
        <url><UPLOAD_URL/></url>
    </file_info>
    <result>
        <file_ref>
            <file_name><OUTFILE_0/></file_name>
            <open_name>out</open_name>
        </file_ref>
    </result>
</output_template>
)";

/// Leaves those that are there, which may name further files.
inline void install_templates(const std::filesystem::path& project, const std::string& app) {
    const auto add = [&](const std::string& name, std::string_view text) {
        const std::filesystem::path path = project / "templates" / name;
        if (!std::filesystem::exists(path)) support::write_file(path, text);
    };
    add(app + "_in", input_template);
    add(app + "_out", output_template);
}

} // namespace starling::asyncopt::detail::boinc
