#pragma once

#include "commands/optimize.hpp"
#include "exit_status.hpp"

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace starling::cli {

/// The flags of `starling serve`.
struct serve_request {
    optimize_request search;
    std::string folder;
    std::optional<std::chrono::duration<double>> deadline;
    std::chrono::duration<double> lease{30};

    std::string boinc_app;
    std::int64_t units = 100;
    std::int64_t jobs_per_unit = 1;
    std::vector<std::string> create_work;
};

exit_status serve(const serve_request& request);

} // namespace starling::cli
