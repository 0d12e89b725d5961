#pragma once

#include "formats/npy.hpp"
#include <starling/support/output_file.hpp>
#include <starling/support/progress_count.hpp>
#include <starling/support/text.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <functional>
#include <list>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace starling::cli {

/// Refuses, before any long work, outputs that cannot be written or would replace an input or each other. Empty paths
/// are passed over.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

/// Whether a path asks for .npy rather than CSV. Throws if it asks for something else.
bool wants_npy(const std::string& path);

/// An empty path is standard output.
bool prints_to_terminal(const std::string& path);

/// Refuses output of at least so many bytes, if the disk has less room. `what` names it.
void require_disk_space(const std::string& path, double bytes, std::string_view what);

/// Text or bytes for a file or, if that is null, for standard output.
class output_buffer {
public:
    explicit output_buffer(support::output_file* file) : file_(file) {}

    /// What is appended to this is written by `flush`, or by a later call of this.
    std::string& text() {
        if (text_.size() > 65'536) flush();
        return text_;
    }

    void flush();

private:
    support::output_file* file_;
    std::string text_;
};

/// An array that is written number by number, row by row, as .npy or as a CSV without a header.
template <support::number T>
class array_stream {
public:
    array_stream(support::output_file& file, bool is_npy, const std::vector<std::size_t>& lengths)
        : out_(&file), is_npy_(is_npy), width_(lengths.size() > 1 ? lengths.back() : 1) {
        if (is_npy) out_.text() = npy_header<T>(lengths);
    }

    void add(T value) {
        if (is_npy_) {
            out_.text().append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
        } else {
            out_.text().append(support::to_text(value)).push_back(++added_ % width_ == 0 ? '\n' : ',');
        }
    }

    void flush() { out_.flush(); }

private:
    output_buffer out_;
    bool is_npy_;
    std::size_t width_;
    std::size_t added_ = 0;
};

/// The files of one command. None replaces an older one until all have been written.
class outputs {
public:
    explicit outputs(bool progress) : progress_(progress) {}

    support::output_file& open(const std::string& path) { return files_.emplace_back(path); }

    /// An empty path is standard output.
    output_buffer buffer(const std::string& path) { return output_buffer(path.empty() ? nullptr : &open(path)); }

    /// None for an empty path.
    template <support::number T>
    std::optional<array_stream<T>> stream(const std::string& path, const std::vector<std::size_t>& lengths) {
        if (path.empty()) return {};
        return array_stream<T>(open(path), wants_npy(path), lengths);
    }

    /// A file that would outlast those which it describes. It goes at `commit`.
    void remove(const std::string& path) { outdated_.push_back(path); }

    /// Writes `heading`, and what `append(i, text)` adds for each i below `count`. An empty path is standard output.
    void text(const std::string& path, std::string_view heading, std::size_t count,
              const std::function<void(std::size_t, std::string&)>& append);

    /// Writes an array, row by row, as .npy or as a CSV without a header.
    template <support::number T>
    void array(const std::string& path, std::span<const T> values, const std::vector<std::size_t>& lengths) {
        if (wants_npy(path)) return write_npy(open(path), values, lengths);
        array<T>(path, lengths, [&](std::size_t i) { return values[i]; });
    }

    /// The same for numbers that `value(i)` gives.
    template <support::number T, std::invocable<std::size_t> Value>
    void array(const std::string& path, const std::vector<std::size_t>& lengths, const Value& value) {
        const std::size_t size = std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies{});
        if (wants_npy(path)) {
            array_stream<T> numbers(open(path), true, lengths);
            for (std::size_t i = 0; i < size; ++i) numbers.add(value(i));
            return numbers.flush();
        }
        const std::size_t width = lengths.size() > 1 ? lengths.back() : 1;
        text(path, "", size, [&](std::size_t i, std::string& to) {
            to.append(support::to_text(value(i))).push_back((i + 1) % width == 0 ? '\n' : ',');
        });
    }

    void commit();

private:
    bool progress_;
    std::list<support::output_file> files_;
    std::vector<std::string> outdated_;
};

} // namespace starling::cli
