// All of graphml that does not depend on a caller's types. It is one file, since most of its time goes to what its
// functions share.

#include <graphml/detail/bases/explicit_eigenvectors.hpp>
#include <graphml/detail/bases/graph_factors.hpp>
#include <graphml/detail/bases/kmeans_choice.hpp>
#include <graphml/detail/bases/nystrom_factors.hpp>
#include <graphml/detail/classifiers/extension_scores.hpp>
#include <graphml/detail/classifiers/mbo_iteration.hpp>
#include <graphml/detail/classifiers/model_change.hpp>
#include <graphml/detail/classifiers/mumford_shah_iteration.hpp>
#include <graphml/detail/classifiers/poisson_solver.hpp>
#include <graphml/detail/features/copies.hpp>
#include <graphml/detail/features/metric_learning.hpp>
#include <graphml/detail/fit/column_order.hpp>
#include <graphml/detail/fit/model_format.hpp>
#include <graphml/detail/fit/pipeline.hpp>
#include <graphml/detail/fit/prediction.hpp>
#include <graphml/detail/input/row_reader.hpp>
#include <graphml/detail/numerics/subspace_iteration.hpp>
#include <graphml/detail/scoring/comparison.hpp>

namespace starling::graphml::detail {

template decltype(check_features<void>) check_features<void>;
template decltype(open_reader<float>) open_reader<float>;
template decltype(open_reader<double>) open_reader<double>;

template decltype(masked_copy<void>) masked_copy<void>;
template decltype(selected_copy<void>) selected_copy<void>;
template decltype(standardized_copy<void>) standardized_copy<void>;
template decltype(averaged_copy<void>) averaged_copy<void>;
template decltype(concatenated_copy<void>) concatenated_copy<void>;
template decltype(learn_metric<void>) learn_metric<void>;
template decltype(apply_metric<void>) apply_metric<void>;

template decltype(multiply_factors<void>) multiply_factors<void>;
template decltype(factors_from_pairs<void>) factors_from_pairs<void>;
template decltype(choose_by_kmeans<void>) choose_by_kmeans<void>;
template decltype(build_nystrom<void>) build_nystrom<void>;
template decltype(extend_nystrom<void>) extend_nystrom<void>;
template decltype(build_knn_graph<void>) build_knn_graph<void>;
template decltype(subspace_iteration<float>) subspace_iteration<float>;
template decltype(subspace_iteration<double>) subspace_iteration<double>;

template decltype(run_mbo<void>) run_mbo<void>;
template decltype(run_mumford_shah<void>) run_mumford_shah<void>;
template decltype(run_poisson<void>) run_poisson<void>;
template decltype(score_extension<void>) score_extension<void>;
template decltype(choose_by_scores<void>) choose_by_scores<void>;

template decltype(run_fit<void>) run_fit<void>;
template decltype(run_predict<void>) run_predict<void>;
template decltype(find_column_order<void>) find_column_order<void>;
template decltype(save_bytes<void>) save_bytes<void>;
template decltype(load_model<void>) load_model<void>;
template decltype(encode_model<void>) encode_model<void>;
template decltype(decode_model<void>) decode_model<void>;
template decltype(compare_labels<void>) compare_labels<void>;

} // namespace starling::graphml::detail
