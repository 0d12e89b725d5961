#pragma once

#include "formats/npy.hpp"
#include <starling/detail/mpi/collectives.hpp>
#include <starling/detail/mpi/communicator.hpp>
#include <starling/matrix.hpp>
#include <starling/support/mapped_file.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/output_file.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace starling::cli {

/// A .npy matrix or vector, of which a rank touches only its own rows.
class npy_share {
public:
    npy_share(const detail::mpi::communicator& ranks, const std::string& path) : ranks_(ranks), path_(path) {
        const support::mapped_file file(path);
        array_ = read_npy(file);
        file.require(array_.shape.size() == 1 || array_.shape.size() == 2, "it has ", array_.shape.size(),
                     " axes; give a matrix with a point in each row");
        array_.shape.resize(2, 1);
        array_.steps.resize(2, 0);
        const auto start_of = [&](int rank) {
            return array_.shape[0] * static_cast<std::size_t>(rank) / static_cast<std::size_t>(ranks.size());
        };
        first_ = start_of(ranks.rank());
        rows_ = start_of(ranks.rank() + 1) - first_;
    }

    [[nodiscard]] const element_type& format() const { return array_.format; }

    [[nodiscard]] std::size_t all_rows() const { return array_.shape[0]; }

    /// Collective.
    template <class T>
    [[nodiscard]] row_matrix<T> read() const {
        row_matrix<T> own;
        ranks_.together([&] {
            support::require_memory(static_cast<double>(rows_ * array_.shape[1] * sizeof(T)), path_);
            own = converted<T>();
            for (Eigen::Index row = 0; row < own.rows(); ++row) {
                if (!own.row(row).allFinite())
                    throw file_error(support::concat(path_, ": row ", first_ + static_cast<std::size_t>(row),
                                                     " is not finite; drop or fill it"));
            }
        });
        return own;
    }

private:
    template <class T>
    [[nodiscard]] row_matrix<T> converted() const {
        row_matrix<T> own(rows_, array_.shape[1]);
        with_reader(array_.format, [&](auto number_at) {
            T* to = own.data();
            for (std::size_t row = first_; row < first_ + rows_; ++row) {
                for (std::size_t column = 0; column < array_.shape[1]; ++column) {
                    // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
                    *to++ = static_cast<T>(number_at(array_.data + row * array_.steps[0] + column * array_.steps[1]));
                }
            }
        });
        return own;
    }

    detail::mpi::communicator ranks_;
    std::string path_;
    stored_array array_;
    std::size_t first_ = 0;
    std::size_t rows_ = 0;
};

/// A .npy file that all ranks write their rows into. It takes its name only at `commit`. Its calls are collective.
class shared_npy {
public:
    shared_npy(const detail::mpi::communicator& ranks, const std::string& path) : ranks_(ranks) {
        ranks.together([&] {
            if (ranks.rank() != 0) return;
            draft_ = file_.emplace(path).draft().string();
            support::require(!draft_.empty(), path, ": this is not a regular file");
        });
        ranks.broadcast(draft_, 0);
    }

    /// `columns` is empty for a vector.
    template <support::number T>
    void write(std::span<const T> own, Eigen::Index rows, std::optional<std::size_t> columns) {
        namespace mpi = detail::mpi;
        std::vector<std::size_t> shape{static_cast<std::size_t>(mpi::reduced<std::int64_t>(ranks_, rows, MPI_SUM))};
        if (columns) shape.push_back(*columns);
        const std::string header = npy_header<T>(shape);
        const std::int64_t before = mpi::sums_below(ranks_, {static_cast<std::int64_t>(own.size_bytes())}).front();
        MPI_File handle = MPI_FILE_NULL;
        ranks_.together(
            [&] { mpi::check(MPI_File_open(ranks_.get(), draft_.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &handle)); });
        ranks_.together([&] {
            const auto put = [&](std::span<const std::byte> bytes, MPI_Offset offset) {
                mpi::for_each_part(bytes.size(), [&](std::size_t at, int count) {
                    MPI_Status status;
                    int written = 0;
                    mpi::check(MPI_File_write_at(handle, offset + static_cast<MPI_Offset>(at), &bytes[at], count,
                                                 MPI_BYTE, &status));
                    MPI_Get_count(&status, MPI_BYTE, &written);
                    if (written != count) throw file_error("an output cannot be written; the disk may be full");
                });
            };
            if (ranks_.rank() == 0) put(std::as_bytes(std::span(header)), 0);
            put(std::as_bytes(own), std::ssize(header) + before);
        });
        ranks_.together([&] { mpi::check(MPI_File_close(&handle)); });
    }

    void commit() {
        ranks_.together([&] {
            if (file_) file_->commit();
        });
    }

private:
    detail::mpi::communicator ranks_;
    std::optional<support::output_file> file_; ///< on rank 0
    std::string draft_;
};

} // namespace starling::cli
