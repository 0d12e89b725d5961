#pragma once

#include "formats/stored_array.hpp"

#include <graphml/fill_values.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

namespace starling::cli {

/// How a band's stored numbers become measurements: scale * number + offset, for those that are valid.
struct band_coding {
    double scale = 1;
    double offset = 0;
    std::optional<double> ignored = {}; ///< the stored number that stands for no data

    /// The valid range. The floats of the greatest size are fill values, whether or not a file says so.
    double lowest = -3.39e38;
    double highest = 3.39e38;

    bool is_bad = false;
    bool has_customary_fills = false; ///< those stand for no data too

    bool operator==(const band_coding&) const = default;
};

/// Turns stored numbers into measurements, and those that stand for no data into NaN.
class band_decoder {
public:
    band_decoder(const band_coding& coding, const element_type& format)
        : scale_(coding.scale), offset_(coding.offset), lowest_(coding.lowest), highest_(coding.highest),
          ignored_(coding.ignored.value_or(nothing)) {
        // Headers give such values as -3.4028235e38 to as few as two digits, and others to those of a float.
        if (ignored_ < -1e30) lowest_ = std::max(lowest_, 0.9 * ignored_);
        if (ignored_ > 1e30) highest_ = std::min(highest_, 0.9 * ignored_);
        if (format.kind == 'f') slack_ = std::abs(ignored_) * (std::abs(ignored_) > 1e10 ? 1e-5 : 6e-8);
        if (std::isinf(ignored_)) ignored_ = nothing;
        if (coding.has_customary_fills) fills_ = graphml::customary_fill_values;
    }

    /// Without a branch, so that it runs in vectors: NaN is added to what is not valid.
    double operator()(double stored) const {
        const unsigned valid = static_cast<unsigned>(stored >= lowest_) & static_cast<unsigned>(stored <= highest_) &
                               static_cast<unsigned>(!(std::abs(stored - ignored_) <= slack_)) &
                               static_cast<unsigned>(stored != fills_[0]) & static_cast<unsigned>(stored != fills_[1]) &
                               static_cast<unsigned>(stored != fills_[2]);
        return stored * scale_ + (valid != 0 ? offset_ : nothing);
    }

private:
    static constexpr double nothing = std::numeric_limits<double>::quiet_NaN();

    double scale_;
    double offset_;
    double lowest_;
    double highest_;
    double ignored_;
    double slack_ = 0;
    std::array<double, 3> fills_{nothing, nothing, nothing};
};

} // namespace starling::cli
