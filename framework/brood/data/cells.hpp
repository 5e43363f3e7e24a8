#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brood {

/// Whether the cell is empty or a usual word for a missing value: `?`, `NA`, `NaN`, `null`...
bool is_missing_word(std::string_view cell);

/// A finite number, as programs or spreadsheets write it: `-1.5e3`, `1,234.5`, `1 234,5`, `$12`,
/// `45%` (which is 45) or `(12)` (which is -12).
std::optional<double> parse_number(std::string_view cell, bool decimal_comma = false);
/// The commonest of those forms, -12.345 with up to 15 digits, or NaN for any other cell. Its one
/// division is of exact numbers, so it rounds as parse_number does.
inline double parse_short_number(std::string_view cell, char decimal_mark) {
  static constexpr std::array<double, 16> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  constexpr double other = std::numeric_limits<double>::quiet_NaN();
  if (cell.empty() || cell.size() >= powers.size()) return other;
  const int negative = cell.front() == '-' ? 1 : 0;
  const char* at = cell.data() + negative;
  const char* end = cell.data() + cell.size();
  std::int64_t digits = 0;
  const auto take_digits = [&] {
    const char* start = at;
    for (; at != end && *at >= '0' && *at <= '9'; ++at) digits = digits * 10 + (*at - '0');
    return at - start;
  };
  if (take_digits() == 0) return other;
  const double sign = 1 - 2 * negative;
  if (at == end) return sign * static_cast<double>(digits);
  if (*at++ != decimal_mark) return other;
  const std::ptrdiff_t decimals = take_digits();
  return at == end && decimals > 0 ? sign * static_cast<double>(digits) / powers[decimals] : other;
}
/// A finite number as C writes it, with a decimal point and any number of digits.
inline std::optional<double> parse_plain_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number))
    return std::nullopt;
  return number;
}
/// Whether just three digits follow the last `mark`, as they do where it marks thousands.
bool has_group_after(std::string_view cell, char mark);
/// With whichever decimal mark works, the point first.
std::optional<double> parse_any_number(std::string_view cell);

/// Hours since midnight, from `18:30`, `18:30:05.5`, `18.30.05`, `6:30 PM` or `T18:30+01:00`.
std::optional<double> parse_time(std::string_view cell);

/// Days since 1970, from `2024-01-31`, `31/01/2024`, `31.01.2024`, `31 Jan 2024` or `Jan 31, 2024`,
/// or ISO 8601's `2024-01`, `2024-W05-3`, `2024-031` or `20240131`, with a time and a zone if they
/// follow. `day_first` settles what `01/02/2024` means.
std::optional<double> parse_date(std::string_view cell, bool day_first);

/// Whether the cell is a number, a date or a time in any convention.
bool is_value(std::string_view cell);

bool is_ascii(std::string_view text);
/// Unicode's form NFC, which is equal for an accent typed with its letter and after it.
std::string composed(std::string_view text);
/// Equal for cells that differ only in letter case or width, or in how a number is written.
std::string loose_spelling(std::string_view cell);

/// In quotes, shortened and without control characters, for a message.
std::string quote_cell(std::string_view cell);

/// The usual words for a missing value and the user's own, which match numbers by value.
class MissingValues {
 public:
  explicit MissingValues(std::vector<std::string> own);

  bool has(std::string_view cell) const { return is_missing_word(cell) || has_own(cell); }
  bool has_own(std::string_view cell) const;
  bool has(double number) const {
    for (const double own : numbers_)
      if (own == number) return true;
    return false;
  }

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

}  // namespace brood
