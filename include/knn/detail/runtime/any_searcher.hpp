#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/count_pairs.hpp>
#include <knn/detail/query/count_within.hpp>
#include <knn/detail/query/friends_of_friends.hpp>
#include <knn/detail/query/nearest_to.hpp>
#include <knn/detail/query/nearest_writer.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/neighbors.hpp>

#include <cstddef>
#include <span>
#include <utility>

namespace starling::knn::detail {

/// A searcher whose kind and metric are erased, at the cost of one virtual call for each batch. It has one `search` for
/// each result_writer, so the queries above it are compiled once for all metrics.
template <real Scalar>
class any_searcher {
public:
    using scalar = Scalar;

    any_searcher() = default;
    any_searcher(const any_searcher&) = delete;
    any_searcher(any_searcher&&) = delete;
    any_searcher& operator=(const any_searcher&) = delete;
    any_searcher& operator=(any_searcher&&) = delete;
    virtual ~any_searcher() = default;

    [[nodiscard]] virtual const point_store<Scalar>& store() const = 0;
    [[nodiscard]] virtual std::span<const double> periods() const = 0;

    /// Null for a scan.
    [[nodiscard]] virtual const tree_layout<Scalar>* tree() const = 0;

    virtual std::size_t search_one(const Scalar* query, const single_request<Scalar>& request) const = 0;
    virtual void search(const query_batch<Scalar>& queries, const nearest_writer<Scalar>& writer,
                        const call_context& context, progress_count& progress) const = 0;
    virtual void search(const query_batch<Scalar>& queries, const count_writer<Scalar>& writer,
                        const call_context& context, progress_count& progress) const = 0;
    virtual void search(const query_batch<Scalar>& queries, const pair_writer<Scalar>& writer,
                        const call_context& context, progress_count& progress) const = 0;
    virtual void search(const query_batch<Scalar>& queries, const link_writer<Scalar>& writer,
                        const call_context& context, progress_count& progress) const = 0;
};

template <searcher Searcher, real Scalar = typename Searcher::scalar>
class erased_searcher final : public any_searcher<Scalar> {
public:
    explicit erased_searcher(Searcher&& held) : held_(std::move(held)) {}

    [[nodiscard]] const point_store<Scalar>& store() const override { return held_.store(); }
    [[nodiscard]] std::span<const double> periods() const override { return held_.periods(); }

    [[nodiscard]] const tree_layout<Scalar>* tree() const override {
        if constexpr (requires { held_.layout(); }) return &held_.layout();
        return nullptr;
    }

    std::size_t search_one(const Scalar* query, const single_request<Scalar>& request) const override {
        return detail::search_one(held_, query, request);
    }

    void search(const query_batch<Scalar>& queries, const nearest_writer<Scalar>& writer, const call_context& context,
                progress_count& progress) const override {
        held_.search(queries, writer, context, progress);
    }

    void search(const query_batch<Scalar>& queries, const count_writer<Scalar>& writer, const call_context& context,
                progress_count& progress) const override {
        held_.search(queries, writer, context, progress);
    }

    void search(const query_batch<Scalar>& queries, const pair_writer<Scalar>& writer, const call_context& context,
                progress_count& progress) const override {
        held_.search(queries, writer, context, progress);
    }

    void search(const query_batch<Scalar>& queries, const link_writer<Scalar>& writer, const call_context& context,
                progress_count& progress) const override {
        held_.search(queries, writer, context, progress);
    }

private:
    Searcher held_;
};

} // namespace starling::knn::detail
