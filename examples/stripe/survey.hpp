#pragma once

#include "../text_file.hpp"

#include <asyncopt/spaces/parameter.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

// The two input files of a MilkyWay@home "separation" fit.
namespace stripe {

struct star {
    double l; ///< galactic longitude, degrees
    double b; ///< galactic latitude, degrees
    double r; ///< distance, kpc
};

struct axis {
    double first;
    double last;
    int steps;

    /// The place `cells` steps from the start.
    [[nodiscard]] double at(double cells) const { return first + (last - first) * cells / steps; }
};

/// The wedge of sky, and how finely to integrate over it.
struct grid {
    int stripe = 0;
    int nodes = 0; ///< of the convolution along the line of sight
    axis g{};      ///< magnitude
    axis mu{};     ///< along the stripe, degrees
    axis nu{};     ///< across it
};

struct fit_settings {
    grid wedge;
    std::vector<starling::asyncopt::parameter> parameters; ///< q, r0, then per stream epsilon, mu, R, theta, phi, sigma
    std::vector<double> reference;                         ///< the values that the file gives them
};

/// A count, then l, b and r for each star.
inline std::vector<star> read_stars(const std::filesystem::path& path) {
    const examples::text_file file(path);
    const auto& lines = file.lines();
    if (lines.size() < 2) file.fail("it holds no stars");
    const double promised = file.numbers(lines.front(), 1)[0];
    std::vector<star> stars;
    for (auto line = lines.begin() + 1; line != lines.end(); ++line) {
        const auto row = file.numbers(*line, 3);
        if (row[2] <= 0) file.fail(*line, "a distance must be above 0");
        stars.push_back({row[0], row[1], row[2]});
    }
    if (static_cast<double>(stars.size()) != promised) {
        file.fail("it promises " + lines.front().text + " stars but holds " + std::to_string(stars.size()));
    }
    return stars;
}

/// Reads the lines "key: a, b, ..." of a parameter file, which come in a fixed order.
class settings_reader {
public:
    explicit settings_reader(const std::filesystem::path& path) : file_(path) {}

    fit_settings read() {
        const auto background = next("background_parameters[4]", 4);
        if (background[0] != 1 || background[3] != 1) fail("only a background with alpha = delta = 1 is modelled");
        add({"", "q", "r0", ""}, "", background, "background", "[4]", "optimize_parameter[4]");
        const int streams = whole(next("number_streams", 2)[0], 100);
        for (int j = 1; j <= streams; ++j) {
            const std::string number = std::to_string(j);
            add({"epsilon"}, number, next("stream_weight", 1), "stream_weight", "", "optimize_weight");
            add({"mu", "R", "theta", "phi", "sigma"}, number, next("stream_parameters[5]", 5), "stream", "[5]",
                "optimize_parameter[5]");
        }
        settings_.wedge.nodes = whole(next("convolve", 1)[0], 256);
        unused("sgr_coordinates");
        unused("aux_bg_profile");
        settings_.wedge.stripe = whole(next("wedge", 1)[0], 144);
        settings_.wedge.g = range("r");
        settings_.wedge.mu = range("mu");
        settings_.wedge.nu = range("nu");
        unused("number_cuts");
        return settings_;
    }

private:
    [[noreturn]] void fail(const std::string& why) const { file_.fail(file_.lines()[read_ - 1], why); }

    std::vector<double> next(const std::string& key, std::size_t count) {
        while (read_ < file_.lines().size()) {
            auto line = file_.lines()[read_++];
            if (!line.text.starts_with(key + ":")) continue;
            std::ranges::replace(line.text, ',', ' ');
            return file_.numbers(line, count, key.size() + 1);
        }
        file_.fail("a line starting with '" + key + ":' is missing or out of order");
    }

    [[nodiscard]] int whole(double value, int most) const {
        if (value < 1 || value > most || value != std::round(value))
            fail("expected a whole number from 1 to " + std::to_string(most));
        return static_cast<int>(value);
    }

    void unused(const std::string& key) {
        if (next(key, 1)[0] != 0) fail("only " + key + " = 0 is modelled");
    }

    axis range(const std::string& name) {
        const auto values = next(name + "[min,max,steps]", 3);
        if (values[0] >= values[1]) fail("min must be below max");
        return {values[0], values[1], whole(values[2], 2000)};
    }

    /// Reads the bounds and switches of a group of parameters, and keeps those that have a name.
    void add(const std::vector<std::string>& names, const std::string& number, const std::vector<double>& values,
             const std::string& group, const std::string& size, const std::string& switches) {
        const auto lower = next(group + "_min" + size, names.size());
        const auto upper = next(group + "_max" + size, names.size());
        const auto free = next(switches, names.size());
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (names[i].empty()) continue;
            using starling::asyncopt::parameter;
            const std::string name = names[i] + number;
            settings_.parameters.push_back(free[i] != 0 ? parameter::real(name, lower[i], upper[i])
                                                        : parameter::fixed(name, values[i]));
            settings_.reference.push_back(values[i]);
        }
    }

    examples::text_file file_;
    std::size_t read_ = 0;
    fit_settings settings_;
};

inline fit_settings read_settings(const std::filesystem::path& path) {
    return settings_reader(path).read();
}

} // namespace stripe
