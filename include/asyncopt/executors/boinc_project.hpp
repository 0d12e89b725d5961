#pragma once

#include <asyncopt/detail/backends/boinc/work_generator.hpp>
#include <asyncopt/detail/backends/remote/remote_backend.hpp>
#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/minimize.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace starling::asyncopt {

/// In the place of the fitness, makes `minimize` the work generator of a BOINC project, on its server. A worker is a
/// host. It needs nothing of BOINC's to compile.
struct boinc_project {
    std::filesystem::path folder{}; ///< the project's, with `bin/create_work`
    std::string app{};              ///< the short name of the application, which runs a `boinc_task`
    std::string name{};             ///< of the fitness; the application must have the same
    std::int64_t units = 100;       ///< work units that are out at once
    std::int64_t jobs_per_unit = 1;
    std::chrono::duration<double> deadline = std::chrono::hours(72); ///< a host's, for a unit
    std::vector<std::string> create_work{};                          ///< further arguments of that command
};

template <>
struct detail::backend_traits<boinc_project> : remote_backend {
    static void coordinate(const boinc_project& settings, text_source& source) {
        constexpr std::string_view call = "asyncopt::boinc_project";
        const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        require(!settings.app.empty() && settings.app.size() <= 100 && std::ranges::all_of(settings.app, plain), call,
                ": app = '", settings.app, "' must be letters, digits and underscores");
        require_between(call, "units", settings.units, 1, 1'000'000);
        require_between(call, "jobs_per_unit", settings.jobs_per_unit, 1, 100'000);
        require_between(call, "deadline", settings.deadline.count(), 1, 1e8);
        boinc::work_generator(settings, source).run();
    }
};

} // namespace starling::asyncopt
