#include "brood/data/column_types.hpp"

#include <algorithm>
#include <cmath>

namespace brood {
namespace {

constexpr std::size_t few_words = 3;
constexpr std::size_t many_values = 13;

/// How many cells read only with a convention, and only without it.
struct Counts {
  std::size_t yes = 0;
  std::size_t no = 0;
};

/// As the column shows it, or else as the rest of the file does if that agrees with itself.
Convention settle(const Counts& own, const Counts& file) {
  if (own.yes + own.no > 0) return {own.yes > own.no, Basis::shown};
  if ((file.yes > 0) != (file.no > 0)) return {file.yes > 0, Basis::shown};
  return {};
}

/// What the cells of one column can be read as.
struct Evidence {
  std::size_t numbers = 0;
  std::size_t dates = 0;
  std::size_t times = 0;
  std::size_t words = 0;
  std::size_t compact_dates = 0;  ///< Among the numbers: 20240131.
  Counts marks;                   ///< For a decimal comma.
  Counts orders;                  ///< For the month first.
  bool open_comma = false;        ///< 1,234
  bool open_point = false;        ///< 1.234
  bool has_short_whole = false;   ///< 10 to 999
  bool has_dotted_date = false;
  // Counted only as far as the rules need.
  std::vector<std::string_view> distinct_words;
  std::vector<std::string_view> distinct_values;

  void add(std::string_view cell) {
    const bool is_word = !add_number(cell) && !add_date(cell) && !add_time(cell);
    if (is_word) ++words;
    auto& distinct = is_word ? distinct_words : distinct_values;
    if (distinct.size() < many_values && std::ranges::find(distinct, cell) == distinct.end())
      distinct.push_back(cell);
  }

  bool add_number(std::string_view cell) {
    const auto with_point = parse_number(cell, false);
    const auto with_comma = parse_number(cell, true);
    if (!with_point && !with_comma) return false;
    ++numbers;
    if (!with_comma) ++marks.no;
    if (!with_point) ++marks.yes;
    if (!with_point || !with_comma) return true;
    if (*with_point != *with_comma)
      (cell.find(',') != cell.npos ? open_comma : open_point) = true;
    else if (std::abs(*with_point) >= 10 && std::abs(*with_point) < 1000)
      has_short_whole = true;
    else if (cell.size() == 8 && parse_date(cell, true))
      ++compact_dates;
    return true;
  }

  bool add_date(std::string_view cell) {
    const auto day_first = parse_date(cell, true);
    const auto month_first = parse_date(cell, false);
    if (!day_first && !month_first) return false;
    ++dates;
    if (!month_first) ++orders.no;
    if (!day_first) ++orders.yes;
    if (cell.find('.') <= 2) has_dotted_date = true;
    return true;
  }

  bool add_time(std::string_view cell) {
    if (!parse_time(cell)) return false;
    ++times;
    return true;
  }

  /// A column of values with a few other cells keeps its type, so that those cells are reported.
  /// One such as 2, 3, 4, 5more, or a mix of many codes, is text.
  CellType type() const {
    const std::size_t all = numbers + dates + times + words;
    if (all == 0) return CellType::unknown;
    const std::size_t values = std::max({numbers, dates, times});
    const std::size_t others = all - values;
    const bool slips = values > others && (others <= 2 || 20 * others <= all);
    const bool markers = others == words && distinct_words.size() <= few_words &&
                         distinct_values.size() >= many_values;
    if (!slips && !markers) return CellType::text;
    if (values == numbers)
      return numbers > 1 && compact_dates == numbers ? CellType::date : CellType::number;
    return values == dates ? CellType::date : CellType::time;
  }
};

}  // namespace

std::vector<Column> guess_columns(std::span<const Record> rows, const Shape& shape,
                                  const MissingValues& missing) {
  std::vector<Evidence> evidence(shape.width);
  for (const Record& row : rows)
    for (std::size_t i = 0; i < shape.width && row.fits(shape.width); ++i)
      if (!missing.has(row.cells[i])) evidence[i].add(row.cells[i]);

  Evidence file;
  for (const Evidence& own : evidence) {
    if (own.type() == CellType::text) continue;
    file.marks = {file.marks.yes + own.marks.yes, file.marks.no + own.marks.no};
    file.orders = {file.orders.yes + own.orders.yes, file.orders.no + own.orders.no};
  }

  std::vector<Column> columns;
  for (const Evidence& own : evidence) {
    columns.push_back({shape.names[columns.size()], columns.size(), own.type()});
    Column& column = columns.back();
    column.decimal_comma = settle(own.marks, file.marks);
    if (column.decimal_comma.basis == Basis::open) {
      // Spreadsheets write semicolons where the decimal mark is a comma. The usual mark is taken
      // for 1.234 or 1,234, unless a number such as 987 stands beside it.
      const bool usual = shape.separator == ';';
      column.decimal_comma.value = own.open_comma || usual;
      if (file.marks.yes + file.marks.no == 0 && !own.has_short_whole &&
          (usual ? own.open_comma && !own.open_point : own.open_point && !own.open_comma))
        column.decimal_comma.basis = Basis::shown;
    }
    column.month_first = settle(own.orders, file.orders);
    if (column.month_first.basis == Basis::open && own.has_dotted_date)
      column.month_first.basis = Basis::shown;  // nobody writes 01.02.2024 for January
  }
  return columns;
}

void guess_type(Column& column, std::string_view cell) {
  Evidence evidence;
  evidence.add(cell);
  column.type = evidence.type();
}

}  // namespace brood
