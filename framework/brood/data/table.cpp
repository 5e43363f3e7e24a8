#include "brood/data/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "brood/core/error.hpp"
#include "brood/data/column_types.hpp"

namespace brood {
namespace {

constexpr float absent = std::numeric_limits<float>::quiet_NaN();
constexpr std::array<std::pair<char, std::string_view>, 5> separators{
    {{',', "comma"}, {';', "semicolon"}, {'\t', "tab"}, {' ', "space"}, {'|', "bar"}}};

char separator_named(const std::string& name) {
  for (const auto& [separator, known] : separators)
    if (name == known) return separator;
  if (name == "\\t") return '\t';
  if (name.size() == 1 && name.find_first_of("\"\r\n") == name.npos && name[0] != 0) return name[0];
  throw InputError(
      fmt::format("the separator must be auto, comma, semicolon, tab, space, bar or one "
                  "character, not {}",
                  quote_cell(name)),
      "separator");
}

/// Appends cells to a column.
class ColumnFiller {
 public:
  ColumnFiller(Column& column, const MissingValues& missing, const RecordReader& reader)
      : column_(column), missing_(missing), reader_(reader) {
    for (const std::string& text : column.texts) codes_.emplace(text, codes_.size());
    column.first_lines.resize(column.texts.size());
  }

  void add(const Record& record) {
    const std::string_view cell = record.cell(column_.position);
    const bool is_plain = column_.type == CellType::number && !column_.mark_in_doubt;
    const double number =
        is_plain ? parse_short_number(cell, column_.decimal_comma ? ',' : '.') : absent;
    if (std::isnan(number))
      column_.values.push_back(value(cell, record.line));
    else
      column_.values.push_back(missing_.has(number) ? absent : static_cast<float>(number));
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  [[gnu::noinline]] float value(std::string_view cell, std::size_t line) {
    if (column_.type == CellType::number)
      if (const auto number = parse_number(cell, column_.decimal_comma)) {
        if (missing_.has(*number)) return absent;
        if (std::abs(*number) > largest_number || column_.mark_in_doubt) check(*number, cell, line);
        return static_cast<float>(*number);
      }
    if (missing_.has(cell)) return absent;
    if (column_.type == CellType::text) return code(cell, line);
    if (column_.type == CellType::unknown) {
      guess_type(column_, cell);
      return value(cell, line);
    }
    std::optional<double> moment;
    if (column_.type == CellType::date) moment = parse_date(cell, column_.day_first);
    if (column_.type == CellType::time) moment = parse_time(cell);
    if (!moment) refuse_word(cell, line);
    return static_cast<float>(moment.value_or(0));
  }

  float code(std::string_view cell, std::size_t line) {
    if (const auto found = codes_.find(cell); found != codes_.end()) return found->second;
    if (codes_.size() >= Column::most_texts) {
      constexpr std::uint32_t exact_floats = 1 << 24;
      std::uint32_t hash = 0;
      for (const unsigned char letter : cell) hash = (hash ^ letter) * 0x01000193 + 1;
      return Column::most_texts + hash % (exact_floats - Column::most_texts);
    }
    column_.texts.emplace_back(cell);
    column_.first_lines.push_back(line);
    return codes_.emplace(cell, codes_.size()).first->second;
  }

  void check(double number, std::string_view cell, std::size_t line) const {
    if (std::abs(number) > largest_number)
      reader_.refuse(line, fmt::format("{} in column {} is beyond the limit of {}; if it marks a "
                                       "missing value, give it to --missing",
                                       quote_cell(cell), quote_cell(column_.name), largest_number));
    if (cell.find(',') != cell.npos)
      reader_.refuse(line, fmt::format("the comma of {} in column {} may mark decimals or "
                                       "thousands; give --decimal comma or --decimal point",
                                       quote_cell(cell), quote_cell(column_.name)));
  }

  [[noreturn]] void refuse_word(std::string_view cell, std::size_t line) const {
    std::string_view kind = "numbers";
    std::string_view advice = "correct it, or give it to --missing if it marks a missing value";
    if (column_.type == CellType::time) kind = "times";
    if (column_.type == CellType::date) kind = "dates";
    if (column_.type == CellType::number && parse_any_number(cell))
      advice = "it has the other decimal mark (see --decimal)";
    if (column_.type == CellType::date && parse_date(cell, !column_.day_first))
      advice = "it has day and month in the other order (see --date-order)";
    if (cell == column_.name) advice = "the header is repeated here";
    reader_.refuse(line, fmt::format("column {} holds {}, but this cell is {}; {}",
                                     quote_cell(column_.name), kind, quote_cell(cell), advice));
  }

  /// Differences of such numbers still fit a float.
  static constexpr double largest_number = 1e37;

  Column& column_;
  const MissingValues& missing_;
  const RecordReader& reader_;
  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> codes_;
};

std::string wrong_width(const Record& record, const Shape& shape) {
  const std::size_t cells = std::min(record.cells.size(), std::max(record.filled(), shape.width));
  return fmt::format("this row has {} {}, but {} {} (separator: {})", cells,
                     cells == 1 ? "cell" : "cells",
                     shape.has_header ? "the header has" : "the other rows have", shape.width,
                     separator_name(shape.separator));
}

}  // namespace

void ReadOptions::declare(Parameters& parameters) {
  parameters.add("missing", missing, "cells that mark a missing value, besides empty, NA and ?");
  parameters.add("encoding", encoding, "the file's text encoding, such as windows-1252 or utf-16");
  parameters.add("separator", separator, "auto, comma, semicolon, tab, space, or one character");
  parameters.add_choice("header", header, {"auto", "yes", "no"},
                        "whether the table starts with column names");
  parameters.add("skip_lines", skip_lines, {0, 1e9}, "lines to pass over at the top of the file");
  parameters.add_choice("decimal", decimal, {"auto", "point", "comma"}, "the decimal mark");
  parameters.add_choice("date_order", date_order, {"auto", "day_first", "month_first"},
                        "how to read a date such as 01/02/2024");
}

std::string separator_name(char separator) {
  for (const auto& [known, name] : separators)
    if (separator == known) return std::string(name);
  return {separator};
}

TableReader::TableReader(const std::filesystem::path& path, const ReadOptions& options,
                         const std::vector<std::string>& expected_names)
    : records_(path, options.encoding), missing_(options.missing) {
  constexpr std::size_t most_sample_rows = 20'000;
  records_.skip_lines(options.skip_lines);
  char separator = records_.take_separator_line();
  if (options.separator != "auto") separator = separator_named(options.separator);
  if (separator == 0) separator = guess_separator(records_);

  const std::vector<Record> sample = records_.peek(separator, most_sample_rows);
  if (sample.empty()) records_.refuse(options.skip_lines + 1, "the file is empty");
  for (const Record& record : sample)
    if (record.fault != nullptr) records_.refuse(record.line, record.fault);
  shape_ = guess_shape(sample, separator, options.header, missing_, expected_names);
  columns_ = guess_columns(std::span(sample).subspan(shape_.first_row()), shape_, missing_,
                           options.decimal, options.date_order);
  const bool names_alone = sample.size() == 1 && options.header != "no" && expected_names.empty() &&
                           std::ranges::none_of(sample[0].cells, is_value);
  if (shape_.first_row() == sample.size() || names_alone)
    records_.refuse(sample.back().line, "there are no rows under this header");
}

std::size_t TableReader::find(const std::string& name_or_position) const {
  const std::vector<std::string>& names = shape_.names;
  if (const auto exact = std::ranges::find(names, name_or_position); exact != names.end())
    return exact - names.begin();
  if (const auto position = parse_number(name_or_position)) {
    if (*position >= 1 && *position <= names.size() && *position == std::floor(*position))
      return static_cast<std::size_t>(*position) - 1;
    throw InputError(fmt::format("{}: there is no column {}; positions run from 1 to {}", path(),
                                 name_or_position, names.size()));
  }
  const std::string loose = loose_spelling(name_or_position);
  if (std::ranges::count(names, loose, loose_spelling) == 1)
    return std::ranges::find(names, loose, loose_spelling) - names.begin();
  if (shape_.has_header)
    throw InputError(path() + ": " + unknown_name("column", name_or_position, names));
  throw InputError(fmt::format(
      "{}: no header was found, so there is no column {}; give a position from 1 to {}, or "
      "--header yes",
      path(), quote_cell(name_or_position), names.size()));
}

Table TableReader::read(std::vector<Column> columns) {
  Table table{path(), shape_, std::move(columns)};
  std::vector<ColumnFiller> fillers;
  fillers.reserve(table.columns.size());
  for (Column& column : table.columns) fillers.emplace_back(column, missing_, records_);

  Record record;
  for (std::size_t i = 0; i < shape_.first_row(); ++i) records_.next(shape_.separator, record);
  while (records_.next(shape_.separator, record)) {
    if (!record.fits(shape_.width)) {
      if (record.is_remark()) continue;
      records_.refuse(record.line, wrong_width(record, shape_));
    }
    for (ColumnFiller& filler : fillers) filler.add(record);
    ++table.rows;
    table.last_line = record.line;
  }
  return table;
}

}  // namespace brood
