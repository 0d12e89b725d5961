#pragma once

namespace starling::graphml {

/// exp(-|x - z|^2 / width).
struct gaussian {
    double width = 0; ///< 0 chooses it from the data
};

} // namespace starling::graphml
