#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/job.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace starling::asyncopt {

struct pool_member {
    worker_id id = 0;
    std::string name{};
    int slots = 0; ///< the jobs that it takes at once; 0 if it is not there
    std::int64_t results = 0;
    std::int64_t failures = 0; ///< among those
    bool shut_out = false;     ///< by the validator
    bool revoked = false;
};

/// Messages that were not used, by cause.
struct dropped_messages {
    std::int64_t malformed = 0;
    std::int64_t oversized = 0;
    std::int64_t repeated = 0; ///< replayed or late, or from a job that two workers got
    std::int64_t forged = 0;   ///< not signed with the sender's key
    std::int64_t refused = 0;  ///< from a worker that is revoked or shut out
};

/// How a pool stands. The counts of results and of dropped messages are this coordinator's own.
struct pool_status {
    std::vector<pool_member> workers{};
    std::int64_t evaluations = 0;
    std::int64_t in_flight = 0;
    asyncopt::audit audit{};
    std::optional<double> best{};
    dropped_messages dropped{};
};

} // namespace starling::asyncopt
