#include "formats/status.hpp"

#include <starling/error.hpp>
#include <starling/support/small_file.hpp>
#include <starling/support/text.hpp>

#include <nlohmann/json.hpp>

#include <chrono>
#include <iomanip>
#include <sstream>

namespace starling::cli {

void save_status(const std::filesystem::path& folder, const asyncopt::pool_status& status) {
    using object = nlohmann::ordered_json;
    const asyncopt::dropped_messages& dropped = status.dropped;
    object all{{"evaluations", status.evaluations},
               {"in_flight", status.in_flight},
               {"checks", status.audit.checks},
               {"wrong", status.audit.wrong},
               {"best", status.best ? object(*status.best) : object()},
               {"dropped",
                {{"malformed", dropped.malformed},
                 {"oversized", dropped.oversized},
                 {"repeated", dropped.repeated},
                 {"forged", dropped.forged},
                 {"refused", dropped.refused}}},
               {"workers", object::array()}};
    for (const asyncopt::pool_member& one : status.workers) {
        const char* const present = one.slots > 0 ? "present" : "absent";
        const char* const allowed = one.shut_out ? "shut out" : present;
        all["workers"].push_back({{"id", one.id},
                                  {"name", one.name},
                                  {"state", one.revoked ? "revoked" : allowed},
                                  {"slots", one.slots},
                                  {"results", one.results},
                                  {"failures", one.failures}});
    }
    support::write_file(folder / "status.json", all.dump(-1, ' ', false, object::error_handler_t::replace));
}

std::string status_report(const std::filesystem::path& folder, bool json) {
    const std::filesystem::path file = folder / "status.json";
    if (!exists(file))
        throw file_error(support::concat(folder.string(), ": 'starling serve' has not run on a pool here"));
    auto all = nlohmann::ordered_json::parse(support::read_file(file, 1U << 30U));
    all["age"] =
        std::chrono::round<std::chrono::seconds>(std::filesystem::file_time_type::clock::now() - last_write_time(file))
            .count();
    if (json) return all.dump() + "\n";
    std::ostringstream out;
    out << std::left;
    if (all["age"] > 5)
        out << "no run has been served for " << all["age"].dump() << " s; this is how it left the pool\n";
    for (const char* key : {"evaluations", "in_flight", "checks", "wrong", "best"})
        out << std::setw(13) << key << (all[key].is_null() ? "none yet" : all[key].dump()) << '\n';
    out << std::setw(12) << "dropped";
    for (const auto& cause : all["dropped"].items())
        out << ' ' << cause.value().dump() << ' ' << cause.key() << (cause.key() == "refused" ? "" : ",");
    out << "\n\nworker  state     slots  results   failures  name\n";
    for (const auto& one : all["workers"]) {
        out << std::setw(8) << one["id"].dump() << std::setw(10) << one["state"].get<std::string>() << std::setw(7)
            << one["slots"].dump() << std::setw(10) << one["results"].dump() << std::setw(10) << one["failures"].dump()
            << one["name"].get<std::string>() << '\n';
    }
    return out.str();
}

} // namespace starling::cli
