#pragma once

namespace starling::knn {

// A row with a NaN or infinite coordinate has no data. It is an error unless `skip_missing` is set. Then it has no
// neighbours and is nobody's neighbour, and all rows keep their numbers.

/// For a brute_force or an auto_index.
struct index_options {
    int threads = 0;           ///< 0 is OpenMP's count
    bool skip_missing = false; ///< among the points and in all queries
};

struct tree_options {
    int bucket_size = 0;       ///< the most points in a leaf; 0 chooses by the dimension
    int threads = 0;           ///< 0 is OpenMP's count. The tree is the same for any count
    bool skip_missing = false; ///< among the points and in all queries
};

struct query_options {
    int threads = 0;           ///< 0 is OpenMP's count
    bool progress = false;     ///< on standard error, once the work has taken a second
    bool skip_missing = false; ///< among these queries, even if the index was built without it
};

} // namespace starling::knn
