#pragma once

#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Any text as the text of an element, cut after about `most` bytes.
inline std::string markup_text(std::string_view text, std::size_t most = 2000) {
    std::string safe;
    for (std::size_t i = 0; const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        if (i++ >= most && (code & 0xc0U) != 0x80) return safe + "...";
        const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
        safe +=
            special ? support::concat("&#", unsigned{code}, ";") : std::string(1, code < 0x20 && c != '\n' ? ' ' : c);
    }
    return safe;
}

/// From numbers to shares of a chart's side.
class chart_axis {
public:
    /// Wide enough for the finite `numbers`. With `labels`, the numbers are their positions.
    chart_axis(std::string title, std::span<const double> numbers, bool logarithmic,
               std::vector<std::string> labels = {})
        : title_(std::move(title)), labels_(std::move(labels)), logarithmic_(logarithmic) {
        for (const double number : numbers) {
            if (const double at = scaled(number); std::isfinite(at))
                std::tie(low_, high_) = std::pair(std::min(low_, at), std::max(high_, at));
        }
        if (low_ > high_) low_ = high_ = 0;
        const double margin = !labels_.empty() ? 0.125
                              : low_ < high_   ? (high_ - low_) / 25
                                               : std::max(0.25, std::abs(low_) / 10);
        low_ -= margin;
        high_ += margin;
    }

    /// Logarithmic if none is negative, and they span more than a factor of 100.
    static chart_axis for_values(std::string title, std::span<const double> numbers) {
        double least = INFINITY;
        double most = 0;
        for (const double number : numbers) {
            least = number != 0 && number < least ? number : least;
            most = number > most ? number : most;
        }
        return {std::move(title), numbers, least > 0 && most / 100 > least};
    }

    [[nodiscard]] const std::string& title() const { return title_; }

    /// On a logarithmic axis, 0 lies at the low end.
    [[nodiscard]] double share(double number) const {
        return std::clamp((scaled(number) - low_) / (high_ - low_), 0.0, 1.0);
    }

    /// Round numbers, or the labels, with their texts.
    [[nodiscard]] std::vector<std::pair<double, std::string>> ticks() const {
        std::vector<std::pair<double, std::string>> all;
        const std::size_t stride = 1 + labels_.size() / 9;
        for (std::size_t i = 0; i < labels_.size(); i += stride) all.emplace_back(static_cast<double>(i), labels_[i]);
        if (!labels_.empty()) return all;
        const bool decades = logarithmic_ && high_ - low_ > 1.5;
        const double from = decades ? low_ : unscaled(low_);
        const double to = decades ? high_ : unscaled(high_);
        const double rough = to / 4 - from / 4;
        double step = std::pow(10, std::floor(std::log10(rough)));
        step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : rough > step ? 2 : 1;
        if (decades) step = std::max(step, 1.0);
        for (int i = 0; i < 6 && (std::ceil(from / step) + i) * step <= to; ++i) {
            const double at = (std::ceil(from / step) + i) * step + 0.0;
            const double number = decades ? std::pow(10, at) : at;
            all.emplace_back(number, support::to_text(number, std::chars_format::general, decades ? 4 : 7));
        }
        return all;
    }

private:
    /// A quarter, so that no difference overflows.
    [[nodiscard]] double scaled(double number) const { return logarithmic_ ? std::log10(number) : number / 4; }
    [[nodiscard]] double unscaled(double at) const { return logarithmic_ ? std::pow(10, at) : 4 * at; }

    std::string title_;
    std::vector<std::string> labels_;
    bool logarithmic_;
    double low_ = std::numeric_limits<double>::infinity();
    double high_ = -std::numeric_limits<double>::infinity();
};

/// An SVG picture with two axes. Marks without a place are left out.
class chart {
public:
    chart(chart_axis across, chart_axis up, int width, int height)
        : across_(std::move(across)), up_(std::move(up)), width_(width), height_(height) {}

    void dot(double x, double y, std::string_view color, double radius) {
        if (!std::isnan(across_.share(x) + up_.share(y)))
            marks_ += support::concat("<circle cx=\"", x_of(x), "\" cy=\"", y_of(y), "\" r=\"", radius, "\" fill=\"",
                                      color, "\"/>");
    }

    /// From (`x`, `y`) across to `to_x`, and then up or down to `to_y`.
    void line(double x, double y, double to_x, double to_y, std::string_view color, double thickness) {
        if (!std::isnan(across_.share(x) + across_.share(to_x) + up_.share(y) + up_.share(to_y)))
            marks_ += support::concat(R"(<path fill="none" d="M)", x_of(x), " ", y_of(y), "H", x_of(to_x), "h.5V",
                                      y_of(to_y), "\" stroke=\"", color, "\" stroke-width=\"", thickness, "\"/>");
    }

    [[nodiscard]] std::string svg() const {
        using support::concat;
        const auto text = [](const auto& x, const auto& y, const char* anchor, std::string_view words,
                             std::size_t most) {
            return concat("<text x=\"", x, "\" y=\"", y, "\" text-anchor=\"", anchor, "\">", markup_text(words, most),
                          "</text>");
        };
        std::string all = concat(
            R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 )", width_, " ", height_, "\" width=\"", width_,
            R"(" font-family="sans-serif" font-size="11"><rect width="100%" height="100%" fill="white"/>)",
            text(left, 14, "start", up_.title(), 50),
            text((left + width_ - right) / 2, height_ - 6, "middle", across_.title(), 45));
        const auto across = across_.ticks();
        for (const auto& [at, label] : across) {
            all += concat(R"(<path stroke="#e4e4e4" d="M)", x_of(at), " ", top, "V", height_ - bottom, "\"/>",
                          text(x_of(at), height_ - bottom + 14, "middle", label,
                               std::max<std::size_t>(4, static_cast<std::size_t>(width_ - left) / 7 / across.size())));
        }
        for (const auto& [at, label] : up_.ticks()) {
            all += concat(R"(<path stroke="#e4e4e4" d="M)", left, " ", y_of(at), "H", width_ - right,
                          R"svg("/><g transform="translate(0 4)">)svg", text(left - 5, y_of(at), "end", label, 13),
                          "</g>");
        }
        return concat(all, marks_, "</svg>\n");
    }

private:
    static constexpr int left = 70;
    static constexpr int right = 16;
    static constexpr int top = 22;
    static constexpr int bottom = 38;

    static std::string pixels(double place) { return support::to_text(place, std::chars_format::fixed, 1); }
    [[nodiscard]] std::string x_of(double x) const { return pixels(left + across_.share(x) * (width_ - left - right)); }
    [[nodiscard]] std::string y_of(double y) const {
        return pixels(height_ - bottom - up_.share(y) * (height_ - top - bottom));
    }

    chart_axis across_;
    chart_axis up_;
    int width_;
    int height_;
    std::string marks_;
};

} // namespace starling::asyncopt::detail
