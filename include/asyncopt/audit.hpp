#pragma once

#include <cstdint>

namespace starling::asyncopt {

/// What a validator has spent and found. All is 0 without one.
struct audit {
    std::int64_t checks = 0;    ///< evaluations that repeated another
    std::int64_t confirmed = 0; ///< points on whose value a quorum agreed
    std::int64_t wrong = 0;     ///< results that such a quorum contradicted
    std::int64_t undecided = 0; ///< points given up because their results would not agree
    std::int64_t pending = 0;   ///< points that may yet be checked
    std::int64_t shut_out = 0;  ///< workers
};

/// What a validator knows of one worker.
struct worker_record {
    std::int64_t results = 0;
    std::int64_t confirmed = 0; ///< results that were part of a quorum
    std::int64_t wrong = 0;     ///< results that a quorum contradicted
    bool shut_out = false;
};

} // namespace starling::asyncopt
