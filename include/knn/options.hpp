#pragma once

#include <concepts>
#include <stop_token>

namespace starling::knn {

// A row with a NaN or infinite coordinate has no data. It is an error unless `skip_missing` is set. Then it has no
// neighbours and is nobody's neighbour, and all rows keep their numbers.

/// For building a brute_force or an auto_index.
struct index_options {
    int threads = 0;           ///< 0 is OpenMP's count
    bool skip_missing = false; ///< accept rows without data, among the points and in all queries
    std::stop_token stop = {}; ///< ends the building with a stopped_error; queries do not inherit it
};

/// For building a kd_tree or a distributed_kd_tree.
struct tree_options {
    int bucket_size = 0;       ///< the most points in a leaf; 0 chooses by the dimension
    int threads = 0;           ///< 0 is OpenMP's count. The tree is the same for any count
    bool skip_missing = false; ///< accept rows without data, among the points and in all queries
    std::stop_token stop = {}; ///< ends the building with a stopped_error; queries do not inherit it
};

/// For a batch of queries.
struct query_options {
    int threads = 0;           ///< 0 is OpenMP's count
    bool progress = false;     ///< to the sink, once the work has taken a second
    bool skip_missing = false; ///< accept queries without data, even if the index was built without that
    std::stop_token stop = {}; ///< ends the call with a stopped_error
};

/// For `classify` and `regress`.
struct prediction_options {
    std::stop_token stop = {}; ///< ends the call with a stopped_error
};

/// An argument that is not the options of an index, and so is taken for a policy. Its constructor checks it further, so
/// that a wrong policy gives one error.
template <class Argument>
concept policy_argument = !std::convertible_to<Argument, tree_options> && !std::convertible_to<Argument, index_options>;

} // namespace starling::knn
