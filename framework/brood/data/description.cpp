#include "brood/data/description.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "brood/core/error.hpp"

namespace brood {
namespace {

using Names = std::vector<std::string>;

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string left_out(const Table& table, const Target& target, const std::vector<Fit>& fits) {
  // A model's columns may lie past the last one that the file fills.
  Names reasons(std::max(table.shape.width, table.shape.padded_width) + 1, "ignored");
  if (table.shape.has_row_names) reasons[0] = "row names";
  for (const Column& column : target.columns) reasons[column.position].clear();
  for (std::size_t i = 0; i < fits.size(); ++i)
    reasons[table.columns[i].position] = fits[i].why_left_out;
  std::map<std::string, Names> columns;
  for (std::size_t i = 0; i < table.shape.width; ++i)
    if (!reasons[i].empty()) columns[reasons[i]].push_back(shown(table.shape.names[i]));
  Names groups;
  for (const auto& [reason, names] : columns)
    groups.push_back(fmt::format("{} ({})", listed(names, 8), reason));
  return fmt::to_string(fmt::join(groups, "; "));
}

}  // namespace

/// In quotes only if that is needed to tell it from its neighbours.
std::string shown(const std::string& text) {
  std::string quoted = quote_cell(text);
  return text.find(',') == text.npos ? quoted.substr(1, quoted.size() - 2) : quoted;
}

std::string listed(const Names& items, std::size_t most) {
  if (items.size() <= most) return fmt::to_string(fmt::join(items, ", "));
  return fmt::format("{} and {} more", fmt::join(items.begin(), items.begin() + most - 2, ", "),
                     items.size() - most + 2);
}

std::string describe_rows(const Table& table, std::array<std::size_t, 3> sizes,
                          std::size_t without_target) {
  const Shape& shape = table.shape;
  Names form{separator_name(shape.separator) + "-separated",
             shape.has_header ? "header" : "no header"};
  if (shape.format != FileFormat::delimited)
    form = {std::array{"", "ARFF", "LIBSVM", "FANN"}[static_cast<int>(shape.format)]};
  if (std::ranges::any_of(table.columns, &Column::shows_decimal_comma))
    form.emplace_back("decimal commas");
  if (shape.title_rows > 0) form.push_back(counted(shape.title_rows, "title row") + " skipped");
  return fmt::format(
      "{}: {}\n  rows: {} ({} training, {} validation, {} test){}\n", table.path, listed(form),
      sizes[0] + sizes[1] + sizes[2], sizes[0], sizes[1], sizes[2],
      without_target == 0 ? "" : fmt::format("; {} dropped for having no target", without_target));
}

std::string describe_target(const Target& target) {
  Names names;
  for (const Column& column : target.columns) names.push_back(shown(column.name));
  const std::string name = listed(names);
  if (target.classes.empty())
    return fmt::format("  target{}: {}, regression\n", names.size() > 1 ? "s" : "", name);
  Names classes;
  for (std::size_t i = 0; i < target.classes.size(); ++i)
    classes.push_back(fmt::format("{} ({})", shown(target.classes[i]), target.strata[i].size()));
  const bool may_be_amounts = classes.size() > 2 && std::ranges::all_of(target.classes, is_value);
  return fmt::format("  target: {}, classification into {} classes: {}{}\n", name, classes.size(),
                     listed(classes),
                     may_be_amounts ? "; --task regression reads them as amounts" : "");
}

std::string describe_columns(const Table& table, const Target& target,
                             const std::vector<Fit>& fits) {
  Names used;
  std::size_t absent = 0;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (!fits[i].why_left_out.empty()) continue;
    const Feature& feature = fits[i].feature;
    std::string& entry = used.emplace_back(shown(feature.name));
    if (feature.type == CellType::date) entry += " (date)";
    if (feature.type == CellType::time) entry += " (time)";
    if (const std::size_t count = feature.categories.size(); count > 0)
      entry += fmt::format(" ({} {})", count, count == 1 ? "category" : "categories");
    const std::vector<double>& values = table.columns[i].values;
    for (std::size_t row = 0; row < table.rows; ++row)
      absent += std::isnan(values[row]) && !std::isnan(target.columns[0].values[row]) ? 1 : 0;
  }
  std::string text =
      fmt::format("  inputs: {}: {}{}\n", counted(used.size(), "column"), listed(used, 16),
                  absent == 0 ? "" : "; " + counted(absent, "missing cell"));
  if (const std::string rest = left_out(table, target, fits); !rest.empty())
    text += fmt::format("  left out: {}\n", rest);
  return text;
}

std::string no_inputs_message(const Table& table, const Target& target,
                              const std::vector<Fit>& fits) {
  if (table.shape.width == 1)
    return table.path +
           ": it has only one column, and needs an input and a target; if it has more, give "
           "--separator";
  return fmt::format(
      "{}: no column is left to learn from in the training rows: {}; see --keep and --split",
      table.path, left_out(table, target, fits));
}

void refuse_total_row(const Table& table, const Target& target) {
  const auto check = [&](const Column& column) {
    if (column.texts.empty() || column.first_lines.back() != table.last_line) return;
    const std::string word = loose_spelling(column.texts.back());
    if (word == "total" || word == "totals" || word == "grand total" || word == "sum")
      throw InputError(
          fmt::format("{}:{}: this last row, {}, sums up the others and is no example; remove it",
                      table.path, table.last_line, quote_cell(column.texts.back())));
  };
  if (std::isnan(target.columns[0].values.back())) return;
  check(target.columns[0]);
  for (const Column& column : table.columns) check(column);
}

}  // namespace brood
