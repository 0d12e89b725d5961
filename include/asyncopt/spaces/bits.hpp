#pragma once

#include <asyncopt/spaces/bit_string.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

namespace starling::asyncopt {

/// The space of all bit strings of one size.
class bits {
public:
    using genome_type = bit_string;

    template <std::integral Size>
    explicit bits(Size size) : size_(static_cast<int>(size)) {
        support::require_setting(size > 0 && std::cmp_less_equal(size, detail::max_bits), "asyncopt::bits", "size",
                                 size, " is out of range; use 1 to ", detail::max_bits);
    }

    [[nodiscard]] int size() const { return size_; }

    /// Throws argument_error for a string of another size.
    void check(const bit_string& x) const {
        support::require(x.size() == size_, "asyncopt::bits: the string has ", x.size(), " bits but the space has ",
                         size_);
    }

    [[nodiscard]] bit_string sample(random_stream& random) const {
        bit_string x(size_);
        for (int w = 0; w < x.words(); ++w) x.set_word(w, random());
        return x;
    }

    [[nodiscard]] std::string write(const bit_string& x) const {
        check(x);
        return x.text();
    }

    [[nodiscard]] bit_string read(std::string_view text) const {
        bit_string x(text);
        check(x);
        return x;
    }

    [[nodiscard]] std::string describe() const { return support::concat("bits ", size_); }

private:
    int size_;
};

} // namespace starling::asyncopt
