// The optimisation steps of Meng and others, written from their description.

#include "weights.hpp"

#include <graphml/detail/chunks.hpp>
#include <starling/support/parallel.hpp>

#include <cblas.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

using Eigen::Index;
using matrix = weighing::matrix;

constexpr float sigma = 0.1F;

float pair_weight(const matrix& x, Index i, const matrix& z, Index j) {
    const float cosine = x.row(i).dot(z.row(j)) / std::sqrt(x.row(i).squaredNorm() * z.row(j).squaredNorm());
    return std::exp((cosine - 1) / sigma);
}

template <std::invocable<Index, Index> Work>
void in_chunks(Index rows, int threads, const Work& work) {
    starling::support::for_each_piece(static_cast<std::size_t>(rows), 500, threads, [&](starling::support::piece p) {
        work(static_cast<Index>(p.begin), static_cast<Index>(p.end));
    });
}

void landmarks_outside(const matrix& x, const matrix& z, matrix& w, int threads) {
    for (Index j = 0; j < z.rows(); ++j) {
        in_chunks(x.rows(), threads, [&](Index first, Index end) {
            for (Index i = first; i < end; ++i) w(i, j) = pair_weight(x, i, z, j);
        });
    }
}

void points_outside(const matrix& x, const matrix& z, matrix& w, int threads) {
    in_chunks(x.rows(), threads, [&](Index first, Index end) {
        for (Index i = first; i < end; ++i) {
            for (Index j = 0; j < z.rows(); ++j) w(i, j) = pair_weight(x, i, z, j);
        }
    });
}

void finish_row(const matrix& x, Index i, matrix& w) {
    w.row(i) = (w.row(i).array() * (1 / sigma / x.row(i).norm()) - 1 / sigma).exp();
}

void matrix_by_vector(const matrix& x, const matrix& z, matrix& w, int threads) {
    const matrix units = z.rowwise().normalized();
    const auto depth = static_cast<int>(z.cols());
    in_chunks(x.rows(), threads, [&](Index first, Index end) {
        for (Index i = first; i < end; ++i) {
            cblas_sgemv(CblasRowMajor, CblasNoTrans, static_cast<int>(z.rows()), depth, 1, units.data(), depth,
                        &x(i, 0), 1, 0, &w(i, 0), 1);
            finish_row(x, i, w);
        }
    });
}

void matrix_by_chunk(const matrix& x, const matrix& z, matrix& w, int threads) {
    const matrix units = z.rowwise().normalized();
    const auto depth = static_cast<int>(z.cols());
    const auto count = static_cast<int>(z.rows());
    in_chunks(x.rows(), threads, [&](Index first, Index end) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, static_cast<int>(end - first), count, depth, 1,
                    &x(first, 0), depth, units.data(), depth, 0, &w(first, 0), count);
        for (Index i = first; i < end; ++i) finish_row(x, i, w);
    });
}

void padded_chunks(const matrix& x, const matrix& z, matrix& w, int threads) {
    using namespace starling::graphml::detail;
    const panel<float> units(z.rowwise().normalized().transpose());
    for_chunks(x.rows(), {.call = {}, .threads = threads}, [&](chunk_queue& chunks) {
        const panel<float> k(chunk_rows, z.rows());
        for (chunk c; chunks.take(c);) {
            multiply<float>(x.middleRows(c.first, c.size), units, k);
            for (Index i = 0; i < c.size; ++i) {
                k.row(i) = (k.row(i) * (1 / sigma / x.row(c.first + i).norm()) - 1 / sigma).exp();
                std::copy_n(k.data(i), k.columns(), &w(c.first + i, 0));
            }
        }
    });
}

} // namespace

std::vector<weighing> weighings() {
    return {{"A: landmarks outside", landmarks_outside},
            {"B: points outside", points_outside},
            {"C: sgemv", matrix_by_vector},
            {"D: sgemm by chunks", matrix_by_chunk},
            {"Starling", padded_chunks}};
}

} // namespace bench
