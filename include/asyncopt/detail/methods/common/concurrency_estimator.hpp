#pragma once

#include <algorithm>
#include <cstdint>

namespace starling::asyncopt::detail {

/// Estimates how many jobs are being worked on at once, as the number of asks that pass while a job is out.
/// Counting open jobs instead would count the lost ones for ever.
class concurrency_estimator {
public:
    /// The index of a new ask.
    std::int64_t enter() { return asked_++; }

    void leave(std::int64_t ask_index) {
        const auto lag = static_cast<double>(std::max<std::int64_t>(1, asked_ - ask_index));
        size_ = size_ == 0 ? static_cast<double>(std::max<std::int64_t>(1, asked_))
                           : size_ + (lag - size_) / std::max(8.0, size_);
    }

    [[nodiscard]] double size() const { return size_ > 0 ? size_ : static_cast<double>(asked_); }

private:
    std::int64_t asked_ = 0;
    double size_ = 0;
};

} // namespace starling::asyncopt::detail
