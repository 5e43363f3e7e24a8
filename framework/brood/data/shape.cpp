#include "brood/data/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace brood {
namespace {

constexpr std::size_t records_examined = 400;
constexpr std::size_t most_title_rows = 100;

struct Width {
  std::size_t cells = 0;
  std::size_t records = 0;  ///< That fit it.
};

/// The smallest of the widths that most records fit; on a tie, one that the last record fits.
Width commonest_width(std::span<const Record> records) {
  std::map<std::size_t, std::size_t> fitting;
  for (const Record& record : records)
    if (record.fault.empty()) fitting[record.filled()] = 0;
  Width best;
  for (auto& [width, count] : fitting) {
    for (const Record& record : records)
      if (record.fault.empty() && record.fits(width) && !(record.is_remark() && width == 1))
        ++count;
    // Titles are narrow and may outnumber the rows of a small table.
    const bool beats_titles = best.cells == 1 && count > 1 && records.back().fits(width);
    if (count > best.records || best.cells == 0 || beats_titles) best = {width, count};
  }
  return best;
}

/// Whether the cell looks like several cells joined by some other separator.
bool is_joined(std::string_view cell) {
  constexpr std::string_view separators = ",;\t| ";
  if (cell.find_first_of(separators) == cell.npos || is_value(cell)) return false;
  if (separators.find(cell.back()) != cell.npos) return true;
  int numbers = 0;
  while (!cell.empty() && numbers < 2) {
    const std::size_t end = std::min(cell.find_first_of(separators), cell.size());
    const std::string_view piece = cell.substr(0, end);
    if (parse_number(piece) || (!piece.empty() && is_missing_word(piece))) ++numbers;
    cell.remove_prefix(std::min(end + 1, cell.size()));
  }
  return numbers == 2;
}

double separator_merit(std::span<const Record> records) {
  const Width width = commonest_width(records);
  if (width.cells < 2) return 0;
  double joined = 0;
  for (const Record& record : records)
    if (record.fault.empty() && record.fits(width.cells))
      joined += std::ranges::count_if(record.cells, is_joined);
  return (width.records - joined / width.cells) / records.size();
}

bool is_whole(double value) { return value == std::trunc(value); }

/// Judges whether a record is like the rows of a table or like the names above them.
class HeaderJudge {
 public:
  HeaderJudge(std::span<const Record> records, std::size_t width, const MissingValues& missing,
              const Expected& expected)
      : columns_(width), missing_(missing), expected_(expected) {
    for (const Record& record : records)
      for (std::size_t i = 0; i < width && record.fits(width); ++i) {
        const std::string_view cell = record.cells[i];
        if (missing.has(cell)) continue;
        Contents& column = columns_[i];
        if (is_value(cell)) {
          ++column.values;
        } else {
          ++column.words;
          ++column.counts[cell];
        }
      }
    used_columns_ = std::ranges::count_if(
        columns_, [](const Contents& column) { return column.values + column.words > 0; });
  }

  bool is_row(const Record& record) const {
    const Votes votes = vote(record);
    return record.fits(columns_.size()) && is_dense(record) && votes.row > votes.header &&
           !has_numbered_names(record);
  }

  /// 0 if it cannot be the header.
  std::size_t header_merit(const Record& record) const {
    if (!is_dense(record)) return 0;
    if (has_numbered_names(record)) return record.filled();
    const Votes votes = vote(record);
    return votes.header > votes.row ? votes.header - votes.row : 0;
  }

  bool is_title(const Record& record) const {
    if (record.fits(columns_.size())) {
      const Votes votes = vote(record);
      return record.filled() == 1 && columns_.size() > 1 && votes.row == 0;
    }
    const auto values = std::ranges::count_if(record.cells, is_value);
    return record.is_remark() ||
           (2 * values <= std::ssize(record.cells) && vote(record).row == 0) ||
           (record.cell(0).ends_with(':') && !is_value(record.cell(0)));
  }

  /// Whether the first of `rows` may be names that are numbers, such as 400,410,class or 0,1,2.
  bool is_doubtful(std::span<const Record> rows) const {
    constexpr std::size_t least_rows = 8;
    constexpr std::size_t most_examined = 64;
    const Record& first = rows.front();
    if (rows.size() < least_rows || !first.fits(columns_.size())) return false;
    std::vector<double> numbers;
    std::size_t odd = 0;
    bool has_slip = false;  // a word above numbers, which is reported as such
    for (std::size_t i = 0; i < std::min(columns_.size(), most_examined); ++i) {
      if (missing_.has(first.cells[i])) continue;
      const auto number = parse_any_number(first.cells[i]);
      has_slip = has_slip || (!number && columns_[i].holds_values() && !is_value(first.cells[i]));
      if (!number) continue;
      if (std::ranges::count(numbers, *number) > 0) return false;
      numbers.push_back(*number);
      odd += is_odd(*number, i, rows.subspan(1)) ? 1 : 0;
    }
    const std::size_t odd_words = vote(first).header;
    const bool ordered =
        std::ranges::is_sorted(numbers) || std::ranges::is_sorted(numbers, std::greater());
    return 2 * (odd + odd_words) > std::min(used_columns_, most_examined) ||
           (odd_words > 0 && ordered && numbers.size() > 1 && !has_slip &&
            (odd > 0 || std::ranges::all_of(numbers, is_whole)));
  }

 private:
  /// Far outside the column's other numbers, or whole where few of them are.
  bool is_odd(double number, std::size_t position, std::span<const Record> rows) const {
    std::vector<double> others;
    for (const Record& row : rows.first(std::min<std::size_t>(rows.size(), 50)))
      if (const auto other = parse_any_number(row.cell(position))) others.push_back(*other);
    if (others.empty()) return false;
    const auto [min, max] = std::ranges::minmax(others);
    return std::abs(number - (min + max) / 2) > max - min ||
           (is_whole(number) && 4 * std::ranges::count_if(others, is_whole) < std::ssize(others));
  }

  struct Contents {
    std::size_t values = 0;
    std::size_t words = 0;
    std::unordered_map<std::string_view, std::size_t> counts;

    bool holds_values() const { return values > 0 && values >= words; }
    bool holds_categories() const { return words > 2 && 2 * counts.size() <= words + 3; }
    bool repeats(std::string_view word) const {
      const auto found = counts.find(word);
      return found != counts.end() && found->second > 1;
    }
  };
  struct Votes {
    std::size_t row = 0;
    std::size_t header = 0;
  };

  bool is_dense(const Record& record) const {
    const std::size_t empty = std::ranges::count(record.cells, "");
    const std::size_t real = record.cells.size() - empty;
    // The index column that data frames write has no name.
    return 2 * real > used_columns_ || (real + 1 == used_columns_ && record.cell(0).empty());
  }

  Votes vote(const Record& record) const {
    Votes votes;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::string_view cell = record.cell(i);
      const Contents& column = columns_[i];
      if (missing_.has(cell)) continue;
      if (column.holds_values())
        ++(is_value(cell) ? votes.row : votes.header);
      else if (column.repeats(cell) || expected_.categories.contains(cell))
        ++votes.row;
      else if (column.holds_categories())
        ++votes.header;
    }
    return votes;
  }

  /// A data frame's 0,1,2,3, or years or wavelengths beside a word: 2019,2020,2021,total.
  bool has_numbered_names(const Record& record) const {
    std::vector<double> numbers;
    for (const std::string_view cell : record.cells)
      if (const auto number = parse_number(cell)) numbers.push_back(*number);
    const bool rise = std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end();
    const Votes votes = vote(record);
    if (numbers.size() < 2 || !rise || votes.row > numbers.size()) return false;
    const auto apart = [](double left, double right) { return right - left != 1; };
    const bool count = std::ranges::adjacent_find(numbers, apart) == numbers.end();
    if (votes.header == 0) return count && numbers[0] == 0 && numbers.size() >= 4;
    constexpr double least_year = 1000;
    return numbers.size() >= 8 || (count && (numbers[0] == 0 || numbers[0] >= least_year));
  }

  std::vector<Contents> columns_;
  std::size_t used_columns_ = 0;
  const MissingValues& missing_;
  const Expected& expected_;
};

/// The row that has most of the names. Names that are all numbers must all be there, above any row.
std::optional<std::size_t> find_names(std::span<const Record> top,
                                      const std::vector<std::string>& names,
                                      const HeaderJudge& judge) {
  const bool numbered = std::ranges::all_of(names, is_value);
  std::unordered_set<std::string> wanted;
  for (const std::string& name : names)
    if (numbered || !is_value(name)) wanted.insert(loose_name(name));
  for (std::size_t i = 0; i < top.size() && !wanted.empty(); ++i) {
    std::unordered_set<std::string> found;
    for (const std::string_view cell : top[i].cells) {
      if (!numbered && parse_any_number(cell)) continue;
      if (std::string name = loose_name(cell); wanted.contains(name)) found.insert(std::move(name));
    }
    if (numbered ? found.size() == wanted.size() : 2 * found.size() > wanted.size()) return i;
    if (numbered && judge.is_row(top[i])) break;
  }
  return std::nullopt;
}

std::optional<std::size_t> find_header(std::span<const Record> top, std::size_t width,
                                       const HeaderJudge& judge) {
  std::optional<std::size_t> header;
  std::size_t best = 0;
  std::size_t row = 0;
  for (; row < top.size() && !judge.is_row(top[row]); ++row) {
    const std::size_t merit = top[row].fits(width) ? judge.header_merit(top[row]) : 0;
    if (merit <= best) continue;
    best = merit;
    header = row;
  }
  if (header || row == 0) return header;
  // A header with a name too few or too many is a fault to report, not a title to skip.
  const Record& above = top[row - 1];
  const bool near =
      above.filled() > 1 && above.filled() + 1 >= width && above.filled() <= width + 1;
  if (near && !above.is_remark() && judge.header_merit(above) > 0) return row - 1;
  return std::nullopt;
}

/// The header's names set the width, unless most rows fill columns that it leaves unnamed.
std::size_t width_under(const Record& header, std::span<const Record> rows, std::size_t width) {
  const std::size_t wider = std::ranges::count_if(
      rows, [&](const Record& row) { return row.filled() > header.filled(); });
  return header.fits(width) && 2 * wider > rows.size() ? width : header.filled();
}

/// R's write.table names every column but the first, which tells the rows apart. Between commas,
/// the extra cell may be the end of a number such as 2,5, so there the names must be in quotes.
bool has_row_names(const Record& header, std::span<const Record> rows, char separator) {
  const std::size_t width = header.cells.size() + 1;
  std::unordered_set<std::string_view> names;
  for (const Record& row : rows) {
    if (row.cells.size() != width || !names.insert(row.cells[0]).second) return false;
    const auto number = parse_number(row.cells[0]);
    if (!row.starts_quoted && (separator == ',' || (number && *number != names.size())))
      return false;
  }
  return std::ranges::any_of(rows, [&](const Record& row) { return row.filled() == width; });
}

}  // namespace

std::string loose_name(std::string_view name) {
  name = trimmed(name);
  return loose_spelling(name.starts_with("# ") ? trimmed(name.substr(1)) : name);
}

std::vector<std::string> unique_names(std::span<const std::string_view> given, std::size_t width) {
  std::vector<std::string> names;
  std::unordered_set<std::string> taken;
  for (std::size_t i = 0; i < width; ++i) {
    std::string name(i < given.size() ? given[i] : "");
    if (i == 0 && name.starts_with("# ")) name.erase(0, 2);  // as numpy.savetxt writes it
    if (name.empty()) name = fmt::format("column{}", i + 1);
    while (!taken.insert(name).second) name += fmt::format("_{}", i + 1);
    names.push_back(std::move(name));
  }
  return names;
}

char guess_separator(const RecordReader& reader, const Expected& expected) {
  const auto is_one_cell = [](const Record& record) {
    return record.filled() == 1 && (record.cells[0].find_first_of(", \t") == std::string::npos ||
                                    parse_number(record.cells[0], true));
  };
  if (expected.has_decimal_comma &&
      std::ranges::all_of(reader.peek(';', records_examined), is_one_cell))
    return ';';
  std::string separators = "\t;|, ";
  if (separators.find(expected.separator) == separators.npos)
    separators.insert(0, 1, expected.separator);
  char best = ',';
  double best_merit = 0;
  for (const char separator : separators) {
    const std::vector<Record> records = reader.peek(separator, records_examined);
    if (!records.empty() && records[0].fault == too_many_columns && best_merit == 0)
      best = separator;
    // Ordinary text has spaces, so they must do clearly better.
    const double merit = separator_merit(records) * (separator == ' ' ? 0.7 : 1);
    if (merit <= best_merit) continue;
    best = separator;
    best_merit = merit;
  }
  return best;
}

Shape guess_shape(const RecordReader& reader, std::span<const Record> records, char separator,
                  const std::string& header, const MissingValues& missing,
                  const Expected& expected) {
  const auto sample = records.first(std::min(records.size(), records_examined));
  const auto top = records.first(std::min(records.size(), most_title_rows));
  Shape shape{.separator = separator, .width = commonest_width(sample).cells};
  const HeaderJudge judge(sample, shape.width, missing, expected);

  std::optional<std::size_t> names_at;
  if (header != "no") names_at = find_names(top, expected.names, judge);
  if (header != "no" && !names_at) names_at = find_header(top, shape.width, judge);
  if (names_at)
    shape.title_rows = *names_at;
  else
    while (shape.title_rows + 1 < top.size() && judge.is_title(top[shape.title_rows]))
      ++shape.title_rows;
  shape.has_header = names_at || header == "yes";

  const auto rows = records.subspan(shape.first_row());
  if (header == "auto" && !shape.has_header && judge.is_doubtful(rows))
    reader.refuse(rows[0].line,
                  "this row is unlike the others, and may hold the names of the columns; give "
                  "--header yes if it does, or --header no if it is data");
  std::vector<std::string_view> names;
  if (shape.has_header) {
    const Record& above = records[shape.title_rows];
    names = above.cells;
    shape.has_row_names = has_row_names(above, rows, separator);
    if (shape.has_row_names) names.insert(names.begin(), "");
    shape.width = shape.has_row_names ? names.size() : width_under(above, rows, shape.width);
  } else {
    shape.width = commonest_width(rows).cells;
  }
  shape.names = unique_names(names, shape.width);
  shape.padded_width = most_columns;
  for (const Record& row : rows)
    if (row.fits(shape.width)) shape.padded_width = std::min(shape.padded_width, row.cells.size());
  return shape;
}

}  // namespace brood
