#include "brood/data/labelled_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <set>

#include "brood/core/error.hpp"
#include "brood/data/fitting.hpp"
#include "brood/data/matching.hpp"

namespace brood {
namespace {

using Positions = std::vector<std::size_t>;

std::size_t find_column(const TableReader& reader, const std::string& name,
                        const std::string& setting) {
  try {
    return reader.find(name);
  } catch (InputError& error) {
    error.under(setting);
    throw;
  }
}

/// Whether each column of the file is among `names`.
std::vector<bool> mark_columns(const TableReader& reader, const std::vector<std::string>& names,
                               const std::string& setting) {
  std::vector<bool> marked(reader.shape().width);
  for (const std::string& name : names) marked[find_column(reader, name, setting)] = true;
  return marked;
}

/// In a file with decimal commas, -200,0 is more likely one mark than two.
void check_missing_marks(const TableReader& reader, const std::vector<std::string>& marks) {
  const auto is_split_number = [](const std::string& whole, const std::string& fraction) {
    return parse_number(whole + ',' + fraction, true) && parse_number(fraction) == 0;
  };
  const auto found = std::ranges::adjacent_find(marks, is_split_number);
  if (found != marks.end() && std::ranges::any_of(reader.columns(), &Column::shows_decimal_comma))
    throw InputError(fmt::format("--missing {0},{1} may be one number or two; write {0} for one, "
                                 "or {1},{0} for both",
                                 found[0], found[1]),
                     "missing");
}

/// A name may itself have commas.
Positions find_targets(const TableReader& reader, const std::string& given) {
  std::vector<std::string> names{given};
  if (std::ranges::count(reader.shape().names, composed(trimmed(given)), composed) == 0)
    boost::split(names, given, [](char letter) { return letter == ','; });
  Positions positions;
  for (const std::string& name : names) positions.push_back(find_column(reader, name, "target"));
  if (std::set(positions.begin(), positions.end()).size() < positions.size())
    throw InputError(fmt::format("--target {} names a column twice", given), "target");
  return positions;
}

/// Those that the format states, or else the last column that has values.
Positions default_targets(const TableReader& reader, const std::vector<bool>& left_out) {
  Positions targets = reader.shape().targets;
  std::erase_if(targets, [&](std::size_t position) { return left_out[position]; });
  if (!targets.empty()) return targets;
  const std::vector<Column>& columns = reader.columns();
  std::size_t last = columns.size() - 1;
  while (last > 0 && (columns[last].type == CellType::unknown || left_out[last])) --last;
  return {last};
}

/// As text, since only its equal cells matter.
std::optional<Column> group_column(const TableReader& reader, const ExampleOptions& options) {
  if (options.group.empty()) return std::nullopt;
  Column column = reader.columns()[find_column(reader, options.group, "group")];
  column.type = CellType::text;
  return column;
}

/// Reads `columns` and the group, and returns the last `count` of those columns apart.
std::vector<Column> read(LabelledTable& result, TableReader& reader, std::vector<Column> columns,
                         std::size_t count) {
  if (result.group) columns.push_back(*result.group);
  result.table = reader.read(std::move(columns));
  std::vector<Column>& all = result.table.columns;
  if (result.group) {
    result.group = std::move(all.back());
    all.pop_back();
  }
  for (Column& column : all)
    column.fits_floats = column.type == CellType::text || fit_floats(column.values);
  std::vector<Column> last(std::move_iterator(all.end() - count), std::move_iterator(all.end()));
  all.resize(all.size() - count);
  return last;
}

}  // namespace

void ExampleOptions::declare(Parameters& parameters) {
  parameters.add_file("data", data,
                      "a table: delimited text, ARFF, LIBSVM or FANN, plain or gzipped");
  parameters.add(
      "target", target,
      "the column to predict, by name or position from 1, or several as A,B; the last by default");
  parameters.add_choice("task", task, {"auto", "classification", "regression"},
                        "whether the target holds classes or amounts");
  parameters.add("ignore", ignore, "columns to leave out, by name or position");
  parameters.add("keep", keep,
                 "columns to use although they look like ids, free text or constants");
  parameters.add("categorical", categorical,
                 "columns to read as categories, even if they hold numbers");
  parameters.add("numeric", numeric, "columns to read as numbers, refusing any other cell");
  parameters.add("split", split, {0, 100}, "percentages of training, validation and test rows");
  parameters.add("group", group, "a column, such as a subject, whose rows stay in one split")
      .neutral = std::string();
  parameters.add("ordered", ordered, "split in file order: the last rows are the test rows")
      .neutral = false;
  parameters.add_file("test_data", test_data,
                      "a file of test rows, in place of the split's test share");
  parameters
      .add_choice("whiten", whiten, {"auto", "yes", "no"},
                  "even out correlated inputs; auto does so with 100 or more columns of "
                  "numbers and ten training rows for each")
      .neutral = std::string("no");
  read.declare(parameters);
}

LabelledTable read_labelled_table(const ExampleOptions& options) {
  TableReader reader(options.data, options.read);
  check_missing_marks(reader, options.read.missing);
  LabelledTable result{.group = group_column(reader, options),
                       .kept = mark_columns(reader, options.keep, "keep")};
  std::vector<bool> left_out = mark_columns(reader, options.ignore, "ignore");
  if (result.group && !result.kept[result.group->position]) left_out[result.group->position] = true;
  const Positions targets = options.target.empty() ? default_targets(reader, left_out)
                                                   : find_targets(reader, options.target);
  std::vector<Column> all = reader.columns();
  for (const std::size_t target : targets)
    if (left_out[target])
      throw InputError(
          fmt::format("{}: column {} is the target, so it cannot be ignored or be the group",
                      reader.path(), quote_cell(all[target].name)),
          "ignore");
  for (const std::size_t output : reader.shape().targets)
    if (!result.kept[output]) left_out[output] = true;
  for (const std::size_t target : targets) left_out[target] = true;
  if (reader.shape().has_row_names && !result.kept[0]) left_out[0] = true;

  const auto categorical = mark_columns(reader, options.categorical, "categorical");
  const auto numeric = mark_columns(reader, options.numeric, "numeric");
  std::vector<Column> columns;
  for (Column& column : all) {
    const std::size_t position = column.position;
    if (categorical[position]) column.type = CellType::text;
    if (numeric[position]) column.type = CellType::number;
    if (categorical[position] || numeric[position]) result.kept[position] = true;
    if (!left_out[position]) columns.push_back(column);
  }
  for (const std::size_t position : targets) {
    Column& target = columns.emplace_back(all[position]);
    if (targets.size() > 1 &&
        (target.type != CellType::number || options.task == "classification") &&
        options.task != "regression")
      throw InputError(fmt::format("{}: several targets are learned as amounts, by regression; for "
                                   "column {}, train a model of its own",
                                   reader.path(), quote_cell(target.name)),
                       "target");
    if (options.task == "regression") target.type = CellType::number;
  }
  if (targets.size() > 1) {
    std::vector<Column> amounts = read(result, reader, std::move(columns), targets.size());
    result.target = make_regression_target(result.table, std::move(amounts));
    return result;
  }
  // Whether the target holds classes is known only at the end, so it is read in both ways.
  columns.push_back(columns.back());
  columns.back().type = CellType::text;
  columns.back().is_label = true;
  columns.back().is_declared =
      all[targets[0]].is_declared && all[targets[0]].type == CellType::text;
  std::vector<Column> both = read(result, reader, std::move(columns), 2);
  result.target = make_target(result.table, std::move(both[1]), std::move(both[0]), options.task);
  return result;
}

LabelledTable read_labelled_table(const ExampleOptions& options, const Encoding& encoding) {
  MatchingReader reader(options.data, options.read, encoding);
  std::vector<Column> columns = reader.matched_columns(true);
  const std::size_t count = encoding.targets.size();
  const std::string task = encoding.classes().empty() ? "regression" : "classification";
  if ((options.task != "auto" && options.task != task) ||
      (!options.target.empty() &&
       !std::ranges::equal(find_targets(reader, options.target), std::span(columns).last(count), {},
                           {}, &Column::position)))
    throw InputError(fmt::format("the model predicts {}, by {}; leave out --target and --task",
                                 quote_cell(encoding.targets[0].name), task),
                     "target");
  const auto ignored = mark_columns(reader, options.ignore, "ignore");
  for (const Column& column : columns)
    if (column.position < ignored.size() && ignored[column.position])
      throw InputError(fmt::format("the model needs column {}, so it cannot be ignored",
                                   quote_cell(column.name)),
                       "ignore");

  LabelledTable result{.group = group_column(reader, options)};
  std::vector<Column> targets = read(result, reader, std::move(columns), count);
  result.target = match_target(result.table, std::move(targets), encoding.classes());
  return result;
}

}  // namespace brood
