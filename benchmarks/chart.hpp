#pragma once

#include <starling/support/output_file.hpp>
#include <starling/support/text.hpp>

#include <filesystem>
#include <string_view>

namespace bench {

/// A table for plot.py, which draws curves where x is a number and bars where it is a name.
class chart {
public:
    chart(const std::filesystem::path& path, std::string_view x, std::string_view y) : file_(path) {
        file_.write(starling::support::concat("panel,series,", x, ",", y, "\n"));
    }

    template <starling::support::text_part X>
    void add(std::string_view panel, std::string_view series, const X& x, double y) {
        file_.write(starling::support::concat("\"", panel, "\",\"", series, "\",\"", x, "\",", y, "\n"));
    }

    void save() { file_.commit(); }

private:
    starling::support::output_file file_;
};

} // namespace bench
