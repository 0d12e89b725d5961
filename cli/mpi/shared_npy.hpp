#pragma once

#include "formats/npy.hpp"
#include "mpi/world.hpp"

#include <starling/matrix.hpp>
#include <starling/support/mapped_file.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/output_file.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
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
    explicit npy_share(const std::string& path) : path_(path) {
        const support::mapped_file file(path);
        array_ = read_npy(file);
        file.require(array_.shape.size() == 1 || array_.shape.size() == 2, "it has ", array_.shape.size(),
                     " axes; give a matrix with a point in each row");
        array_.shape.resize(2, 1);
        array_.steps.resize(2, 0);
        const auto start_of = [&](int rank) {
            return array_.shape[0] * static_cast<std::size_t>(rank) / static_cast<std::size_t>(world::size());
        };
        first_ = start_of(world::rank());
        rows_ = start_of(world::rank() + 1) - first_;
    }

    [[nodiscard]] const element_type& format() const { return array_.format; }

    [[nodiscard]] std::size_t all_rows() const { return array_.shape[0]; }

    /// Collective.
    template <class T>
    [[nodiscard]] row_matrix<T> read() const {
        row_matrix<T> own;
        world::run_on_all([&] {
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

    std::string path_;
    stored_array array_;
    std::size_t first_ = 0;
    std::size_t rows_ = 0;
};

/// A .npy file that all ranks write their rows into. It takes its name only at `commit`. Its calls are collective.
class shared_npy {
public:
    explicit shared_npy(const std::string& path) : path_(path) {
        world::run_on_all([&] {
            if (world::rank() != 0) return;
            draft_ = file_.emplace(path).draft().string();
            support::require(!draft_.empty(), path, ": this is not a regular file");
        });
        world::broadcast(draft_, 0);
    }

    /// `columns` is empty for a vector.
    template <support::number T>
    void write(std::span<const T> own, Eigen::Index rows, std::optional<std::size_t> columns) {
        std::int64_t all_rows = rows;
        MPI_Allreduce(MPI_IN_PLACE, &all_rows, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
        std::vector<std::size_t> shape{static_cast<std::size_t>(all_rows)};
        if (columns) shape.push_back(*columns);
        const std::string header = npy_header<T>(shape);
        const auto bytes = static_cast<std::int64_t>(own.size_bytes());
        std::int64_t end = 0;
        MPI_Scan(&bytes, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
        MPI_File handle = MPI_FILE_NULL;
        world::run_on_all(
            [&] { check(MPI_File_open(MPI_COMM_WORLD, draft_.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &handle)); });
        world::run_on_all([&] {
            if (world::rank() == 0) write_at(handle, 0, std::as_bytes(std::span(header)));
            write_at(handle, std::ssize(header) + end - bytes, std::as_bytes(own));
        });
        world::run_on_all([&] { check(MPI_File_close(&handle)); });
    }

    void commit() {
        world::run_on_all([&] {
            if (file_) file_->commit();
        });
    }

private:
    /// Unlike other calls of MPI, those on files return their errors.
    void check(int code) const {
        if (code == MPI_SUCCESS) return;
        std::array<char, MPI_MAX_ERROR_STRING> text{};
        int length = 0;
        MPI_Error_string(code, text.data(), &length);
        throw file_error(support::concat(path_, ": cannot be written: ", text.data()));
    }

    /// MPI counts are `int`, so the bytes go in pieces.
    void write_at(MPI_File handle, MPI_Offset offset, std::span<const std::byte> bytes) const {
        while (!bytes.empty()) {
            const std::size_t size = std::min(bytes.size(), std::size_t{1} << 30U);
            MPI_Status status;
            int written = 0;
            check(MPI_File_write_at(handle, offset, bytes.data(), static_cast<int>(size), MPI_BYTE, &status));
            MPI_Get_count(&status, MPI_BYTE, &written);
            if (written != static_cast<int>(size))
                throw file_error(support::concat(path_, ": cannot be written; the disk may be full"));
            offset += written;
            bytes = bytes.subspan(size);
        }
    }

    std::string path_;
    std::optional<support::output_file> file_; ///< on rank 0
    std::string draft_;
};

} // namespace starling::cli
