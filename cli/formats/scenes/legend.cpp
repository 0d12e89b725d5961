#include "formats/scenes/legend.hpp"

#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>

namespace starling::cli {

bool legend::has_text() const {
    return std::ranges::any_of(names, [](const auto& entry) { return !support::parse_number<double>(entry.second); });
}

std::string legend::label_of(int number) const {
    return is_renumbered && names.contains(number) ? names.at(number) : support::to_text(number);
}

std::string legend::title_of(int number) const {
    return is_renumbered || !names.contains(number) ? label_of(number)
                                                    : support::concat(number, " (", names.at(number), ")");
}

color legend::color_of(int number) const {
    if (number == 0) return {0, 0, 0};
    if (colors.contains(number)) return colors.at(number);
    // Steps of the golden angle keep the hues of close numbers apart, and three shades tell those that come round
    // again.
    const double hue = 6 * std::fmod(0.58 + 0.381966 * (number - 1), 1.0);
    const auto shade = static_cast<std::size_t>((number - 1) / 5 % 3);
    const double value = std::array{0.92, 0.6, 1.0}[shade];
    const double saturation = std::array{0.8, 0.9, 0.38}[shade];
    const auto channel = [&](double offset) {
        const double turn = std::fmod(hue + offset, 6);
        return static_cast<std::uint8_t>(255 * value *
                                         (1 - saturation * std::clamp(std::min(turn, 4 - turn), 0.0, 1.0)));
    };
    return {channel(5), channel(3), channel(1)};
}

} // namespace starling::cli
