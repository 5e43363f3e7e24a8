#include "brood/data/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "brood/core/error.hpp"

namespace brood {
namespace {

std::vector<double> present_values(const Column& column, std::span<const Index> rows) {
  std::vector<double> values(rows.size());
  std::size_t count = 0;
  for (const Index row : rows) {
    values[count] = column.values[row];
    count += std::isnan(values[count]) ? 0 : 1;
  }
  values.resize(count);
  return values;
}

/// Of whole numbers, in no particular order.
std::vector<double> distinct(const std::vector<double>& values) {
  // Most columns that come here hold codes or counters, which need no sorting.
  const std::size_t bound = values.size() > Column::most_texts ? 1 << 24 : Column::most_texts;
  std::vector<bool> seen(bound);
  std::vector<double> small;
  std::vector<double> large;
  for (const double value : values) {
    if (value < 0 || value >= bound) {
      large.push_back(value);
    } else if (auto mark = seen[static_cast<std::size_t>(value)]; !mark) {
      mark = true;
      small.push_back(value);
    }
  }
  std::ranges::sort(large);
  std::ranges::unique_copy(large, std::back_inserter(small));
  return small;
}

/// Whole numbers that nearly all differ, and that count the rows in some order, or rise through the
/// first column as serial numbers do, or are named as ids.
bool is_row_id(const Table& table, const Column& column, std::span<const Index> rows,
               const Spread& spread) {
  constexpr std::size_t least_rows = 12;
  constexpr float least_serial = 100'000;  // smaller numbers may be a sorted measurement
  if (column.type != CellType::number || !spread.whole || spread.min < 0) return false;
  const bool named = is_named_as_id(column.name);
  const double range = spread.max - spread.min + 1;
  if (!named && (spread.count < least_rows || spread.count < rows.size())) return false;
  const bool counts_rows = range <= table.rows;
  const bool may_be_serial = column.position == 0 && (spread.origin + spread.mean >= least_serial ||
                                                      range <= 2 * table.rows);
  if (range < 0.8 * spread.count || !(named || counts_rows || may_be_serial)) return false;

  const std::vector<double> values = present_values(column, rows);
  std::size_t rises = 0;
  for (std::size_t i = 1; i < values.size(); ++i) rises += values[i] >= values[i - 1] ? 1 : 0;
  const bool serial = may_be_serial && rises >= 0.8 * (values.size() - 1);
  if (!(named || counts_rows || serial)) return false;
  const std::size_t different = distinct(values).size();
  if (!named && !serial) return different == values.size();
  return different >= 0.85 * values.size();
}

void fit_numbers(Fit& fit, const Table& table, const Column& column, std::span<const Index> rows,
                 bool keep) {
  const Spread spread = spread_of(column, rows);
  // An input for missing values that few rows would set could only be learned by heart.
  const std::size_t absent = rows.size() - spread.count;
  fit.feature.flags_missing = spread.count > 0 && absent > 1 && 20 * absent >= rows.size();
  fit.feature.origin = spread.origin;
  fit.feature.center = static_cast<float>(spread.mean);
  // 0.3 and 0.30000000000000004 differ only by a program's rounding.
  if (spread.max - spread.min <= 1e-15 * std::abs(spread.max)) {
    if (!keep) fit.why_left_out = spread.count == 0 ? "empty" : "constant";
    return;
  }
  fit.is_row_id = !keep && is_row_id(table, column, rows, spread);
  if (fit.is_row_id) fit.why_left_out = "row id";
  // The deviation of a nearly constant column is tiny, and dividing by it would make its rare
  // values huge. This scales it as if half of the rows held such values.
  const double share = std::min(1.0, 2.0 * spread.unusual / spread.count);
  fit.feature.scale = std::max(static_cast<float>(spread.deviation / std::sqrt(share)),
                               std::numeric_limits<float>::min());
}

bool are_free_text(std::size_t different, std::size_t all) {
  constexpr std::size_t fewest = 7;
  return 2 * different > all && (different >= fewest || (different == all && all > 3));
}

void fit_texts(Fit& fit, const Table& table, const Column& column, std::span<const Index> rows,
               bool keep) {
  const std::vector<double> values = present_values(column, rows);
  const std::vector<double> codes = distinct(values);
  if (!keep && are_free_text(codes.size(), values.size())) {
    fit.why_left_out = codes.size() == values.size() ? "free text or id" : "free text";
    return;
  }
  if (codes.size() > most_categories)
    throw InputError(fmt::format(
        "{}:{}: column {} has more than {} categories, which is the limit; leave it out with "
        "--ignore",
        table.path, column.first_lines[most_categories], quote_cell(column.name), most_categories));
  std::vector<std::string>& categories = fit.feature.categories;
  for (const double code : codes)
    if (code < column.texts.size())
      categories.push_back(column.texts[static_cast<std::size_t>(code)]);
  std::ranges::sort(categories, {}, composed);
  // One text beside empty cells, as in a column of ticks, still tells rows apart.
  const bool constant = categories.size() == 1 && 20 * values.size() > 19 * rows.size();
  if (categories.empty()) fit.why_left_out = "empty";
  if (constant && !keep) fit.why_left_out = "constant";
}

}  // namespace

Fit fit_column(const Table& table, const Column& column, std::span<const Index> rows, bool keep) {
  Fit fit{feature_of(column)};
  if (column.type == CellType::unknown)
    fit.why_left_out = "empty";
  else if (column.type == CellType::text)
    fit_texts(fit, table, column, rows, keep);
  else
    fit_numbers(fit, table, column, rows, keep);
  return fit;
}

bool is_free_text(const Column& column, std::span<const Index> rows) {
  const std::vector<double> values = present_values(column, rows);
  return are_free_text(distinct(values).size(), values.size());
}

bool is_named_as_id(const std::string& name) {
  const std::string plain = loose_spelling(name);
  if (plain == "id" || plain == "unnamed: 0") return true;
  if (name.size() < 3 || !plain.ends_with("id")) return false;
  const char before = name[name.size() - 3];
  return before == '_' || before == ' ' || before == '.' ||
         (name[name.size() - 2] == 'I' && before >= 'a' && before <= 'z');
}

bool fit_floats(std::span<const double> values) {
  double largest = 0;
  for (const double value : values)
    if (std::abs(value) > largest) [[unlikely]] {
      largest = std::abs(value);
      if (largest > 1e6) return false;
    }
  if (largest == 0) return true;
  const double shift = std::pow(10, 6 - std::ceil(std::log10(largest)));
  return std::ranges::none_of(values, [&](double value) {
    constexpr double rounder = 0x1.8p52;  // adding it rounds to a whole number
    const double digits = std::abs(value * shift);
    return std::abs(digits + rounder - rounder - digits) > 1e-15 * digits;
  });
}

Spread spread_of(const Column& column, std::span<const Index> rows) {
  std::vector<double> values = present_values(column, rows);
  if (values.empty()) return {};
  Spread spread{values.size(), values[0], values[0]};
  spread.whole = std::ranges::all_of(values, [](double value) {
    return std::abs(value) > 0x1p62 ||
           value == static_cast<double>(static_cast<std::int64_t>(value));
  });
  if (!column.fits_floats && !fit_floats(values))
    spread.origin = std::accumulate(values.begin(), values.end(), 0.0) / values.size();
  double usual = 0;  // by Boyer and Moore's majority vote
  std::ptrdiff_t lead = 0;
  for (double& value : values) {
    spread.min = std::min(spread.min, value);
    spread.max = std::max(spread.max, value);
    value = static_cast<float>(value - spread.origin);
    spread.mean += value;
    usual = lead == 0 ? value : usual;
    lead += value == usual ? 1 : -1;
  }
  spread.mean /= values.size();
  double squares = 0;
  for (const double value : values) {
    squares += (value - spread.mean) * (value - spread.mean);
    spread.unusual += value != usual ? 1 : 0;
  }
  spread.deviation = std::sqrt(squares / values.size());
  return spread;
}

}  // namespace brood
