#pragma once

#include "formats/npy.hpp"
#include <starling/support/output_file.hpp>
#include <starling/support/progress_count.hpp>
#include <starling/support/text.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <list>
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

/// The files of one command. None replaces an older one until all have been written.
class outputs {
public:
    explicit outputs(bool progress) : progress_(progress) {}

    support::output_file& open(const std::string& path) { return files_.emplace_back(path); }

    /// A file that would outlast those which it describes. It goes at `commit`.
    void remove(const std::string& path) { outdated_.push_back(path); }

    /// Writes `heading`, and what `append(i, text)` adds for each i below `count`. An empty path is standard output.
    void text(const std::string& path, std::string_view heading, std::size_t count,
              const std::function<void(std::size_t, std::string&)>& append);

    /// Writes an array, row by row, as .npy or as a CSV without a header.
    template <support::number T>
    void array(const std::string& path, std::span<const T> values, const std::vector<std::size_t>& lengths) {
        if (wants_npy(path)) return write_npy(open(path), values, lengths);
        const std::size_t width = lengths.size() > 1 ? lengths.back() : 1;
        text(path, "", values.size(), [&](std::size_t i, std::string& to) {
            to.append(support::to_text(values[i])).push_back((i + 1) % width == 0 ? '\n' : ',');
        });
    }

    void commit();

private:
    bool progress_;
    std::list<support::output_file> files_;
    std::vector<std::string> outdated_;
};

} // namespace starling::cli
