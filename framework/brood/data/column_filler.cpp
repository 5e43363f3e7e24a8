#include "brood/data/column_filler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "brood/data/column_types.hpp"

namespace brood {
namespace {

/// Differences of such numbers still fit a float.
constexpr double largest_number = 1e37;

std::optional<double> parse_month_first(std::string_view cell, bool month_first) {
  return parse_date(cell, !month_first);
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

ColumnFiller::ColumnFiller(Column& column, const MissingValues& missing, const RecordReader& reader)
    : column_(column), position_(column.position), missing_(missing), reader_(reader) {
  for (const bool exact : {true, false})
    for (std::size_t i = 0; i < column.texts.size(); ++i)
      if (!missing.has_own(column.texts[i]))
        codes_.emplace(exact ? column.texts[i] : composed(column.texts[i]), i);
  column.first_lines.resize(column.texts.size());
  choose_quick_path();
}

void ColumnFiller::choose_quick_path() {
  if (column_.type != CellType::number) return;
  constexpr char whole_numbers_alone = '\n';
  const Convention& mark = column_.decimal_comma;
  quick_mark_ = mark.basis == Basis::open ? whole_numbers_alone : mark.value ? ',' : '.';
  is_watching_ = mark.basis == Basis::remembered && doubtful_line_ == 0;
}

double ColumnFiller::value(std::string_view cell, std::size_t line) {
  if (column_.type == CellType::text) return code(cell, line);
  if (column_.type == CellType::number)
    if (const auto read = number(cell, line)) return missing_.has(*read) ? absent : *read;
  if (missing_.has(cell)) return absent;
  if (column_.type == CellType::unknown) {
    guess_type(column_, cell);
    choose_quick_path();
    return value(cell, line);
  }
  std::optional<double> moment;
  if (column_.type == CellType::date) moment = date(cell, line);
  if (column_.type == CellType::time) moment = parse_time(cell);
  if (!moment) refuse_word(cell, line);
  return *moment;
}

std::optional<double> ColumnFiller::number(std::string_view cell, std::size_t line) {
  constexpr std::size_t longest_grouped = 8;  // -123.456
  Convention& mark = column_.decimal_comma;
  if (quick_mark_ == '.' && cell.size() > longest_grouped)
    if (const auto plain = parse_plain_number(cell); plain && std::abs(*plain) <= largest_number)
      return plain;
  std::optional<double> read = parse_number(cell, mark.value);
  if (read ? missing_.has(*read) : missing_.has(cell)) return read;
  const bool is_remembered = mark.basis == Basis::remembered;
  const bool is_grouped = read && has_group_after(cell, mark.value ? '.' : ',');
  const bool may_differ =
      !read || (is_watching_ && (is_grouped || has_group_after(cell, quick_mark_)));
  if (mark.basis == Basis::open || (is_remembered && may_differ)) {
    read = read_either_way(mark, parse_number, cell, line);
    choose_quick_path();
  }
  if (is_grouped && !is_remembered) column_.has_thousands = true;
  if (is_grouped && !column_.has_thousands && parse_number(cell, !mark.value))
    refuse_doubt(cell, line, "the model's training file marked no thousands there");
  if (read && std::abs(*read) > largest_number)
    reader_.refuse(line, fmt::format("{} in column {} is beyond the limit of {}; if it marks a "
                                     "missing value, give it to --missing",
                                     quote_cell(cell), quote_cell(column_.name), largest_number));
  return read;
}

std::optional<double> ColumnFiller::date(std::string_view cell, std::size_t line) {
  Convention& order = column_.month_first;
  const bool starts_with_year =
      cell.size() > 4 && std::all_of(cell.begin(), cell.begin() + 4, is_digit);
  if (starts_with_year || order.basis == Basis::shown || order.basis == Basis::given)
    return parse_month_first(cell, order.value);
  return read_either_way(order, parse_month_first, cell, line);
}

/// For a convention that is open or remembered.
std::optional<double> ColumnFiller::read_either_way(Convention& convention, Parser parse,
                                                    std::string_view cell, std::size_t line) {
  const auto own = parse(cell, convention.value);
  const auto other = parse(cell, !convention.value);
  if (own.has_value() == other.has_value()) {
    if (own != other && doubtful_line_ == 0) {
      doubtful_cell_ = cell;
      doubtful_line_ = line;
    }
    return own;
  }
  if (convention.basis == Basis::remembered) {
    if (other) convention.is_contradicted = true;
  } else if (own || doubtful_line_ == 0) {
    convention = {convention.value == own.has_value(), Basis::shown};
  } else {
    return std::nullopt;  // earlier cells were read the wrong way
  }
  return own ? own : other;
}

double ColumnFiller::code(std::string_view cell, std::size_t line) {
  if (column_.is_label && column_.texts.size() == Column::most_texts)
    return missing_.has(cell) ? absent : Column::most_texts;
  if (const auto found = codes_.find(cell); found != codes_.end()) return found->second;
  if (column_.is_declared ? cell.empty() || missing_.has_own(cell) : missing_.has(cell))
    return absent;
  const std::string other_form = is_ascii(cell) ? "" : composed(cell);
  const std::string_view key = other_form.empty() ? cell : other_form;
  if (key != cell)
    if (const auto found = codes_.find(key); found != codes_.end())
      return codes_.emplace(cell, std::uint32_t{found->second}).first->second;
  const std::size_t next = column_.texts.size();
  if (next >= Column::most_texts) {
    constexpr std::uint32_t hashes = (1 << 24) - Column::most_texts;
    std::uint32_t hash = 0;
    for (const unsigned char letter : key) hash = (hash ^ letter) * 0x01000193 + 1;
    return Column::most_texts + hash % hashes;
  }
  column_.texts.emplace_back(cell);
  column_.first_lines.push_back(line);
  return codes_.emplace(key, next).first->second;
}

const Convention& ColumnFiller::convention() const {
  return column_.type == CellType::date ? column_.month_first : column_.decimal_comma;
}

void ColumnFiller::refuse_doubts(std::span<const ColumnFiller> fillers) {
  for (const CellType type : {CellType::number, CellType::date}) {
    const bool is_contradicted = std::ranges::any_of(fillers, [&](const ColumnFiller& filler) {
      return filler.column_.type == type && filler.convention().is_contradicted;
    });
    for (const ColumnFiller& filler : fillers) {
      if (filler.column_.type != type || filler.doubtful_line_ == 0) continue;
      const Basis basis = filler.convention().basis;
      if (basis == Basis::open || (basis == Basis::remembered && is_contradicted))
        filler.refuse_doubt(filler.doubtful_cell_, filler.doubtful_line_,
                            basis == Basis::open
                                ? "no other cell shows which"
                                : "other cells are not written as in the model's training file");
    }
  }
}

void ColumnFiller::refuse_doubt(std::string_view cell, std::size_t line,
                                std::string_view why) const {
  if (column_.type == CellType::date)
    reader_.refuse(line,
                   fmt::format("{} in column {} may start with the day or with the month, and "
                               "{}; give --date-order day_first or --date-order month_first",
                               quote_cell(cell), quote_cell(column_.name), why));
  reader_.refuse(line, fmt::format("the {} of {} in column {} may mark decimals or thousands, and "
                                   "{}; give --decimal comma or --decimal point",
                                   cell.find(',') != cell.npos ? "comma" : "point",
                                   quote_cell(cell), quote_cell(column_.name), why));
}

void ColumnFiller::refuse_word(std::string_view cell, std::size_t line) const {
  std::string_view kind = "numbers";
  std::string_view advice = "correct it, or give it to --missing if it marks a missing value";
  if (column_.type == CellType::time) kind = "times";
  if (column_.type == CellType::date) kind = "dates";
  if (column_.type != CellType::number && !column_.is_declared)
    advice = "correct it, give it to --missing, or give the column to --categorical or --numeric";
  if (column_.type == CellType::number && parse_any_number(cell))
    advice = "it has the other decimal mark (see --decimal)";
  if (column_.type == CellType::date && parse_month_first(cell, !column_.month_first.value))
    advice = "it has day and month in the other order (see --date-order)";
  if (cell == column_.name) advice = "the header is repeated here";
  reader_.refuse(line, fmt::format("column {} holds {}, but this cell is {}; {}",
                                   quote_cell(column_.name), kind, quote_cell(cell), advice));
}

}  // namespace brood
