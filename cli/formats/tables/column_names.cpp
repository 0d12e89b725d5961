#include "formats/tables/column_names.hpp"

#include "formats/text.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace starling::cli {
namespace {

constexpr std::size_t longest_name = 200;

/// Whether `word` is one of the words of `list`, which starts and ends with a space.
bool is_listed(std::string_view word, std::string_view list) {
    return word.find(' ') == std::string_view::npos && list.find(support::concat(" ", word, " ")) != std::string::npos;
}

bool is_numbered(std::string_view name, std::string_view stem) {
    return name.starts_with(stem) && name.find_first_of("0123456789", stem.size()) == stem.size();
}

/// In lower case, parted at marks and where a capital follows a small letter.
std::vector<std::string> words_of_name(std::string_view name) {
    std::string spaced;
    for (const char c : name.substr(0, longest_name)) {
        if (c >= 'A' && c <= 'Z' && !spaced.empty() && spaced.back() >= 'a' && spaced.back() <= 'z') spaced += ' ';
        spaced += c;
    }
    std::vector<std::string> words;
    for (const std::string_view word : support::words(spaced, " _-.:#/()0123456789")) words.push_back(lower_case(word));
    return words;
}

} // namespace

bool is_placeholder_name(std::string_view name) {
    const std::string lower = lower_case(name);
    const auto stems = {"unnamed: ", "unnamed..", "unnamed_", "unnamed:_", "...", "__index_level_"};
    return name.empty() || std::ranges::any_of(stems, [&](std::string_view stem) { return is_numbered(lower, stem); });
}

bool is_index_name(std::string_view name) {
    return is_listed(lower_case(name), " index idx level_0 rownames rowname row.names row_names ");
}

bool is_counter_name(std::string_view name) {
    std::string joined;
    for (const std::string& word : words_of_name(name)) joined += word;
    return name == "#" || is_listed(joined, " row rownumber rownum rowno rowindex no nr num number obs point sno ");
}

bool is_id_name(std::string_view name) {
    const std::vector<std::string> words = words_of_name(name);
    if (words.empty()) return false;
    const std::string_view last = words.back();
    if (words.front() == "id" || is_listed(last, " id ids identifier fid oid gid pid uid uuid guid ")) return true;
    const bool is_number_of = words.size() == 2 && is_listed(last, " no nr num number ") &&
                              is_listed(words[0], " sample subject patient row record case point station serial ");
    return (is_number_of || last.ends_with("id")) &&
           is_listed(is_number_of ? std::string_view(words[0]) : last.substr(0, last.size() - 2),
                     " serial obj object specobj bestobj source target fiber star row record rec item entry case point "
                     "pt node "
                     "vertex cell particle track event feature sample subject subj patient person user customer "
                     "passenger student employee order product image site station plot tree unique global ");
}

bool is_common_name(std::string_view name) {
    const bool has_digit = name.find_first_of("0123456789") != std::string_view::npos; // id7 is a value
    return is_placeholder_name(name) || is_index_name(name) || (is_id_name(name) && !has_digit) ||
           is_listed(lower_case(name), " name sample label class kind type target species category wavelength ");
}

bool is_unit(std::string_view cell) {
    if ((cell.starts_with('[') && cell.ends_with(']')) || (cell.starts_with('(') && cell.ends_with(')'))) return true;
    if (cell.size() > longest_name || (cell.find_first_of("0123456789") == 0 && !cell.starts_with("1/"))) return false;
    const std::string lower = lower_case(cell);
    const auto parts = support::words(lower, " /*^-123");
    return !parts.empty() && std::ranges::all_of(parts, [](std::string_view part) {
        return is_listed(part,
                         " m cm mm km nm um µm μm m² m³ cm² cm³ km² ha in ft px pc kpc mpc au l ml s s² ms us µs ns "
                         "sec min h hr d day days yr year years hz khz mhz ghz rpm g kg mg µg t lb mol k °c °f c "
                         "degc ° deg degree degrees rad arcsec mag % ppm ppb pa hpa kpa mpa bar mbar psi n kn j kj "
                         "ev w kw mw kwh v mv a ma db mph meter meters metre metres feet second seconds count "
                         "counts unit units usd eur $ € ");
    });
}

} // namespace starling::cli
