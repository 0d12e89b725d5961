#pragma once

#include <knn/detail/distributed/hit_job.hpp>
#include <knn/detail/distributed/shard.hpp>
#include <knn/detail/points.hpp>
#include <knn/detail/request.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <starling/detail/mpi/collectives.hpp>
#include <starling/detail/mpi/exchange.hpp>
#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace starling::knn::detail {

/// What one rank has sent for a search.
struct traffic {
    std::size_t bytes = 0;
    std::size_t visits = 0; ///< of queries to ranks other than their owner
};

/// Answers the queries of all ranks, batch by batch.
///
/// A query goes to the rank that owns its place, which finds k neighbours there. It then visits the ranks that the k-th
/// distance reaches, with that as its bound. All answers go straight to the rank that asked. Four batches are under way
/// at once, one at each of these steps, so that each travels while another is searched.
template <real Scalar, int Dim, metric Metric>
class relay {
public:
    relay(const shard<Scalar, Dim, Metric>& home, const point_view<Scalar>& queries, neighbors<Scalar>& found,
          int threads)
        : home_(&home), queries_(queries), found_(&found), k_(static_cast<std::size_t>(found.indices.cols())),
          threads_(threads) {
        // Where k is above a rank's share, a query visits many ranks.
        const auto share = static_cast<std::size_t>(home.firsts.back()) / home.size() + 1;
        const std::size_t bytes_each =
            (k_ * sizeof(hit) + home.dimension * sizeof(Scalar)) * (k_ >= share ? home.size() : 1);
        batch_size_ = std::clamp<std::size_t>(batch_bytes / bytes_each, 1, std::size_t{1} << 18U);
    }

    /// Collective.
    traffic run(bool shown) {
        const auto count = static_cast<std::size_t>(
            mpi::reduced(home_->ranks, static_cast<std::int64_t>(pieces_in(queries_.size, batch_size_)), MPI_MAX));
        while (batches_.size() < std::min<std::size_t>(4, count))
            batches_.emplace_back(home_->ranks, 8 * static_cast<int>(batches_.size()));
        progress_count progress(shown, "knn::nearest", queries_.size);
        const auto at = [&](std::size_t step, std::size_t lag) {
            return step >= lag && step - lag < count ? &batches_[(step - lag) % 4] : nullptr;
        };
        for (std::size_t step = 0; step < count + 3; ++step) {
            if (batch* const b = at(step, 0)) ask(*b, step * batch_size_);
            if (batch* const b = at(step, 1)) search_at_owner(*b);
            if (batch* const b = at(step, 2)) receive_visits(*b);
            if (batch* const b = at(step, 3)) progress.add(collect(*b));
        }
        for (const batch& b : batches_)
            sent_.bytes += b.asked.bytes_sent() + b.answers.bytes_sent() + b.visitors.bytes_sent() +
                           b.passes.bytes_sent() + b.finds.bytes_sent();
        return sent_;
    }

private:
    using gauge_type = gauge<Scalar, Dim, Metric>;
#ifdef STARLING_MPI_PIECE
    static constexpr std::size_t batch_bytes = std::size_t{4} * STARLING_MPI_PIECE;
#else
    static constexpr std::size_t batch_bytes = std::size_t{16} << 20U;
#endif

    /// A query goes by the rank that asked it, its owner, and its place in the list from the one to the other.
    struct pass {
        double bound;
        std::uint32_t asker;
        std::uint32_t place;
    };

    struct find {
        hit found;
        std::uint32_t owner;
        std::uint32_t place;
    };

    struct batch {
        batch(const mpi::communicator& ranks, int tag)
            : asked(ranks, tag), answers(ranks, tag + 1), visitors(ranks, tag + 2), passes(ranks, tag + 3),
              finds(ranks, tag + 4), rows(static_cast<std::size_t>(ranks.size())) {}

        mpi::exchange<Scalar> asked;
        mpi::exchange<hit> answers;
        mpi::exchange<Scalar> visitors;
        mpi::exchange<pass> passes;
        mpi::exchange<find> finds;
        std::vector<std::vector<std::size_t>> rows; ///< of this rank's queries, by owner
    };

    [[nodiscard]] std::size_t dimension() const { return Dim == Eigen::Dynamic ? home_->dimension : std::size_t(Dim); }

    void ask(batch& b, std::size_t first) {
        for (auto& list : b.rows) list.clear();
        for (std::size_t row = first; row < std::min(queries_.size, first + batch_size_); ++row)
            b.rows[home_->regions.owner(queries_, row)].push_back(row);
        for (std::size_t owner = 0; owner < home_->size(); ++owner) {
            b.asked.to(owner).resize(b.rows[owner].size() * dimension());
            for (Scalar* to = b.asked.to(owner).data(); const std::size_t row : b.rows[owner]) {
                for (std::size_t axis = 0; axis < dimension(); ++axis) *to++ = queries_(row, axis);
            }
        }
        b.asked.start();
    }

    /// Searches all that has arrived as one batch, into `hits_`.
    void search(const mpi::exchange<Scalar>& arrived, const double* bounds) {
        joined_.clear();
        for (std::size_t rank = 0; rank < home_->size(); ++rank)
            joined_.insert(joined_.end(), arrived.from(rank).begin(), arrived.from(rank).end());
        const point_view<Scalar> view{joined_.data(), joined_.size() / dimension(), dimension(),
                                      static_cast<std::ptrdiff_t>(dimension()), 1};
        if (hits_.size() < view.size * k_) hits_ = shared_array<hit>(view.size * k_ + view.size * k_ / 8);
        progress_count unseen(false, "", view.size);
        home_->engine().search(
            view,
            hit_job<gauge_type>{hits_.data(), k_, home_->engine().store().size, home_->index_of_slot.data(), bounds},
            threads_, unseen);
    }

    void search_at_owner(batch& b) {
        b.asked.finish();
        home_->ranks.together([&] {
            search(b.asked, nullptr);
            const hit* hits = hits_.data();
            for (std::size_t asker = 0; asker < home_->size(); ++asker) {
                const std::size_t count = b.asked.from(asker).size() / dimension();
                send_visitors(b, asker, hits, count);
                b.answers.to(asker).assign(hits, hits + count * k_);
                hits += count * k_;
            }
        });
        b.answers.start();
        b.visitors.start();
        b.passes.start();
    }

    void send_visitors(batch& b, std::size_t asker, const hit* hits, std::size_t count) {
        gauge_type g(home_->engine().store(), home_->engine().metric());
        const auto self = static_cast<std::size_t>(home_->ranks.rank());
        for (std::size_t place = 0; place < count && home_->size() > 1; ++place) {
            const double bound = hits[(place + 1) * k_ - 1].distance;
            g.aim(&b.asked.from(asker)[place * dimension()]);
            home_->reach.within(g, bound, [&](std::size_t rank) {
                if (rank == self) return;
                b.visitors.to(rank).insert(b.visitors.to(rank).end(), g.query(), g.query() + dimension());
                b.passes.to(rank).push_back(
                    {bound, static_cast<std::uint32_t>(asker), static_cast<std::uint32_t>(place)});
                ++sent_.visits;
            });
        }
    }

    void receive_visits(batch& b) {
        b.visitors.finish();
        b.passes.finish();
        home_->ranks.together([&] {
            std::vector<double> bounds;
            for (std::size_t owner = 0; owner < home_->size(); ++owner) {
                for (const pass& one : b.passes.from(owner)) bounds.push_back(one.bound);
            }
            search(b.visitors, bounds.data());
            const hit* hits = hits_.data();
            for (std::size_t owner = 0; owner < home_->size(); ++owner) {
                for (const pass& one : b.passes.from(owner)) {
                    for (std::size_t j = 0; j < k_ && hits[j].index >= 0 && hits[j].distance <= one.bound; ++j)
                        b.finds.to(one.asker).push_back({hits[j], static_cast<std::uint32_t>(owner), one.place});
                    hits += k_;
                }
            }
        });
        b.finds.start();
    }

    /// Merges the visits' finds into the owners' answers, and gives the number of queries that are now done.
    std::size_t collect(batch& b) {
        b.answers.finish();
        b.finds.finish();
        std::vector<hit> both;
        for (std::size_t rank = 0; rank < home_->size(); ++rank) {
            const std::vector<find>& finds = b.finds.from(rank);
            for (auto next = finds.begin(); next != finds.end();) {
                const find first = *next;
                const std::span<hit> known(&b.answers.from(first.owner)[first.place * k_], k_);
                both.clear();
                for (auto old = known.begin(); both.size() < k_;) {
                    const bool more = next != finds.end() && next->owner == first.owner && next->place == first.place;
                    both.push_back(more && next->found < *old ? (next++)->found : *old++);
                }
                while (next != finds.end() && next->owner == first.owner && next->place == first.place) ++next;
                std::ranges::copy(both, known.begin());
            }
        }
        return write(b);
    }

    std::size_t write(batch& b) {
        std::size_t done = 0;
        for (std::size_t owner = 0; owner < home_->size(); ++owner) {
            for (const hit* hits = b.answers.from(owner).data(); const std::size_t row : b.rows[owner]) {
                for (std::size_t j = row * k_; j < (row + 1) * k_; ++j, ++hits) {
                    found_->indices.data()[j] = hits->index;
                    found_->distances.data()[j] = rounded<Scalar>(hits->distance);
                }
            }
            done += b.rows[owner].size();
        }
        return done;
    }

    const shard<Scalar, Dim, Metric>* home_;
    point_view<Scalar> queries_;
    neighbors<Scalar>* found_;
    std::size_t k_;
    int threads_;
    std::size_t batch_size_ = 0;
    std::deque<batch> batches_;
    std::vector<Scalar> joined_;
    shared_array<hit> hits_;
    traffic sent_;
};

/// Collective. Checks the queries of all ranks, and answers them.
template <real Scalar, int Dim, metric Metric, class Derived>
traffic search_ranks(const shard<Scalar, Dim, Metric>& home, const Eigen::DenseBase<Derived>& queries, Eigen::Index k,
                     const query_options& options, neighbors<Scalar>& found) {
    constexpr origin from = rank_origin("knn::nearest", "queries");
    const auto largest_k = mpi::reduced<std::int64_t>(home.ranks, k, MPI_MAX);
    std::optional<input<Scalar>> checked;
    int threads = 1;
    home.ranks.together([&] {
        require_no_skipping(from.call, options.skip_missing);
        require_k(from.call, k, home.firsts.back());
        support::require_setting(k == largest_k, from.call, "k", k, ", but another rank has ", largest_k,
                                 "; give all the same");
        if (queries.rows() > 0) require_columns(from.call, queries.cols(), static_cast<Eigen::Index>(home.dimension));
        threads = rank_threads(from.call, options.threads);
        require_valid(from, checked.emplace(from, queries, &home.box).view(), home.engine().metric(), threads);
        allocate(from.call, found, queries.rows(), k, home.firsts.back());
    });
    if (k == 0) return {};
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    return relay(home, checked->view(), found, threads).run(options.progress && home.ranks.rank() == 0);
}

} // namespace starling::knn::detail
