#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace starling::asyncopt::detail {

/// When a run repeats its best on the way: after 8, 64, 512, ... evaluations, and with a tenth of the budget left,
/// which is time to act on a surprise. A resumed run brings its next repeat forward, so it spends no more than the
/// unbroken.
class repeat_schedule {
public:
    explicit repeat_schedule(std::int64_t budget) { plan(budget); }

    void plan(std::int64_t budget) {
        budget_ = budget;
        next_ = mark_after(passed_);
    }

    [[nodiscard]] bool due(std::int64_t evaluations) const { return evaluations >= next(); }

    /// The evaluations at which the next is due.
    [[nodiscard]] std::int64_t next() const { return std::min(next_, extra_); }

    /// Whether a resumed run's repeat is due, and there is none left to bring forward.
    [[nodiscard]] bool is_extra() const { return extra_ == 0 && next_ == never; }

    /// The repeat that was due has been made.
    void pass(std::int64_t evaluations) {
        if (next_ != never && (evaluations >= next_ || extra_ == 0)) passed_ = std::max(next_, evaluations);
        next_ = mark_after(passed_);
        extra_ = never;
    }

    void make_due() { extra_ = 0; }

    /// One more, after a false value.
    void add_soon(std::int64_t evaluations) { extra_ = evaluations + std::max<std::int64_t>(8, evaluations / 4); }

private:
    static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

    [[nodiscard]] std::int64_t mark_after(std::int64_t passed) const {
        if (budget_ > 0 && budget_ < 8) return never;
        const std::int64_t last = budget_ > 0 ? budget_ - std::max<std::int64_t>(10, budget_ / 10) : never / 8;
        if (const std::int64_t first = budget_ > 0 ? std::min<std::int64_t>(8, budget_ / 3) : 8; passed < first)
            return first;
        std::int64_t mark = 64;
        while (mark <= passed) mark *= 8;
        if (mark < last - last / 4) return mark;
        return passed < last && last >= 24 ? last : never;
    }

    std::int64_t budget_ = 0;
    std::int64_t passed_ = 0;
    std::int64_t next_ = never;
    std::int64_t extra_ = never;
};

} // namespace starling::asyncopt::detail
