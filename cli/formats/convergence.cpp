#include "formats/convergence.hpp"

#include <starling/support/text.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

namespace starling::cli {
namespace {

using support::concat;
using support::to_text;

/// The best value after each of some equal shares of the run, as a height from 0 to 1.
class convergence_curve {
public:
    convergence_curve(std::span<const asyncopt::improvement> history, std::int64_t evaluations, int columns) {
        double least_positive = std::numeric_limits<double>::max();
        for (const asyncopt::improvement& step : history) {
            if (step.violation > 0) continue;
            low_ = std::min(low_, step.value);
            high_ = std::max(high_, step.value);
            if (step.value > 0) least_positive = std::min(least_positive, step.value);
        }
        logarithmic_ = low_ >= 0 && high_ / 100 > least_positive;
        if (logarithmic_) low_ = least_positive; // a value of 0 lies on the floor
        std::optional<double> height;
        for (int column = 1; column <= columns; ++column) {
            const double until = static_cast<double>(evaluations) * column / columns;
            for (; !history.empty() && static_cast<double>(history.front().evaluations) <= until;
                 history = history.subspan(1)) {
                if (history.front().violation == 0) height = height_of(history.front().value);
            }
            heights_.push_back(height);
        }
    }

    [[nodiscard]] bool empty() const { return low_ > high_; }
    [[nodiscard]] const std::vector<std::optional<double>>& heights() const { return heights_; }
    [[nodiscard]] std::string title() const {
        return logarithmic_ ? "best value, on a logarithmic scale" : "best value";
    }

    [[nodiscard]] std::string label(double height) const {
        const double place = std::lerp(scaled(low_), scaled(high_), height);
        return to_text(logarithmic_ ? std::exp(place) : place, std::chars_format::general, logarithmic_ ? 2 : 5);
    }

private:
    [[nodiscard]] double scaled(double value) const { return logarithmic_ ? std::log(std::max(value, low_)) : value; }

    [[nodiscard]] double height_of(double value) const {
        const double range = scaled(high_) / 2 - scaled(low_) / 2;
        return range > 0 ? (scaled(value) / 2 - scaled(low_) / 2) / range : 0.5;
    }

    std::vector<std::optional<double>> heights_;
    double low_ = std::numeric_limits<double>::max();
    double high_ = std::numeric_limits<double>::lowest();
    bool logarithmic_ = false;
};

std::string flush_right(const std::string& text, std::size_t width) {
    return concat(std::string(width - std::min(width, text.size()), ' '), text);
}

} // namespace

std::string convergence_text(std::span<const asyncopt::improvement> history, std::int64_t evaluations) {
    constexpr int columns = 64;
    constexpr int top = 12;
    const convergence_curve curve(history, evaluations, columns);
    if (curve.empty()) return {};
    std::string text = concat(curve.title(), "\n");
    for (int row = top; row >= 0; --row) {
        std::string line = concat(flush_right(row % 4 == 0 ? curve.label(1.0 * row / top) : "", 12), " |");
        for (const auto& height : curve.heights()) line += height && std::lround(*height * top) == row ? '*' : ' ';
        text += concat(line.substr(0, line.find_last_not_of(' ') + 1), "\n");
    }
    return concat(text, flush_right("+", 14), std::string(columns, '-'), "\n", flush_right("0", 14),
                  flush_right(concat(evaluations, " evaluations"), columns), "\n");
}

} // namespace starling::cli
