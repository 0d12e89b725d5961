#pragma once

#include "formats/number_format.hpp"

#include <asyncopt/fitness.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/box.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::cli {

/// Text with {NAME} or {NAME:FORMAT} wherever a parameter's value goes. {seed}, {job} and {worker} stand for those of
/// the evaluation, unless a parameter has that name. All other bytes stay as they are.
class text_template {
public:
    /// ${NAME} is refused in an argument. In a file it stays, since input languages write their own variables so.
    /// A file with a zero byte is binary, and has no placeholders.
    enum class origin : std::uint8_t { argument, file };

    struct placeholder {
        std::string before; ///< the text since the last one
        std::string name;
        std::optional<Eigen::Index> parameter; ///< empty for the evaluation's numbers
        std::optional<number_format> format;
    };

    /// Throws argument_error for a placeholder that cannot be meant.
    text_template(std::string_view text, const asyncopt::box& space, origin from);

    [[nodiscard]] std::string fill(const asyncopt::box& space, const asyncopt::point& x,
                                   const asyncopt::context& job) const;

    [[nodiscard]] const std::vector<placeholder>& placeholders() const { return placeholders_; }

    /// What looks like a placeholder but is none. It is passed on as it stands, since awk and the shell use braces too.
    [[nodiscard]] const std::vector<std::string>& unknown() const { return unknown_; }

private:
    std::optional<placeholder> read(std::string_view inside, bool after_dollar, const asyncopt::box& space,
                                    origin from);

    std::vector<placeholder> placeholders_;
    std::string rest_;
    std::vector<std::string> unknown_;
};

} // namespace starling::cli
