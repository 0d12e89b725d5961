#pragma once

namespace starling::graphml {

/// Compares directions, so that brightness does not count: exp(-|x - z|^2 / width) for x and z scaled to length 1,
/// which is exp(-2 (1 - cos) / width). A zero row has no direction, and so no data.
struct cosine {
    double width = 0; ///< 0 chooses it from the data
};

} // namespace starling::graphml
