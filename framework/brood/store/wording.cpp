#include "brood/store/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

namespace brood::store {
namespace {

/// Takes a run of digits, or else one byte, off the front. Longer runs compare as greater.
std::pair<std::size_t, std::string_view> take_token(std::string_view& text, bool fraction) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view token = text.substr(0, std::max<std::size_t>(digits, 1));
  text.remove_prefix(token.size());
  return {fraction ? 0 : digits, token};
}

}  // namespace

std::string rounded(double value, int digits) {
  if (!std::isfinite(value)) return no_value;
  if (value == 0) return "0";
  const std::string scientific = fmt::format("{:.{}e}", value, digits - 1);
  const std::size_t mark = scientific.find('e');
  const int exponent = std::stoi(scientific.substr(mark + 1));
  if (exponent < -3 || exponent > 8)
    return fmt::format("{}e{}", scientific.substr(0, mark), exponent);
  if (exponent >= 3 && digits <= exponent + 1) return grouped(std::stod(scientific));
  return fmt::format("{:.{}f}", value, std::max(0, digits - 1 - exponent));
}

std::string brief(double value, int digits) {
  std::string text = rounded(value, digits);
  if (text.find('.') == std::string::npos) return text;
  const std::size_t end = std::min(text.find('e'), text.size());
  std::size_t last = text.find_last_not_of('0', end - 1);
  if (text[last] == '.') --last;
  return text.erase(last + 1, end - last - 1);
}

int digits_to_show(double low, double high) {
  const double size = std::max(std::abs(low), std::abs(high));
  // A gap near the last place of a float is rounding, unless the numbers share a large offset.
  if (!std::isfinite(high - low) || high - low <= 1e-6 * std::min(size, 1.0)) return 3;
  const double places = std::floor(std::log10(size)) - std::floor(std::log10(high - low));
  return std::clamp(static_cast<int>(places) + 1, 3, 12);
}

std::string grouped(double count) {
  if (!std::isfinite(count)) return no_value;
  std::string text = fmt::format("{:.0f}", std::abs(count));
  for (std::size_t at = text.size(); at > 3;) text.insert(at -= 3, ",");
  return count < 0 ? "-" + text : text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(static_cast<double>(count)), noun, count == 1 ? "" : "s");
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string duration(double seconds) {
  constexpr std::array<std::pair<double, const char*>, 6> units = {
      {{3600, "h"}, {60, "min"}, {1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}, {1e-9, "ns"}}};
  if (!std::isfinite(seconds)) return no_value;
  for (const auto& [size, name] : units)
    if (seconds >= size * 0.9995) return fmt::format("{} {}", rounded(seconds / size), name);
  return brief(seconds) + " s";
}

std::string p_value_text(double p_value) {
  if (p_value < 0.001) return "< 0.001";
  return fmt::format("{:.3f}", p_value < 0.05 ? std::min(p_value, 0.049) : p_value);
}

std::string listing(const std::vector<std::string>& items, std::size_t most) {
  std::vector<std::string> shown = items;
  if (shown.size() > most) {
    shown.resize(most - 1);
    shown.push_back(fmt::format("{} more", items.size() - shown.size()));
  }
  std::string text;
  for (std::size_t i = 0; i < shown.size(); ++i)
    text += (i == 0 ? "" : i + 1 == shown.size() ? " and " : ", ") + shown[i];
  return text;
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::vector<std::string_view> characters(std::string_view text) {
  std::vector<std::string_view> all;
  for (std::size_t start = 0, end = 1; start < text.size(); start = end++) {
    while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
    all.push_back(text.substr(start, end - start));
  }
  return all;
}

std::string abridged(std::string_view text, std::size_t most) {
  const auto all = characters(text);
  if (all.size() <= most) return std::string(text);
  const std::size_t tail = (most - 1) / 2;
  std::string result;
  for (std::size_t i = 0; i < most - 1 - tail; ++i) result += all[i];
  result += "…";
  for (std::size_t i = all.size() - tail; i < all.size(); ++i) result += all[i];
  return result;
}

std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(
      line, [](unsigned char byte) { return byte < ' ' || byte == 127; }, ' ');
  return line;
}

std::string unused_slug(std::string_view text, std::set<std::string>& taken) {
  constexpr std::size_t longest = 40;
  std::string slug;
  for (const unsigned char byte : text) {
    if (slug.size() == longest) break;
    if (byte < 128 && std::isalnum(byte) != 0)
      slug += static_cast<char>(std::tolower(byte));
    else if (!slug.empty() && slug.back() != '-')
      slug += '-';
  }
  if (slug.ends_with('-')) slug.pop_back();
  if (slug.empty()) slug = "unnamed";
  std::string unused = slug;
  for (int number = 2; !taken.insert(unused).second; ++number)
    unused = fmt::format("{}-{}", slug, number);
  return unused;
}

bool NaturalOrder::operator()(std::string_view a, std::string_view b) const {
  for (bool fraction = false; !a.empty() && !b.empty();) {
    const auto first = take_token(a, fraction);
    const auto second = take_token(b, fraction);
    if (first != second) return first < second;
    fraction = first.second == ".";
  }
  return a.empty() && !b.empty();
}

}  // namespace brood::store
