#pragma once

#include <knn/detail/distributed/global_neighbor.hpp>
#include <knn/detail/distributed/query_schedule.hpp>
#include <knn/detail/distributed/rank_state.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/neighbors.hpp>
#include <starling/detail/mpi/collectives.hpp>
#include <starling/detail/mpi/exchange.hpp>
#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

namespace starling::knn::detail {

/// What one rank has sent for a search.
struct traffic {
    std::size_t bytes = 0;
    std::size_t forwards = 0; ///< of queries to ranks other than their owner
};

/// Answers the queries of all ranks, batch by batch.
///
/// A query goes from its *source* rank to the *owner* of its domain, which finds k neighbours there. The owner forwards
/// it to the ranks whose boxes lie within the k-th distance, with that as its radius. All answers go straight to the
/// source. Four batches are under way at once, one at each stage, so that each is sent while another is searched.
template <real Scalar, int Dim, metric Metric>
class query_pipeline {
public:
    query_pipeline(const rank_state<Scalar, Dim, Metric>& state, const point_view<Scalar>& queries,
                   neighbors<Scalar>& found, const call_context& context)
        : state_(&state), queries_(queries), found_(&found), k_(static_cast<std::size_t>(found.indices.cols())),
          context_(&context) {
        // Where k is above a rank's share, a query is forwarded to many ranks.
        const auto share = static_cast<std::size_t>(state.firsts.back()) / state.size() + 1;
        const std::size_t bytes_each =
            (k_ * sizeof(global_neighbor) + state.dimension * sizeof(Scalar)) * (k_ >= share ? state.size() : 1);
        batch_size_ = std::clamp<std::size_t>(batch_bytes / bytes_each, 1, std::size_t{1} << 18U);
    }

    /// Collective.
    traffic run(bool shows_progress) {
        const auto count = static_cast<std::size_t>(
            mpi::reduced(state_->ranks, static_cast<std::int64_t>(pieces_in(queries_.size, batch_size_)), MPI_MAX));
        state_->ranks.together([&] { schedule_ = {queries_, state_->domains, state_->rank_boxes, count, *context_}; });
        while (batches_.size() < std::min<std::size_t>(4, count))
            batches_.emplace_back(state_->ranks, 8 * static_cast<int>(batches_.size()));
        progress_count progress(shows_progress, "knn::nearest", queries_.size);
        const auto at = [&](std::size_t step, std::size_t lag) {
            return step >= lag && step - lag < count ? &batches_[(step - lag) % 4] : nullptr;
        };
        for (std::size_t step = 0; step < count + 3; ++step) {
            if (batch* const b = at(step, 0)) send_to_owners(*b, step);
            if (batch* const b = at(step, 1)) search_at_owner(*b);
            if (batch* const b = at(step, 2)) search_forwarded(*b);
            if (batch* const b = at(step, 3)) progress.add(merge_answers(*b));
        }
        for (const batch& b : batches_)
            sent_.bytes += b.queries.bytes_sent() + b.answers.bytes_sent() + b.forwarded.bytes_sent() +
                           b.forwarded_tags.bytes_sent() + b.remote.bytes_sent();
        return sent_;
    }

private:
    using kernel_type = distance_kernel<Scalar, Dim, Metric>;
#ifdef STARLING_MPI_PIECE
    static constexpr std::size_t batch_bytes = std::size_t{4} * STARLING_MPI_PIECE;
#else
    static constexpr std::size_t batch_bytes = std::size_t{16} << 20U;
#endif

    /// A query is identified by its source, its owner, and its place in the list from the one to the other.
    struct forward_tag {
        double radius;
        std::uint32_t source;
        std::uint32_t place;
    };

    struct remote_neighbor {
        global_neighbor found;
        std::uint32_t owner;
        std::uint32_t place;
    };

    struct batch {
        batch(const mpi::communicator& ranks, int tag)
            : queries(ranks, tag), answers(ranks, tag + 1), forwarded(ranks, tag + 2), forwarded_tags(ranks, tag + 3),
              remote(ranks, tag + 4) {}

        mpi::exchange<Scalar> queries;
        mpi::exchange<global_neighbor> answers;
        mpi::exchange<Scalar> forwarded;
        mpi::exchange<forward_tag> forwarded_tags;
        mpi::exchange<remote_neighbor> remote;
        std::size_t number = 0; ///< in the schedule
    };

    [[nodiscard]] std::size_t dimension() const { return Dim == Eigen::Dynamic ? state_->dimension : std::size_t(Dim); }

    void send_to_owners(batch& b, std::size_t number) {
        b.number = number;
        for (std::size_t owner = 0; owner < state_->size(); ++owner) {
            const std::span<const std::size_t> rows = schedule_.rows(number, owner);
            b.queries.to(owner).resize(rows.size() * dimension());
            for (Scalar* to = b.queries.to(owner).data(); const std::size_t row : rows) {
                for (std::size_t axis = 0; axis < dimension(); ++axis) *to++ = queries_(row, axis);
            }
        }
        b.queries.start();
    }

    /// Searches all that has arrived as one batch, into `nearest_`.
    void search(const mpi::exchange<Scalar>& arrived, const double* radii) {
        joined_.clear();
        for (std::size_t rank = 0; rank < state_->size(); ++rank)
            joined_.insert(joined_.end(), arrived.from(rank).begin(), arrived.from(rank).end());
        const point_view<Scalar> view{joined_.data(), joined_.size() / dimension(), dimension(),
                                      static_cast<std::ptrdiff_t>(dimension()), 1};
        if (nearest_.size() < view.size * k_)
            nearest_ = shared_array<global_neighbor>(view.size * k_ + view.size * k_ / 8);
        const std::size_t available = state_->searcher().store().size;
        if (available == 0) std::fill_n(nearest_.data(), view.size * k_, no_global_neighbor);
        const global_neighbor_writer<Scalar> writer{nearest_.data(), k_, available, state_->index_of_slot.data(),
                                                    radii};
        search_batch(state_->searcher(), {view}, writer, *context_, /*shows_progress=*/false);
    }

    void search_at_owner(batch& b) {
        b.queries.finish();
        state_->ranks.together([&] {
            context_->throw_if_stopped();
            search(b.queries, nullptr);
            const global_neighbor* nearest = nearest_.data();
            for (std::size_t source = 0; source < state_->size(); ++source) {
                const std::size_t count = b.queries.from(source).size() / dimension();
                forward_queries(b, source, nearest, count);
                b.answers.to(source).assign(nearest, nearest + count * k_);
                nearest += count * k_;
            }
        });
        b.answers.start();
        b.forwarded.start();
        b.forwarded_tags.start();
    }

    void forward_queries(batch& b, std::size_t source, const global_neighbor* nearest, std::size_t count) {
        kernel_type kernel(state_->searcher().store(), state_->searcher().metric());
        const auto self = static_cast<std::size_t>(state_->ranks.rank());
        for (std::size_t place = 0; place < count && state_->size() > 1; ++place) {
            const double radius = nearest[(place + 1) * k_ - 1].distance;
            kernel.set_query(&b.queries.from(source)[place * dimension()]);
            state_->rank_bounds.within(kernel, radius, [&](std::size_t rank) {
                if (rank == self) return;
                b.forwarded.to(rank).insert(b.forwarded.to(rank).end(), kernel.query(), kernel.query() + dimension());
                b.forwarded_tags.to(rank).push_back(
                    {radius, static_cast<std::uint32_t>(source), static_cast<std::uint32_t>(place)});
                ++sent_.forwards;
            });
        }
    }

    void search_forwarded(batch& b) {
        b.forwarded.finish();
        b.forwarded_tags.finish();
        state_->ranks.together([&] {
            context_->throw_if_stopped();
            std::vector<double> radii;
            for (std::size_t owner = 0; owner < state_->size(); ++owner) {
                for (const forward_tag& one : b.forwarded_tags.from(owner)) radii.push_back(one.radius);
            }
            search(b.forwarded, radii.data());
            const global_neighbor* nearest = nearest_.data();
            for (std::size_t owner = 0; owner < state_->size(); ++owner) {
                for (const forward_tag& one : b.forwarded_tags.from(owner)) {
                    for (std::size_t j = 0; j < k_ && nearest[j].index >= 0 && nearest[j].distance <= one.radius; ++j)
                        b.remote.to(one.source).push_back({nearest[j], static_cast<std::uint32_t>(owner), one.place});
                    nearest += k_;
                }
            }
        });
        b.remote.start();
    }

    /// Merges the remote neighbours into the owners' answers, and gives the number of queries that are now done.
    std::size_t merge_answers(batch& b) {
        b.answers.finish();
        b.remote.finish();
        std::vector<global_neighbor> both;
        for (std::size_t rank = 0; rank < state_->size(); ++rank) {
            const std::vector<remote_neighbor>& remote = b.remote.from(rank);
            for (auto next = remote.begin(); next != remote.end();) {
                const remote_neighbor first = *next;
                const std::span<global_neighbor> known(&b.answers.from(first.owner)[first.place * k_], k_);
                both.clear();
                for (auto old = known.begin(); both.size() < k_;) {
                    const bool more = next != remote.end() && next->owner == first.owner && next->place == first.place;
                    both.push_back(more && next->found < *old ? (next++)->found : *old++);
                }
                while (next != remote.end() && next->owner == first.owner && next->place == first.place) ++next;
                std::ranges::copy(both, known.begin());
            }
        }
        return write(b);
    }

    std::size_t write(batch& b) {
        std::size_t done = 0;
        for (std::size_t owner = 0; owner < state_->size(); ++owner) {
            const std::span<const std::size_t> rows = schedule_.rows(b.number, owner);
            const global_neighbor* nearest = b.answers.from(owner).data();
            for (std::size_t i = 0; i < rows.size(); ++i) {
                const std::size_t ahead = rows[std::min(i + 8, rows.size() - 1)] * k_;
                support::prefetch<true>(found_->indices.data() + ahead, std::min<std::size_t>(k_, 32));
                support::prefetch<true>(found_->distances.data() + ahead, std::min<std::size_t>(k_, 32));
                for (std::size_t j = rows[i] * k_; j < (rows[i] + 1) * k_; ++j, ++nearest) {
                    found_->indices.data()[j] = nearest->index;
                    found_->distances.data()[j] = rounded<Scalar>(nearest->distance);
                }
            }
            done += rows.size();
        }
        return done;
    }

    const rank_state<Scalar, Dim, Metric>* state_;
    point_view<Scalar> queries_;
    neighbors<Scalar>* found_;
    std::size_t k_;
    const call_context* context_;
    std::size_t batch_size_ = 0;
    query_schedule schedule_;
    std::deque<batch> batches_;
    std::vector<Scalar> joined_;
    shared_array<global_neighbor> nearest_;
    traffic sent_;
};

} // namespace starling::knn::detail
