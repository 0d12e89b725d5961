// What the manual shows of knn, graphml and what they share. A line is added with what the manual gains, and none is
// changed.

#include <graphml/graphml.hpp>
#include <knn/knn.hpp>
#include <knn/runtime.hpp>
#include <starling/version.hpp>

#include <array>
#include <concepts>
#include <stdexcept>
#include <utility>

namespace surface_points {

using namespace starling;

void use(const auto&... /*all*/) {}

static_assert(!version.empty() && std::derived_from<error, std::runtime_error>);
static_assert(std::derived_from<argument_error, error> && std::derived_from<file_error, error>);
static_assert(knn::split_axis<knn::largest_range, float> && knn::split_axis<knn::largest_variance, float>);
static_assert(knn::split_value<knn::sampled_median, float> && knn::split_value<knn::cell_midpoint, float>);
static_assert(graphml::basis<graphml::nystrom> && graphml::kernel<double (*)(graphml::point, graphml::point)>);
static_assert(graphml::landmark_choice<graphml::uniform_landmarks> && graphml::unlabeled == -1);

template <class Index>
concept searches = requires(const Index index, row_matrix<float> x, std::array<knn::neighbor<float>, 2> two) {
    use(Index(x), Index(x, {.threads = 1}), Index(x, knn::euclidean{}, {.threads = 1}), index.size());
    use(index.dimension(), index.nearest(x, 1, {.threads = 1, .progress = true}), index.nearest_others(1, {}),
        index.within(x, 1, {}));
    use(index.nearest_within(x, 1, 1.0, {}), index.count_within(x, 1, {}));
    index.nearest_to(x.row(0), two);
};
static_assert(searches<knn::kd_tree<float>> && searches<knn::brute_force<float>> && searches<knn::auto_index<float>>);

template <class Matrix>
concept builds = requires(Matrix x, Eigen::VectorXi labels, knn::kd_tree<float> tree, knn::periodic_box box) {
    use(knn::kd_tree(x), knn::brute_force(x, box), knn::auto_index(x).is_tree(), tree.bytes());
    use(knn::kd_tree(x, knn::manhattan{}), knn::kd_tree(x, knn::chebyshev{}, {.bucket_size = 1, .threads = 1}));
    use(knn::kd_tree(x, box, knn::largest_range{}, knn::cell_mean{}, {}), knn::kd_tree<float>::open("tree", {}));
    use(knn::classify(tree.nearest(x, 1), labels, knn::weighting::uniform));
    use(knn::regress(tree.within(x, 1), x, knn::weighting::distance));
    tree.save("tree");
};
static_assert(builds<Eigen::MatrixXf>);

template <class Index>
concept is_chosen = requires(const Index index, row_matrix<float> x, knn::index_settings s, knn::saved_tree_info info) {
    use(Index(x), Index(x, s), Index::open("tree"), Index::open("tree", s.metric), index.template as<float>());
    use(index.settings(), index.size(), index.missing(), index.dimension(), index.nearest(x, 1, {.stop = s.stop}));
    use(index.nearest_others(1), index.within(x, 1), index.nearest_within(x, 1, 1.0), index.count_within(x, 1));
    use(s.kind, s.metric.kind, s.metric.parameters, s.scalar, s.split_axis, s.split_value, s.bucket_size, s.threads);
    use(knn::name_of(s.kind), knn::kind_named<knn::metric_kind>(""), knn::find_kind<knn::scalar_kind>(""));
    use(knn::is_saved_tree("tree"), knn::describe_saved_tree("tree"), info.version, info.scalar, info.size);
    use(info.missing, info.dimension, info.bucket_size, info.skip_missing, info.metric_name, info.metric);
    index.save("tree");
};
static_assert(is_chosen<knn::any_index>);

inline void neighbors(const knn::neighbors<float>& n, const knn::neighbor_lists<float>& l, const knn::cell<float>& c) {
    use(n.indices, n.distances, n.searched, n.size(), knn::neighbor<float>{.index = 0, .distance = 0});
    use(l.offsets, l.indices, l.distances, l.searched, l.size(), l.count(0), l.indices_of(0), l.distances_of(0));
    use(c.points, c.lower, c.upper, knn::periodic_box{1, 2}, view_rows(n.distances.data(), 1, 1, 1));
}

using namespace graphml;

template <class Matrix>
concept classifies = requires(Matrix x, Eigen::VectorXi labels, nystrom b, knn_graph g, learned_metric m, result r,
                              Eigen::SparseMatrix<float, Eigen::RowMajor> laplacian) {
    use(nystrom(x), nystrom(x, gaussian{}, {.landmarks = 1, .seed = 1, .threads = 1, .progress = true}),
        nystrom(x, cosine{}, uniform_landmarks{}, {}));
    use(knn_graph(x), knn_graph(x, gaussian{}, {}));
    use(knn_graph(x, {.neighbors = 1, .eigenvectors = 1, .seed = 1, .threads = 1, .progress = true}));
    use(lowest_eigenpairs(laplacian, {.count = 1, .seed = 1, .threads = 1}).values);
    use(lowest_eigenpairs(laplacian, {}).vectors, lowest_eigenpairs(laplacian, {}).residual);
    use(lowest_eigenpairs(laplacian, {}).converged);
    use(b.size(), b.eigenvalues(), b.eigenvectors(), b.width(), g.components(), g.converged());
    use(learned_metric(x, labels, {.seed = 1, .threads = 1}), learned_metric(x, labels, gaussian{}, {}), m.helps(),
        m(x));
    use(mbo(b, labels,
            {.time_step = 1,
             .fidelity = 1,
             .max_rounds = 1,
             .tolerance = 1,
             .scheme = scheme::explicit_steps,
             .seed = 1,
             .threads = 1,
             .progress = true}));
    use(mumford_shah(g, x,
                     {.classes = 1,
                      .time_step = 1,
                      .fidelity = 1,
                      .max_rounds = 1,
                      .tolerance = 1,
                      .scheme = scheme::explicit_steps,
                      .seed = 1,
                      .threads = 1,
                      .progress = true}));
    use(poisson(g, labels, {.max_rounds = 1, .tolerance = 1, .threads = 1, .progress = true}));
    use(worth_labeling(r, labels, 1));
    use(predict(b.extend(x), r, {.threads = 1}), mask_zeros(x), select_bands(x, {0}), standardize(x));
    use(patch_means(x, {1, 1}, 1), patches(x, {1, 1}, 1));
};
static_assert(classifies<Eigen::MatrixXf>);

inline void classes(const result& r) {
    use(r.labels, r.classes, r.scores, r.rounds, r.converged, r.coefficients, r.basis_id);
    use(cosine{.width = 1}, gaussian{.width = 1}, kmeans_landmarks{.steps = 1});
}

template <class Matrix>
concept fits = requires(Matrix x, Eigen::VectorXi labels, fit_options options, model m, std::stop_token stop, nystrom b,
                        learned_metric metric) {
    use(fit(x, labels), fit(x, labels, options), fit(x, {.classes = 2}), fit(row_matrix<float>(), labels));
    use(m.predict(x), m.predict(x, {.image = {1, 1}, .threads = 1, .progress = true, .stop = stop}));
    use(score(labels, labels), score(labels, labels, labels), score(labels, labels, {.match_classes = true}));
    use(b.extend(x, stop), metric(x, stop), name_of(kind_named<kernel_kind>("cosine")));
};
static_assert(fits<Eigen::MatrixXf>);

inline void fitted(const fit_result& r, const fit_choices& c, const agreement& a, const std::stop_token& stop) {
    use(r.labels, r.components);
    use(r.model.choices(), r.model.columns(), r.model.classes(), r.model.bytes());
    use(c.patch, c.scaling, c.kernel, c.learned_metric, c.basis, c.method);
    use(a.right, a.size, a.accuracy, a.kappa, a.confusion[0].truth, a.confusion[0].found, a.confusion[0].count);
    use(a.classes[0].label, a.classes[0].found_as, a.classes[0].right, a.classes[0].size);
    use(kernel_kind::cosine, scaling_kind::none, basis_kind::nystrom, method_kind::mbo, method_kind::explicit_mbo);
    use(fit_options{.classes = 1,
                    .image = {1, 1},
                    .origin = {},
                    .patch = 1,
                    .scaling = scaling_kind::standardize,
                    .kernel = kernel_kind::gaussian,
                    .width = 1,
                    .learn_metric = false,
                    .basis = basis_kind::graph,
                    .landmarks = 1,
                    .neighbors = 1,
                    .eigenvectors = 1,
                    .method = method_kind::poisson,
                    .seed = 1,
                    .threads = 1,
                    .progress = true,
                    .stop = stop});
    use(nystrom_options{.stop = stop}, knn_graph_options{.stop = stop}, eigenpair_options{.stop = stop});
    use(mbo_options{.stop = stop}, mumford_shah_options{.stop = stop}, poisson_options{.stop = stop});
    use(learned_metric_options{.stop = stop}, predict_options{.stop = stop});
}

} // namespace surface_points
