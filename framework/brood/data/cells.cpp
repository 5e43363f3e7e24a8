#include "brood/data/cells.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace brood {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter; }
bool is_letter(char letter) { return lower(letter) >= 'a' && lower(letter) <= 'z'; }
bool same_word(std::string_view cell, std::string_view lower_case) {
  return std::ranges::equal(cell, lower_case, {}, lower);
}

/// Consumes a cell from the front.
struct Scanner {
  std::string_view rest;

  bool take(std::string_view lower_case) {
    const bool found = same_word(rest.substr(0, lower_case.size()), lower_case);
    if (found) rest.remove_prefix(lower_case.size());
    return found;
  }
  /// Returns the letter taken, or 0.
  char take_any(std::string_view letters) {
    if (rest.empty() || letters.find(rest.front()) == letters.npos) return 0;
    const char letter = rest.front();
    rest.remove_prefix(1);
    return letter;
  }
  [[gnu::always_inline]] std::string_view take_while(bool (*wanted)(char)) {
    const auto run = rest.substr(0, std::ranges::find_if_not(rest, wanted) - rest.begin());
    rest.remove_prefix(run.size());
    return run;
  }
  /// A whole number of `least` to `most` digits, or -1.
  int take_number(std::size_t least, std::size_t most) {
    const std::string_view digits = take_while(is_digit);
    if (digits.size() < least || digits.size() > most) return -1;
    int number = 0;
    for (const char digit : digits) number = 10 * number + (digit - '0');
    return number;
  }
};

/// Rewrites the number as from_chars wants it.
std::optional<double> parse_local_number(std::string_view cell, bool decimal_comma) {
  Scanner scanner{cell};
  std::string plain;
  if (scanner.take("-") || scanner.take("\u2212"))
    plain = "-";
  else
    scanner.take("+");
  const std::string_view lead = scanner.take_while(is_digit);
  plain += lead;
  const bool may_group = !lead.empty() && lead.size() <= 3 && lead.front() != '0';
  while (may_group && (scanner.take_any(decimal_comma ? ". '" : ", '") != 0 ||
                       scanner.take("\u00A0") || scanner.take("\u202F"))) {
    const std::string_view group = scanner.take_while(is_digit);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (scanner.take(decimal_comma ? "," : ".")) {
    const std::string_view fraction = scanner.take_while(is_digit);
    if (fraction.empty() && decimal_comma) return std::nullopt;
    (plain += '.') += fraction;
  }
  if (!scanner.rest.empty() && lower(scanner.rest.front()) != 'e') return std::nullopt;
  return parse_plain_number(plain += scanner.rest);
}

/// As spreadsheets format money and shares: $12, -$12, 12 €, 12%, and (12) or 12- for -12.
std::optional<double> parse_formatted_number(std::string_view cell, bool decimal_comma) {
  const std::size_t size = cell.size();
  const auto strip = [&](std::string_view front, std::string_view back) {
    const bool found =
        cell.size() > front.size() + back.size() && cell.starts_with(front) && cell.ends_with(back);
    if (found) cell = cell.substr(front.size(), cell.size() - front.size() - back.size());
    return found;
  };
  const bool negative = strip("(", ")") || strip("-", "") || strip("", "-");
  for (const std::string_view unit : {"$", "€", "£", "¥", "%"}) {
    if (strip(unit, ""))
      strip(" ", "");
    else if (strip("", unit) && !strip("", " "))
      strip("", "\u00A0");
  }
  if (cell.size() == size || (negative && cell.starts_with('-'))) return std::nullopt;
  const auto number = parse_local_number(cell, decimal_comma);
  return number && negative ? -*number : number;
}

std::optional<double> take_time(Scanner& scanner) {
  int hour = scanner.take_number(1, 2);
  const char mark = scanner.take_any(":.");
  const int minute = scanner.take_number(2, 2);
  const bool has_seconds = scanner.take_any({&mark, 1}) != 0;
  double second = has_seconds ? scanner.take_number(2, 2) : 0;
  if (mark == 0 || (mark == '.' && !has_seconds) || hour < 0 || minute < 0 || minute > 59 ||
      second < 0 || second > 60)
    return std::nullopt;
  if (mark == ':' && scanner.take_any(".,") != 0)
    second += parse_plain_number("0." + std::string(scanner.take_while(is_digit))).value_or(0);
  scanner.take(" ");
  if (scanner.take("am"))
    hour %= 12;
  else if (scanner.take("pm"))
    hour = hour % 12 + 12;
  return hour + minute / 60.0 + second / 3600;
}

/// Hours ahead of UTC; 0 if no zone follows.
std::optional<double> take_zone(Scanner& scanner) {
  if (!scanner.take("z")) scanner.take("utc");
  const char sign = scanner.take_any("+-");
  if (sign == 0) return 0;
  const bool compact = scanner.rest.size() == 4 && is_digit(scanner.rest[2]);
  int clock = compact ? scanner.take_number(4, 4) : scanner.take_number(1, 2) * 100;
  if (clock < 0) return std::nullopt;
  if (scanner.take(":")) clock += scanner.take_number(2, 2);
  const int minutes = clock / 100 * 60 + clock % 100;
  return (sign == '-' ? -minutes : minutes) / 60.0;
}

/// The time after a date. ISO 8601 may leave out the colons, or all but the hour.
std::optional<double> take_time_of_day(Scanner& scanner, bool is_iso) {
  Scanner ahead = scanner;
  const std::string_view digits = ahead.take_while(is_digit);
  if (!is_iso || (digits.size() <= 2 && ahead.take_any(":.") != 0)) return take_time(scanner);
  if (digits.empty() || digits.size() > 6 || digits.size() % 2 != 0) return std::nullopt;
  const std::string all = std::string(digits) + "0000";
  std::string clock = fmt::format("{}:{}:{}", all.substr(0, 2), all.substr(2, 2), all.substr(4, 2));
  if (digits.size() == 6 && ahead.take_any(".,") != 0) (clock += '.') += ahead.take_while(is_digit);
  Scanner with_colons{clock};
  scanner = ahead;
  return take_time(with_colons);
}

struct DatePart {
  int number = -1;
  std::size_t digits = 0;  ///< 0 for the name of a month.
};

DatePart take_date_part(Scanner& scanner) {
  static constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string_view word = scanner.take_while(is_letter);
  for (int month = 0; word.size() >= 3 && month < 12; ++month)
    if (same_word(word, months[month].substr(0, word.size()))) return {month + 1, 0};
  if (!word.empty()) return {};
  const std::size_t before = scanner.rest.size();
  const int number = scanner.take_number(1, 4);
  return {number, before - scanner.rest.size()};
}

std::optional<double> days_since_1970(std::chrono::year_month_day date) {
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// ISO 8601's 2024-01, 2024-031, 20240131, 2024-W05-3 and 2024W053. Codes look much the same, so
/// the year must be a likely one.
std::optional<double> take_short_day(Scanner& scanner) {
  using namespace std::chrono;
  Scanner first{scanner.rest.substr(0, 4)};
  const year in(first.take_number(4, 4));
  if (in < year(1800) || in >= year(2200)) return std::nullopt;
  scanner.rest.remove_prefix(4);
  const bool hyphen = scanner.take("-");
  const bool weeks = scanner.take_any("W") != 0;
  const std::size_t before = scanner.rest.size();
  int number = scanner.take_number(2, 4);
  const std::size_t digits = before - scanner.rest.size();
  if (number < 1) return std::nullopt;
  if (weeks) {
    if (digits == 2) number = 10 * number + (scanner.take("-") ? scanner.take_number(1, 1) : 1);
    const int day = number % 10;
    // A week belongs to the year of its Thursday.
    const sys_days thursday = sys_days(in / January / Thursday[1]) + days(7 * (number / 10 - 1));
    if (day < 1 || day > 7 || year_month_day(thursday).year() != in) return std::nullopt;
    return days_since_1970(thursday + days(day - 4));
  }
  if (!hyphen)
    return digits == 4 ? days_since_1970(in / (number / 100) / (number % 100)) : std::nullopt;
  if (digits == 2) return scanner.rest.empty() ? days_since_1970(in / number / 1) : std::nullopt;
  const year_month_day date = sys_days(in / January / 1) + days(number - 1);
  return digits == 3 && date.year() == in ? days_since_1970(date) : std::nullopt;
}

std::optional<double> take_day(Scanner& scanner, bool day_first) {
  // The commonest form, 2024-01-31, without the search below.
  if (const std::string_view text = scanner.rest;
      text.size() >= 10 && text[4] == '-' && text[7] == '-') {
    Scanner iso{text};
    const int year = iso.take_number(4, 4);
    const int month = iso.take("-") ? iso.take_number(2, 2) : -1;
    const int day = iso.take("-") ? iso.take_number(2, 2) : -1;
    if (std::min({year, month, day}) >= 0) {
      scanner = iso;
      return days_since_1970(std::chrono::year(year) / month / day);
    }
  }
  DatePart day = take_date_part(scanner);
  const char mark = scanner.take_any("-/. ");
  if (day.number < 0 || mark == 0) return std::nullopt;
  DatePart month = take_date_part(scanner);
  if (mark == ' ') scanner.take(",");
  if (month.number < 0 || scanner.take_any({&mark, 1}) == 0) return std::nullopt;
  DatePart year = take_date_part(scanner);

  if (day.digits == 4)
    std::swap(day, year);
  else if (day.digits == 0 || (month.digits != 0 && !day_first))
    std::swap(day, month);
  // 18.00.00 is a time, and 1 2 2024 is three numbers.
  if (year.digits != 4 && (year.digits != 2 || mark == '.')) return std::nullopt;
  if ((mark == ' ' && month.digits != 0) || day.digits == 0 || day.digits > 2 || month.digits > 2)
    return std::nullopt;
  if (year.digits == 2) year.number += year.number < 69 ? 2000 : 1900;  // as POSIX does
  return days_since_1970(std::chrono::year(year.number) / month.number / day.number);
}

/// Bytes that are not UTF-8, as a command line may hold, stay as they are.
std::string unicode_form(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<void, decltype(&std::free)> owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
}

}  // namespace

bool is_missing_word(std::string_view cell) {
  // "Na" is sodium, and "None" is often a category.
  return cell.empty() || cell == "?" || cell == "NA" || cell == "<NA>" || cell == "#N/A" ||
         same_word(cell, "n/a") || same_word(cell, "nan") || same_word(cell, "null");
}

bool has_group_after(std::string_view cell, char mark) {
  const std::size_t last = cell.rfind(mark);
  return last != cell.npos && Scanner{cell.substr(last + 1)}.take_while(is_digit).size() == 3;
}

std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
  if (const double number = parse_short_number(cell, decimal_comma ? ',' : '.');
      !std::isnan(number))
    return number;
  if (!decimal_comma)
    if (const auto number = parse_plain_number(cell)) return number;
  const char thousands = decimal_comma ? '.' : ',';
  if (std::ranges::none_of(cell, is_digit) ||
      (cell.find(thousands) != cell.npos && !has_group_after(cell, thousands)))
    return std::nullopt;
  const auto number = parse_local_number(cell, decimal_comma);
  return number ? number : parse_formatted_number(cell, decimal_comma);
}

std::optional<double> parse_any_number(std::string_view cell) {
  const auto number = parse_number(cell, false);
  return number ? number : parse_number(cell, true);
}

std::optional<double> parse_time(std::string_view cell) {
  Scanner scanner{cell};
  scanner.take_any("T");
  const auto hours = take_time(scanner);
  if (!hours || scanner.rest.empty()) return hours;
  // 08:00-12:00 is more often a span of time than a time in a zone.
  const auto zone = scanner.rest.front() == '-' ? std::nullopt : take_zone(scanner);
  if (!zone || !scanner.rest.empty()) return std::nullopt;
  return std::fmod(*hours - *zone + 24, 24);
}

std::optional<double> parse_date(std::string_view cell, bool day_first) {
  Scanner scanner{cell};
  auto day = take_day(scanner, day_first);
  if (!day) day = take_short_day(scanner = {cell});
  if (!day || scanner.rest.empty()) return day;
  const char mark = scanner.take_any("T ");
  if (mark == 0) return std::nullopt;
  const auto hours = take_time_of_day(scanner, mark == 'T');
  const auto zone = take_zone(scanner);
  if (!hours || !zone || !scanner.rest.empty()) return std::nullopt;
  return *day + (*hours - *zone) / 24;
}

bool is_value(std::string_view cell) {
  return parse_any_number(cell) || parse_date(cell, true) || parse_date(cell, false) ||
         parse_time(cell);
}

bool is_ascii(std::string_view bytes) {
  std::uint64_t seen = 0;
  for (; bytes.size() >= sizeof seen; bytes.remove_prefix(sizeof seen)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    seen |= word;
  }
  for (const unsigned char byte : bytes) seen |= byte;
  return (seen & 0x8080808080808080) == 0;
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : unicode_form(text, 0);
}

std::string loose_spelling(std::string_view cell) {
  if (const auto number = parse_any_number(cell)) return fmt::to_string(*number + 0.0);
  if (!is_ascii(cell)) return unicode_form(cell, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
  std::string spelling(cell);
  std::ranges::transform(spelling, spelling.begin(), lower);
  return spelling;
}

std::string quote_cell(std::string_view cell) {
  constexpr std::size_t longest = 40;
  std::size_t size = std::min(cell.size(), longest);
  while (size < cell.size() && (cell[size] & 0xC0) == 0x80) ++size;  // keep a character whole
  std::string shown(cell.substr(0, size));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return fmt::format("\"{}{}\"", shown, size < cell.size() ? "..." : "");
}

MissingValues::MissingValues(std::vector<std::string> own) : words_(std::move(own)) {
  for (std::string& word : words_) {
    word = composed(word);
    if (const auto number = parse_any_number(word)) numbers_.push_back(*number);
  }
}

bool MissingValues::has_own(std::string_view cell) const {
  if (words_.empty()) return false;
  if (std::ranges::find(words_, composed(cell)) != words_.end()) return true;
  if (numbers_.empty()) return false;
  const auto number = parse_any_number(cell);
  return number && has(*number);
}

}  // namespace brood
