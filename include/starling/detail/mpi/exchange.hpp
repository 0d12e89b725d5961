#pragma once

#include <starling/detail/mpi/communicator.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace starling::detail::mpi {

/// Every rank sends each rank a list, while it goes on with other work. Its lists keep their memory between rounds.
template <class T>
    requires std::is_trivially_copyable_v<T>
class exchange {
public:
    /// Exchanges that are under way at once need different tags.
    exchange(const communicator& ranks, int tag)
        : ranks_(ranks), tag_(tag), out_(static_cast<std::size_t>(ranks.size())), in_(out_.size()) {}

    exchange(const exchange&) = delete;
    exchange(exchange&&) = delete;
    exchange& operator=(const exchange&) = delete;
    exchange& operator=(exchange&&) = delete;
    ~exchange() { MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE); }

    /// To be filled before `start`, and left alone until `finish`, which empties it.
    std::vector<T>& to(std::size_t rank) { return out_[rank]; }

    /// Valid from `finish` to the next `start`.
    [[nodiscard]] const std::vector<T>& from(std::size_t rank) const { return in_[rank]; }

    std::vector<T>& from(std::size_t rank) { return in_[rank]; }

    /// Collective.
    void start() {
        const auto self = static_cast<std::size_t>(ranks_.rank());
        std::vector<std::uint64_t> sizes;
        sizes.reserve(out_.size());
        for (const std::vector<T>& list : out_) sizes.push_back(list.size());
        check(MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, ranks_.get()));
        in_[self].swap(out_[self]);
        ranks_.together([&] {
            for (std::size_t rank = 0; rank < in_.size(); ++rank) in_[rank].resize(sizes[rank]);
        });
        for (std::size_t rank = 0; rank < in_.size(); ++rank) {
            if (rank == self) continue;
            post(MPI_Irecv, in_[rank], rank);
            post(MPI_Isend, out_[rank], rank);
            sent_ += out_[rank].size() * sizeof(T);
        }
    }

    void finish() {
        check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE));
        requests_.clear();
        for (std::vector<T>& list : out_) list.clear();
    }

    void run() {
        start();
        finish();
    }

    /// To other ranks, in all rounds.
    [[nodiscard]] std::size_t bytes_sent() const { return sent_; }

private:
    template <class Call>
    void post(Call call, std::vector<T>& list, std::size_t rank) {
        for_each_piece(list.size() * sizeof(T), [&](std::size_t at, int count) {
            check(call(reinterpret_cast<char*>(list.data()) + at, count, MPI_BYTE, static_cast<int>(rank), tag_,
                       ranks_.get(), &requests_.emplace_back(MPI_REQUEST_NULL)));
        });
    }

    communicator ranks_;
    int tag_;
    std::vector<std::vector<T>> out_;
    std::vector<std::vector<T>> in_;
    std::vector<MPI_Request> requests_;
    std::size_t sent_ = 0;
};

} // namespace starling::detail::mpi
