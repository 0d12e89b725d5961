#pragma once

namespace starling::knn {

/// For a brute_force or an auto_index.
struct index_options {
    int threads = 0; ///< 0 is OpenMP's count
};

struct tree_options {
    int bucket_size = 0; ///< the most points in a leaf; 0 chooses by the dimension
    int threads = 0;     ///< 0 is OpenMP's count. The tree is the same for any count
};

struct query_options {
    int threads = 0;       ///< 0 is OpenMP's count
    bool progress = false; ///< on standard error, once the work has taken a second
};

} // namespace starling::knn
