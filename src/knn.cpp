// Building, saving and opening a tree, and every searcher that a knn::any_index can hold.

#include <knn/detail/runtime/make_searcher.hpp>

namespace starling::knn::detail {

template tree_layout<float> build_tree(const point_view<float>&, int, split_rule<float>, const call_context&);
template tree_layout<double> build_tree(const point_view<double>&, int, split_rule<double>, const call_context&);
template void save_tree(const tree_layout<float>&, const metric_record&, const std::filesystem::path&);
template void save_tree(const tree_layout<double>&, const metric_record&, const std::filesystem::path&);
template tree_layout<float> open_tree(const mapped_file&);
template tree_layout<double> open_tree(const mapped_file&);

template any_searcher_ptr<float> build_searcher(const point_view<float>&, const index_settings&);
template any_searcher_ptr<double> build_searcher(const point_view<double>&, const index_settings&);
template any_searcher_ptr<float> open_searcher(const mapped_file&, const metric_settings&);
template any_searcher_ptr<double> open_searcher(const mapped_file&, const metric_settings&);
template void save_searcher(const any_searcher<float>&, const index_settings&, const std::filesystem::path&);
template void save_searcher(const any_searcher<double>&, const index_settings&, const std::filesystem::path&);

} // namespace starling::knn::detail
