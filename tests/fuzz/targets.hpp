#pragma once

#include <starling/support/mapped_file.hpp>

#include <sanitizer/asan_interface.h>

#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

// Each target gives its bytes to a parser, and uses all that comes out. It may throw a starling::error, and no other.
namespace fuzz {

void npy(std::string_view bytes);
void ply(std::string_view bytes);
void las(std::string_view bytes);
void pcd(std::string_view bytes);
void xyz(std::string_view bytes);
void packed(std::string_view bytes);
void csv(std::string_view bytes);
void envi(std::string_view bytes);
void tree(std::string_view bytes);
void model(std::string_view bytes);
void journal(std::string_view bytes);
void old_results(std::string_view bytes);
void messages(std::string_view bytes);
void param(std::string_view bytes);

/// Writes a file in this process's own folder, which only its owner can read.
std::filesystem::path stored(const std::string& name, std::string_view bytes);

inline void expect(bool holds) {
    if (!holds) std::abort();
}

/// The sanitizer knows nothing of memory maps, so this shows it where a file ends within its last page.
class fenced_file {
public:
    explicit fenced_file(starling::support::mapped_file mapped) : file(std::move(mapped)) {
        ASAN_POISON_MEMORY_REGION(end(), slack());
    }
    fenced_file(const fenced_file&) = delete;
    fenced_file(fenced_file&&) = delete;
    fenced_file& operator=(const fenced_file&) = delete;
    fenced_file& operator=(fenced_file&&) = delete;
    ~fenced_file() { ASAN_UNPOISON_MEMORY_REGION(end(), slack()); }

    starling::support::mapped_file file;

private:
    [[nodiscard]] const char* end() const { return file.bytes().data() + file.bytes().size(); }
    [[nodiscard]] std::size_t slack() const {
        return file.is_on_disk() ? (4096 - file.bytes().size() % 4096) % 4096 : 0;
    }
};

} // namespace fuzz
