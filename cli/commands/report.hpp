#pragma once

#include "exit_status.hpp"

#include <string>

namespace starling::cli {

/// The flags of `starling report`.
struct report_request {
    std::string journal;
    std::string svg;
    std::string html;
    std::string table;
    bool json = false;
};

exit_status report(const report_request& request);

} // namespace starling::cli
