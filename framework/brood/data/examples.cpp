#include "brood/data/examples.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/data/description.hpp"
#include "brood/data/matching.hpp"

namespace brood {
namespace {

constexpr double most_encoded_bytes = 16e9;

[[noreturn]] void refuse(const std::string& setting, const std::string& message) {
  throw InputError(message, setting);
}

std::array<double, 3> checked_shares(const ExampleOptions& options) {
  const std::vector<double>& split = options.split;
  const double sum = std::accumulate(split.begin(), split.end(), 0.0);
  const bool adds_up = std::abs(sum - 100) < 1e-6 || std::abs(sum - 1) < 1e-6;
  const bool two_will_do = split.size() == 2 && !options.test_data.empty();
  if ((split.size() != 3 && !two_will_do) || !adds_up || split[0] <= 0)
    refuse("split", fmt::format("split must be the percentages of training, validation and test "
                                "rows, which add up to 100 as 60,20,20 does, with some for "
                                "training; not {}",
                                fmt::join(split, ",")));
  return {split[0], split[1], options.test_data.empty() ? split[2] : 0};
}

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
  if (found != marks.end() && std::ranges::any_of(reader.columns(), &Column::decimal_comma))
    refuse("missing", fmt::format("--missing {0},{1} may be one number or two; write {0} for one, "
                                  "or {1},{0} for both",
                                  found[0], found[1]));
}

std::size_t last_column_with_values(const std::vector<Column>& columns,
                                    const std::vector<bool>& ignored) {
  std::size_t last = columns.size() - 1;
  while (last > 0 && (columns[last].type == CellType::unknown || ignored[last])) --last;
  return last;
}

std::vector<Index> in_file_order(std::span<const Index> rows, std::size_t table_rows) {
  std::vector<bool> chosen(table_rows);
  for (const Index row : rows) chosen[row] = true;
  std::vector<Index> ordered;
  ordered.reserve(rows.size());
  for (Index row = 0; row < table_rows; ++row)
    if (chosen[row]) ordered.push_back(row);
  return ordered;
}

/// Sizes `part` for `rows`, fills its targets, and notes where each row's inputs belong.
void lay_out(Rows& part, std::span<const Index> rows, const Column& target,
             const Encoding& encoding, std::vector<float*>& destinations) {
  const std::size_t inputs = encoding.inputs();
  part.inputs.resize(rows.size() * inputs);
  part.targets.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    destinations[rows[i]] = &part.inputs[i * inputs];
    part.targets[i] = static_cast<float>((target.values[rows[i]] - encoding.target_center) /
                                         encoding.target_scale);
  }
}

std::string summary_json(const std::string& task, std::size_t rows, const Shape& shape,
                         const Encoding& encoding) {
  std::vector<bool> used(shape.width);
  used[encoding.target_position] = true;
  Json inputs = Json::array();
  for (const Feature& feature : encoding.features) {
    inputs.push_back(feature.name);
    used[feature.position] = true;
  }
  Json ignored = Json::array();
  for (std::size_t i = 0; i < shape.width; ++i)
    if (!used[i]) ignored.push_back(shape.names[i]);
  return dump_json({{"task", task}, {"rows", rows}, {"inputs", inputs}, {"ignored", ignored}});
}

}  // namespace

void ExampleOptions::declare(Parameters& parameters) {
  parameters.add_file("data", data, "a file of delimited text, plain or gzipped");
  parameters.add("target", target,
                 "the column to predict, by name or position from 1; the last by default");
  parameters.add_choice("task", task, {"auto", "classification", "regression"},
                        "whether the target holds classes or amounts");
  parameters.add("ignore", ignore, "columns to leave out, by name or position");
  parameters.add("keep", keep,
                 "columns to use although they look like ids, free text or constants");
  parameters.add("categorical", categorical,
                 "columns to read as categories, even if they hold numbers");
  parameters.add("numeric", numeric, "columns to read as numbers, refusing any other cell");
  parameters.add("split", split, {0, 100}, "percentages of training, validation and test rows");
  parameters.add_file("test_data", test_data,
                      "a file of test rows, in place of the split's test share");
  read.declare(parameters);
}

Examples::Examples(ExampleOptions options)
    : options_(std::move(options)), shares_(checked_shares(options_)) {
  if (options_.data.empty()) refuse("data", "a table needs a file: give --data FILE");
  load();
  refuse_total_row(table_, target_);
  const SplitRows split = split_rows(target_.groups, shares_, 1);
  typical_fits_ = fit_columns(in_file_order(split[0], table_.rows));
  if (!options_.test_data.empty()) load_test_data();
  sizes_ = {split[0].size(), split[1].size(), split[2].size() + test_rows_.size()};

  options_.target = target_.column.name;
  options_.task = target_.classes.empty() ? "regression" : "classification";
  // These hold for both files, so what only one of them shows stays a guess.
  const Shape& other = test_table_ ? test_table_->shape : table_.shape;
  if (other.separator == table_.shape.separator)
    options_.read.separator = separator_name(other.separator);
  if (other.has_header == table_.shape.has_header)
    options_.read.header = other.has_header ? "yes" : "no";
}

void Examples::load() {
  TableReader reader(options_.data, options_.read);
  check_missing_marks(reader, options_.read.missing);
  std::vector<Column> all = reader.columns();
  const auto ignored = mark_columns(reader, options_.ignore, "ignore");
  const auto categorical = mark_columns(reader, options_.categorical, "categorical");
  const auto numeric = mark_columns(reader, options_.numeric, "numeric");
  kept_ = mark_columns(reader, options_.keep, "keep");
  const std::size_t target = options_.target.empty()
                                 ? last_column_with_values(all, ignored)
                                 : find_column(reader, options_.target, "target");
  if (ignored[target])
    refuse("ignore", fmt::format("{}: column {} is the target, so it cannot be ignored",
                                 reader.path(), quote_cell(all[target].name)));

  std::vector<Column> columns;
  for (Column& column : all) {
    const std::size_t position = column.position;
    if (categorical[position]) column.type = CellType::text;
    if (numeric[position]) column.type = CellType::number;
    if (categorical[position] || numeric[position]) kept_[position] = true;
    if (position != target && !ignored[position]) columns.push_back(column);
  }
  // Whether the target holds classes is known only at the end, so it is read in both ways.
  if (options_.task == "regression") all[target].type = CellType::number;
  columns.push_back(all[target]);
  columns.push_back(all[target]);
  columns.back().type = CellType::text;

  table_ = reader.read(std::move(columns));
  const auto targets = table_.columns.end() - 2;
  target_ = make_target(table_, std::move(targets[1]), std::move(targets[0]), options_.task);
  table_.columns.erase(targets, table_.columns.end());
}

void Examples::load_test_data() {
  // Seeds may differ in the columns that they use, so the test file supplies all that any may.
  std::vector<Index> rows(table_.rows);
  std::iota(rows.begin(), rows.end(), 0);
  Encoding wanted = encoding_of({});
  for (std::size_t i = 0; i < table_.columns.size(); ++i) {
    const Column& column = table_.columns[i];
    Fit fit = typical_fits_[i];
    if (!fit.why_left_out.empty()) fit = fit_column(table_, column, rows, false);
    in_test_data_.push_back(fit.why_left_out.empty());
    if (in_test_data_.back()) wanted.features.push_back(std::move(fit.feature));
  }
  Table& test = test_table_.emplace(read_matching(options_.test_data, options_.read, wanted, true));
  Column& target = test.columns.back();
  if (!target_.classes.empty()) index_classes(test, target, target_.classes);
  for (Index row = 0; row < test.rows; ++row)
    if (!std::isnan(target.values[row])) test_rows_.push_back(row);
  if (test_rows_.empty())
    refuse("test_data",
           fmt::format("{}: no row has a value in column {}", test.path, quote_cell(target.name)));
}

std::vector<Fit> Examples::fit_columns(std::span<const Index> training) const {
  std::vector<Fit> fits;
  std::size_t inputs = 0;
  for (const Column& column : table_.columns) {
    Fit& fit = fits.emplace_back(fit_column(table_, column, training, kept_[column.position]));
    if (!in_test_data_.empty() && !in_test_data_[fits.size() - 1])
      fit = typical_fits_[fits.size() - 1];
    if (fit.why_left_out.empty()) inputs += fit.feature.inputs();
  }
  // In a table of x and y, x = 1, 2, 3... is the input and not an id.
  if (const auto id = std::ranges::find_if(fits, &Fit::is_row_id);
      inputs == 0 && id != fits.end()) {
    id->why_left_out.clear();
    inputs = id->feature.inputs();
  }
  if (inputs == 0) throw InputError(no_inputs_message(table_, target_, fits));
  if (const double bytes = 1.0 * sizeof(float) * inputs * target_.rows();
      bytes > most_encoded_bytes)
    throw InputError(fmt::format(
        "{}: {} rows of {} inputs need {:.0f} GB, and the limit is {:.0f} GB; leave out columns "
        "with many categories with --ignore",
        table_.path, target_.rows(), inputs, bytes / 1e9, most_encoded_bytes / 1e9));
  return fits;
}

Encoding Examples::encoding_of(const std::vector<Fit>& fits) const {
  Encoding encoding{.columns = table_.shape.width,
                    .has_header = table_.shape.has_header,
                    .missing = options_.read.missing,
                    .target = target_.column.name,
                    .target_position = target_.column.position,
                    .classes = target_.classes};
  for (const Fit& fit : fits)
    if (fit.why_left_out.empty()) encoding.features.push_back(fit.feature);
  return encoding;
}

std::size_t Examples::nominal_inputs() const {
  std::vector<Index> rows(table_.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::size_t inputs = 0;
  for (const Column& column : table_.columns) {
    const std::size_t texts = column.texts.size();
    if (column.type == CellType::unknown) continue;
    if (column.type != CellType::text)
      inputs += 1;
    else if (kept_[column.position] || !is_free_text(column, rows))
      inputs += texts <= 40 ? 4 : 200;  // the one step keeps a wide network from a long budget
  }
  return std::max<std::size_t>(inputs, 1);
}

Dataset Examples::dataset(std::uint64_t seed) const {
  const SplitRows split = split_rows(target_.groups, shares_, seed);
  const std::vector<Index> training = in_file_order(split[0], table_.rows);
  Encoding encoding = encoding_of(seed == 1 ? typical_fits_ : fit_columns(training));

  Dataset dataset{.inputs = encoding.inputs()};
  if (encoding.classes.empty()) {
    const Spread spread = spread_of(target_.column, training);
    encoding.target_center = spread.mean;
    if (spread.min < spread.max) encoding.target_scale = spread.deviation;
  } else {
    dataset.outputs = encoding.classes.size();
    dataset.output = Activation::softmax;
  }
  std::vector<float*> destinations(table_.rows);
  lay_out(dataset.train, split[0], target_.column, encoding, destinations);
  lay_out(dataset.validation, split[1], target_.column, encoding, destinations);
  lay_out(dataset.test, split[2], target_.column, encoding, destinations);
  encode(encoding, table_, destinations);
  if (test_table_) {
    destinations.assign(test_table_->rows, nullptr);
    lay_out(dataset.test, test_rows_, test_table_->columns.back(), encoding, destinations);
    encode(encoding, *test_table_, destinations);
  }
  dataset.target_scale = encoding.target_scale;
  dataset.summary =
      summary_json(options_.task, sizes_[0] + sizes_[1] + sizes_[2], table_.shape, encoding);
  dataset.encoding = encoding_to_json(encoding);
  return dataset;
}

std::string Examples::describe() const {
  const std::size_t untargeted =
      table_.rows - target_.rows() + (test_table_ ? test_table_->rows - test_rows_.size() : 0);
  return describe_rows(table_, sizes_, untargeted) + describe_target(target_) +
         describe_columns(table_, target_, typical_fits_) +
         describe_doubts(table_, target_, typical_fits_);
}

}  // namespace brood
