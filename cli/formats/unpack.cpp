#include "formats/unpack.hpp"

#include "formats/input_buffer.hpp"
#include "formats/text.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

namespace starling::cli {
namespace {

constexpr std::size_t swelling_ratio = 200;
constexpr std::size_t swelling_floor = 1'000'000'000;

using archive_handle = std::unique_ptr<archive, int (*)(archive*)>;
using archive_feature = int (*)(archive*);

archive_handle new_archive() {
    archive_handle handle(archive_read_new(), archive_read_free);
    if (!handle) throw std::bad_alloc();
    return handle;
}

[[noreturn]] void refuse_damaged(const support::mapped_file& file, const char* cause) {
    file.fail("it cannot be unpacked (", cause != nullptr ? cause : "it ends early",
              "); if it is truncated or damaged, copy or compress it again");
}

/// Reads one format of libarchive's.
class archive_reader {
public:
    archive_reader(const support::mapped_file& file, archive_feature format) : file_(&file) {
        for (const archive_feature filter : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                                             archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
            // One that is not built in warns, but stays enabled and would start a program. So each is tried apart.
            if (filter(new_archive().get()) == ARCHIVE_OK) filter(handle_.get());
        }
        format(handle_.get());
        check(archive_read_open_memory(handle_.get(), file.bytes().data(), file.bytes().size()));
    }

    /// The outermost.
    [[nodiscard]] int compression() const {
        return archive_filter_code(handle_.get(), std::max(archive_filter_count(handle_.get()) - 2, 0));
    }

    /// Moves to the next file, past folders and what macOS adds, and returns its name.
    std::optional<std::string> next() {
        archive_entry* entry = nullptr;
        while (true) {
            const int status = archive_read_next_header(handle_.get(), &entry);
            if (status == ARCHIVE_EOF) return std::nullopt;
            if (status != ARCHIVE_WARN) check(status); // it warns of a name that the locale cannot spell
            const char* const path = archive_entry_pathname(entry);
            std::string name = std::filesystem::path(path != nullptr ? path : "").filename();
            if (archive_entry_filetype(entry) == AE_IFREG && !name.starts_with("._") && name != ".DS_Store")
                return name;
        }
    }

    support::mapped_file contents(const std::string& inner_name, std::size_t packed_size) {
        const std::size_t by_ratio = std::max(swelling_floor, swelling_ratio * packed_size);
        const std::size_t limit = std::min(by_ratio, input_memory_limit());
        std::string name = inner_name;
        std::ranges::replace_if(name, [](char c) { return static_cast<unsigned char>(c) < ' '; }, '?');
        name = extension_of(name).empty() ? file_->name() : file_->name() + ":" + name;
        const auto inner = read_to_end(name, limit, [&](std::span<char> to) {
            const auto got = archive_read_data(handle_.get(), to.data(), to.size());
            if (got < 0) refuse_damaged(*file_, archive_error_string(handle_.get()));
            return static_cast<std::size_t>(got);
        });
        if (inner) return *inner;
        file_->fail("it unpacks to over ", limit / 1'000'000, " MB, ",
                    limit < by_ratio ? "half of the memory that this process may have" : "the limit for its size",
                    "; if you trust it, unpack it yourself, and name the result");
    }

private:
    void check(int status) const {
        if (status != ARCHIVE_OK) refuse_damaged(*file_, archive_error_string(handle_.get()));
    }

    const support::mapped_file* file_;
    archive_handle handle_ = new_archive();
};

/// libarchive skips gzip's checksums. A file of one member ends with that of all its `contents`; zlib checks any other.
bool has_right_checksums(std::string_view gzip, std::string_view contents) {
    const auto as_bytes = [](std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); };
    uLong stated = 0;
    for (std::size_t i = 0; i < 4; ++i) stated |= uLong{as_bytes(gzip)[gzip.size() - 8 + i]} << (8 * i);
    if (stated == crc32_z(0, as_bytes(contents), contents.size())) return true;

    z_stream stream{};
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
    std::vector<Bytef> discarded(65'536);
    int status = Z_OK;
    while (status == Z_OK) {
        stream.next_in = const_cast<Bytef*>(as_bytes(gzip));
        stream.avail_in = static_cast<uInt>(std::min<std::size_t>(gzip.size(), 1U << 30U));
        stream.next_out = discarded.data();
        stream.avail_out = static_cast<uInt>(discarded.size());
        status = inflate(&stream, Z_NO_FLUSH);
        gzip.remove_prefix(static_cast<std::size_t>(stream.next_in - as_bytes(gzip)));
        if (status == Z_STREAM_END && gzip.find_first_not_of('\0') != std::string_view::npos)
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

support::mapped_file decompressed(const support::mapped_file& file) {
    archive_reader reader(file, [](archive* a) {
        archive_read_support_format_empty(a);
        return archive_read_support_format_raw(a);
    });
    if (reader.compression() == ARCHIVE_FILTER_NONE) return file;
    file.require(reader.next().has_value(), "the file is empty when unpacked, or is truncated");
    constexpr std::array<std::string_view, 6> suffixes{".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd"};
    const bool suffixed = std::ranges::count(suffixes, extension_of(file.name())) > 0;
    auto inner = reader.contents(suffixed ? std::filesystem::path(file.name()).stem() : "", file.bytes().size());
    if (reader.compression() == ARCHIVE_FILTER_GZIP && !has_right_checksums(file.bytes(), inner.bytes()))
        refuse_damaged(file, "its checksum is wrong");
    return inner;
}

support::mapped_file only_member(const support::mapped_file& file, archive_feature format, std::size_t packed_size) {
    if (archive_reader listing(file, format); !listing.next() || listing.next()) return file;
    archive_reader reader(file, format);
    return reader.contents(reader.next().value_or(""), packed_size);
}

} // namespace

support::mapped_file unpacked(const support::mapped_file& file) {
    support::mapped_file plain = decompressed(file);
    // Unasked, libarchive would take a block of zeros for a tar archive, and look for a zip at the end of any file.
    const std::string_view bytes = plain.bytes();
    if (bytes.starts_with("PK\3\4"))
        return only_member(plain, archive_read_support_format_zip_seekable, file.bytes().size());
    if (bytes.size() > 512 && bytes.substr(257, 5) == "ustar" && bytes.substr(0, 257).find('\0') != std::string::npos)
        return only_member(plain, archive_read_support_format_tar, file.bytes().size());
    return plain;
}

} // namespace starling::cli
