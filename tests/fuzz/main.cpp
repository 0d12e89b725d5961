// libFuzzer's entry. STARLING_FUZZ names the target, and TMPDIR is a folder for this process alone.

#include "targets.hpp"

#include <starling/error.hpp>

#include <cstdint>
#include <fstream>
#include <map>

std::filesystem::path fuzz::stored(const std::string& name, std::string_view bytes) {
    using std::filesystem::perms;
    std::filesystem::path path = std::filesystem::temp_directory_path() / name;
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
    std::filesystem::permissions(path, perms::owner_read | perms::owner_write);
    return path;
}

// NOLINTNEXTLINE(starling-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const std::map<std::string_view, void (*)(std::string_view)> targets{{"npy", fuzz::npy},
                                                                                {"ply", fuzz::ply},
                                                                                {"csv", fuzz::csv},
                                                                                {"envi", fuzz::envi},
                                                                                {"las", fuzz::las},
                                                                                {"pcd", fuzz::pcd},
                                                                                {"xyz", fuzz::xyz},
                                                                                {"packed", fuzz::packed},
                                                                                {"tree", fuzz::tree},
                                                                                {"journal", fuzz::journal},
                                                                                {"messages", fuzz::messages},
                                                                                {"param", fuzz::param},
                                                                                {"old_results", fuzz::old_results},
                                                                                {"model", fuzz::model}};
    static const auto target = targets.at(std::getenv("STARLING_FUZZ")); // NOLINT(concurrency-mt-unsafe)
    try {
        target({reinterpret_cast<const char*>(data), size});
    } catch (const starling::error& refusal) {
        fuzz::expect(*refusal.what() != '\0');
    }
    return 0;
}
