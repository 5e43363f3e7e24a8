#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Numbers and names as people read them.
namespace brood::store {

/// Stands for a figure that does not exist.
inline constexpr const char* no_value = "–";

/// To significant digits, with trailing zeros: 0.9500, 12,300, 1.23e-5.
std::string rounded(double value, int digits = 3);
/// The same without trailing zeros.
std::string brief(double value, int digits = 3);
/// Three significant digits, or as many more as it takes to tell two different numbers apart.
int digits_to_show(double low, double high);
/// 1,234,567.
std::string grouped(double count);
/// "1 seed", "20 seeds".
std::string counted(std::size_t count, std::string_view noun);
std::string percent(double share);
/// In the unit that suits it, from ns to h.
std::string duration(double seconds);
/// "< 0.001" or "0.032"; never rounded across 0.05.
std::string p_value_text(double p_value);

/// "a, b and c"; past `most` items, "a, b and 7 more".
std::string listing(const std::vector<std::string>& items, std::size_t most = 6);
std::string capitalised(std::string text);

/// The characters of valid UTF-8 text.
std::vector<std::string_view> characters(std::string_view text);
/// At most `most` characters, with an ellipsis in place of the middle.
std::string abridged(std::string_view text, std::size_t most);
/// With a space for each line break or other control character.
std::string one_line(std::string_view text);
/// The text in lower-case ASCII letters, digits and hyphens, numbered if `taken` has that already.
/// Adds it to `taken`.
std::string unused_slug(std::string_view text, std::set<std::string>& taken);

/// Orders runs of digits by their value, so that population=64 comes before population=256.
struct NaturalOrder {
  bool operator()(std::string_view a, std::string_view b) const;
};

}  // namespace brood::store
