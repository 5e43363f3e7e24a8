#include "brood/data/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "brood/core/error.hpp"
#include "brood/data/encoding.hpp"

namespace brood {
namespace {

constexpr std::size_t most_guessed_classes = 20;

/// The distinct numbers among the texts, each with its first spelling.
std::map<double, std::string> numeric_labels(const Column& texts, bool decimal_comma) {
  std::map<double, std::string> labels;
  for (const std::string& text : texts.texts)
    if (const auto number = parse_number(text, decimal_comma)) labels.emplace(*number, text);
  return labels;
}

bool look_like_classes(const std::map<double, std::string>& labels, std::size_t rows) {
  const auto is_whole = [](const auto& label) { return label.first == std::trunc(label.first); };
  return labels.size() <= most_guessed_classes && 3 * labels.size() <= rows &&
         std::ranges::all_of(labels, is_whole);
}

void index_classes(const Table& table, Column& column, const std::vector<std::string>& classes) {
  const std::vector<int> indices = match_texts(column.texts, classes);
  for (std::size_t i = 0; i < indices.size(); ++i)
    if (indices[i] < 0)
      throw InputError(fmt::format("{}:{}: the class {} is not one that the model is trained on",
                                   table.path, column.first_lines[i], quote_cell(column.texts[i])));
  for (double& value : column.values) {
    if (value >= indices.size())
      throw InputError(fmt::format("{}: column {} has too many spellings of its classes",
                                   table.path, quote_cell(column.name)));
    if (!std::isnan(value)) value = indices[static_cast<std::size_t>(value)];
  }
}

InputError refusal(const Table& table, const Column& column, std::size_t line,
                   const std::string& cause) {
  return InputError(fmt::format("{}:{}: the target, column {}, {}", table.path, line,
                                quote_cell(column.name), cause));
}

}  // namespace

std::size_t Target::rows() const {
  std::size_t count = 0;
  for (const auto& stratum : strata) count += stratum.size();
  return count;
}

Target make_target(const Table& table, Column texts, Column typed, const std::string& task) {
  const auto refuse = [&](std::size_t line, const std::string& cause) {
    return refusal(table, texts, line, cause);
  };
  const std::size_t rows =
      std::ranges::count_if(texts.values, [](double code) { return code >= 0; });
  if (rows == 0) throw refuse(table.last_line, "has no values down to this last row");
  const std::size_t first_line = texts.first_lines.front();
  const bool numeric = typed.type == CellType::number;
  if (!numeric && typed.type != CellType::text && task != "classification")
    throw refuse(first_line, "holds dates or times; choose another with --target");

  const auto labels = numeric_labels(texts, typed.decimal_comma.value);
  // ARFF declares its classes, so numbers there are amounts.
  const bool classify = task == "auto" ? !numeric || labels.size() <= 2 ||
                                             (!typed.is_declared && look_like_classes(labels, rows))
                                       : task == "classification";
  if ((numeric ? labels.size() : texts.texts.size()) < 2)
    throw refuse(first_line, fmt::format("has a single {}, {}, so there is nothing to learn",
                                         classify ? "class" : "value", quote_cell(texts.texts[0])));
  std::vector<Column> columns;
  if (!classify) {
    columns.push_back(std::move(typed));
    return match_target(table, std::move(columns), {});
  }

  std::vector<std::string> classes;
  if (numeric || labels.size() == texts.texts.size())
    for (const auto& [number, spelling] : labels) classes.push_back(spelling);
  else
    std::ranges::sort(classes = texts.texts, {}, composed);
  const std::string advice = numeric ? "use --task regression" : "choose another with --target";
  if (classes.size() > most_classes)
    throw refuse(
        texts.first_lines[most_classes],
        fmt::format("has more than {} classes, which is the limit; {}", most_classes, advice));
  if (classes.size() > most_guessed_classes && 2 * classes.size() > rows)
    throw refuse(
        first_line,
        fmt::format("has {} different values in {} rows, such as {}, so they are not classes; {}",
                    classes.size(), rows, quote_cell(texts.texts[0]), advice));
  columns.push_back(std::move(texts));
  return match_target(table, std::move(columns), classes);
}

Target make_regression_target(const Table& table, std::vector<Column> columns) {
  Target target = match_target(table, std::move(columns), {});
  const std::vector<Index>& rows = target.strata[0];
  for (const Column& column : target.columns)
    if (std::ranges::all_of(
            rows, [&](Index row) { return column.values[row] == column.values[rows[0]]; }))
      throw refusal(table, column, table.last_line,
                    "has a single value down to this last row, so there is nothing to learn");
  return target;
}

Target match_target(const Table& table, std::vector<Column> columns,
                    const std::vector<std::string>& classes) {
  Target target{std::move(columns), classes};
  Column& first = target.columns.front();
  if (!classes.empty()) index_classes(table, first, classes);
  target.strata.resize(std::max<std::size_t>(classes.size(), 1));
  for (Index row = 0; row < table.rows; ++row) {
    const auto lacks = [&](const Column& column) { return std::isnan(column.values[row]); };
    if (std::ranges::none_of(target.columns, lacks))
      target.strata[classes.empty() ? 0 : static_cast<std::size_t>(first.values[row])].push_back(
          row);
  }
  if (target.rows() == 0)
    throw InputError(fmt::format(
        "{}: no row has a value in {}", table.path,
        target.columns.size() > 1 ? "every target" : "column " + quote_cell(first.name)));
  return target;
}

}  // namespace brood
