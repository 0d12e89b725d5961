// The Nystrom basis beside a matrix product and the machine's limits.

#include "../chart.hpp"
#include "../measure.hpp"
#include "benchmarks.hpp"
#include "spectra.hpp"
#include "weights.hpp"

#include <graphml/classifiers/mbo.hpp>
#include <graphml/nystrom.hpp>
#include <starling/detail/simd/pack.hpp>
#include <starling/support/threads.hpp>

#include <cblas.h>

#include <array>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

namespace graphml = starling::graphml;
using matrix = starling::row_matrix<float>;

constexpr int points = 400'000;
constexpr int bands = 129;
constexpr int landmarks = 100;

struct workload {
    matrix x = mixed_spectra(points, bands);
    matrix z = x.topRows(landmarks);
    matrix w = matrix::Zero(points, landmarks);

    workload() { openblas_set_num_threads(1); }

    double sgemm_seconds() {
        return seconds_of([&] {
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, points, landmarks, bands, 1, x.data(), bands, z.data(),
                        bands, 0, w.data(), landmarks);
        });
    }

    [[nodiscard]] double basis_seconds(int threads) const {
        return seconds_of([&] { graphml::nystrom(x, {.landmarks = landmarks, .threads = threads}); });
    }

    /// Two bases that share no work, which shows how much a second core of this machine can give.
    [[nodiscard]] double pair_seconds() const {
        const auto build = [&] { graphml::nystrom(x, {.landmarks = landmarks, .threads = 1}); };
        return seconds_of([&] {
            const std::jthread other(build);
            build();
        });
    }

    double seconds_for(const weighing& way, int threads) {
        return best_seconds_of([&] { way.run(x, z, w, threads); });
    }
};

/// Independent multiply-adds on registers.
double peak_flops() {
    using strip = starling::detail::simd::pack<float, 12 * starling::detail::simd::pack<float>::width>;
    constexpr int steps = 50'000'000;
    volatile float seed = 0.5F;
    const double seconds = best_seconds_of([&] {
        const float factor = seed;
        strip sums = strip::iota();
        for (int step = 0; step < steps; ++step) sums = sums * strip(factor) + strip(factor);
        seed = sums.highest() / 2;
    });
    return 2.0 * steps * sizeof(strip) / sizeof(float) / seconds;
}

} // namespace

void basis_speed(const std::filesystem::path& results) {
    workload load;
    std::vector<int> counts;
    for (int threads = 1; threads <= starling::support::thread_count("threads", 0); threads *= 2)
        counts.push_back(threads);
    std::vector<double> products;
    std::vector<double> pairs;
    std::vector<std::vector<double>> bases(counts.size());
    for (int round = 0; round < 21; ++round) {
        products.push_back(load.sgemm_seconds());
        pairs.push_back(load.pair_seconds() / 2);
        for (std::size_t i = 0; i < counts.size(); ++i) bases[i].push_back(load.basis_seconds(counts[i]));
    }
    chart drawn(results / "threads.csv", "threads", "speed-up");
    print_row({"400,000 x 129, M = 100", "ms", "sgemms", "speed-up"});
    print_row({concat("sgemm, ", openblas_get_corename()), fixed(median(products) * 1e3, 0)});
    for (std::size_t i = 0; i < counts.size(); ++i) {
        const double seconds = median(bases[i]);
        print_row({concat("basis, threads = ", counts[i]), fixed(seconds * 1e3, 0),
                   fixed(seconds / median(products), 2), fixed(median(bases[0]) / seconds, 2)});
        drawn.add("the whole basis", "Starling", counts[i], median(bases[0]) / seconds);
    }
    print_row({"two at once, each", fixed(median(pairs) * 1e3, 0), "", fixed(median(bases[0]) / median(pairs), 2)});
    drawn.save();
}

void paper_steps(const std::filesystem::path& results) {
    workload load;
    chart drawn(results / "steps.csv", "threads", "milliseconds");
    print_row({"weights, ms", "one thread", "all threads"});
    matrix first;
    for (const weighing& way : weighings()) {
        const double alone = load.seconds_for(way, 1) * 1e3;
        const double together = load.seconds_for(way, starling::support::thread_count("threads", 0)) * 1e3;
        if (first.size() == 0) first = load.w;
        if ((load.w - first).cwiseAbs().maxCoeff() > 1e-4F) throw std::runtime_error(way.name + " gives other weights");
        print_row({way.name, fixed(alone, 0), fixed(together, 0)});
        drawn.add("the weights to the landmarks", way.name, "one", alone);
        drawn.add("the weights to the landmarks", way.name, "all", together);
    }
    drawn.save();
}

void roofline(const std::filesystem::path& results) {
    workload load;
    volatile float sum = 0;
    const double bandwidth = 4.0 * points * bands / best_seconds_of([&] { sum = load.x.sum(); });
    const double peak = peak_flops();
    std::cout << "one core: " << fixed(peak / 1e9, 0) << " GFLOP/s, " << fixed(bandwidth / 1e9, 1) << " GB/s\n";
    chart drawn(results / "roofline.csv", "operations for a byte of memory traffic", "GFLOP/s");
    for (int step = -12; step <= 56; ++step) {
        const double intensity = std::exp2(step / 8.0);
        drawn.add("one core", "measured limits", intensity, std::min(peak, intensity * bandwidth) / 1e9);
    }
    print_row({"", "flop a byte", "GFLOP/s", "of the roof"});
    // For each point: the operations of the matrix products, and the floats that cannot stay in the cache.
    const auto show = [&](const std::string& name, double operations, double floats, double seconds) {
        const double intensity = operations / (4 * floats);
        const double flops = operations * points / seconds;
        print_row({name, fixed(intensity, 1), fixed(flops / 1e9, 1),
                   fixed(flops / std::min(peak, intensity * bandwidth), 2)});
        drawn.add("one core", name, intensity, flops / 1e9);
    };
    for (const weighing& way : weighings()) {
        const double floats = way.name.starts_with('A') ? (bands + 1) * landmarks : bands + landmarks;
        show(way.name, 2.0 * bands * landmarks, floats, load.seconds_for(way, 1));
    }
    const double basis_seconds = std::min({load.basis_seconds(1), load.basis_seconds(1), load.basis_seconds(1)});
    show("whole basis", 2.0 * landmarks * (bands + landmarks), 2 * bands + 3 * landmarks, basis_seconds);

    constexpr int classes = 16;
    const graphml::nystrom basis(load.x, {.landmarks = landmarks});
    Eigen::VectorXi labels = Eigen::VectorXi::Constant(points, graphml::unlabeled);
    for (int i = 0; i < 10 * classes; ++i) labels[i] = i % classes;
    int rounds = 0;
    const double seconds = best_seconds_of(
        [&] { rounds = graphml::mbo(basis, labels, {.max_rounds = 20, .tolerance = 0, .threads = 1}).rounds; });
    show("MBO round", 2.0 * landmarks * classes, landmarks + classes, seconds / (rounds + 1));
    drawn.save();
}

} // namespace bench
