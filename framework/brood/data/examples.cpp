#include "brood/data/examples.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/core/memory_hints.hpp"
#include "brood/data/description.hpp"
#include "brood/data/notes.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

constexpr std::size_t fewest_rows_to_split = 20;

std::array<double, 3> checked_shares(const ExampleOptions& options) {
  const std::vector<double>& split = options.split;
  const double sum = std::accumulate(split.begin(), split.end(), 0.0);
  const bool adds_up = std::abs(sum - 100) < 1e-6 || std::abs(sum - 1) < 1e-6;
  const bool two_will_do = split.size() == 2 && !options.test_data.empty();
  if ((split.size() != 3 && !two_will_do) || !adds_up || split[0] <= 0)
    throw InputError(fmt::format("split must be the percentages of training, validation and test "
                                 "rows, which add up to 100 as 60,20,20 does, with some for "
                                 "training; not {}",
                                 fmt::join(split, ",")),
                     "split");
  return {split[0], split[1], options.test_data.empty() ? split[2] : 0};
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

std::vector<Index> all_rows(const Table& table) {
  std::vector<Index> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// Sizes `part` for `rows`, fills its targets, and notes where each row's inputs belong.
void lay_out(Rows& part, std::span<const Index> rows, const Target& target,
             const Encoding& encoding, std::vector<float*>& destinations) {
  const std::size_t inputs = encoding.inputs();
  const std::size_t targets = encoding.targets.size();
  part.inputs.resize(rows.size() * inputs);
  part.targets.resize(rows.size() * targets);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    destinations[rows[i]] = &part.inputs[i * inputs];
    for (std::size_t k = 0; k < targets; ++k) {
      const Feature& feature = encoding.targets[k];
      const auto value = static_cast<float>(target.columns[k].values[rows[i]] - feature.origin);
      part.targets[i * targets + k] = static_cast<float>((value - feature.center) / feature.scale);
    }
  }
}

Json by_part(std::array<std::size_t, 3> counts) {
  return {{"train", counts[0]}, {"validation", counts[1]}, {"test", counts[2]}};
}

/// Whether it has nothing that brood 0.1 read or rounded in another way.
bool is_plain(const LabelledTable& file, bool is_test_file) {
  const auto is_plain_column = [&](const Column& column) {
    if (column.type == CellType::text) return std::ranges::all_of(column.texts, is_ascii);
    if (column.type != CellType::number) return column.type == CellType::unknown;
    return column.fits_floats &&
           !(is_test_file && (column.decimal_comma.value || column.has_thousands));
  };
  return file.table.shape.format == FileFormat::delimited && file.table.shape.title_rows == 0 &&
         std::ranges::all_of(file.table.columns, is_plain_column) &&
         std::ranges::all_of(file.target.columns, is_plain_column);
}

}  // namespace

Examples::Examples(ExampleOptions options, std::optional<Encoding> adopted)
    : options_(std::move(options)), adopted_(std::move(adopted)) {
  checked_shares(options_);
  if (options_.data.empty()) throw InputError("a table needs a file: give --data FILE", "data");
  data_ = adopted_ ? read_labelled_table(options_, *adopted_) : read_labelled_table(options_);
  refuse_total_row(data_.table, data_.target);
  choose_split();
  typical_fits_ = fit_columns(in_file_order(typical_split_[0], data_.table.rows));
  if (!options_.test_data.empty()) load_test_data();
  sizes_ = {typical_split_[0].size(), typical_split_[1].size(),
            typical_split_[2].size() + test_rows_.size()};
  add_notes();
  resolve_options();
}

void Examples::choose_split() {
  if (data_.target.rows() < fewest_rows_to_split && options_.split == ExampleOptions().split)
    options_.split = {100, 0, 0};
  const std::array<double, 3> shares = checked_shares(options_);
  splitter_ = Splitter(data_.target.strata, shares, data_.group ? &*data_.group : nullptr,
                       options_.ordered);
  typical_split_ = splitter_.split(1);
  for (const int part : {1, 2})
    if (data_.group && shares[part] > 0 && typical_split_[part].empty())
      throw InputError(fmt::format("{}: column {} has too few groups to leave one for {}; give "
                                   "another --group or --split",
                                   data_.table.path, quote_cell(data_.group->name),
                                   part == 1 ? "validation" : "the test"),
                       "group");
}

void Examples::load_test_data() {
  // Seeds may differ in the columns that they use, so the test file supplies all that any may.
  const std::vector<Index> rows = all_rows(data_.table);
  std::vector<Fit> fits = typical_fits_;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (!fits[i].why_left_out.empty())
      fits[i] = fit_column(data_.table, data_.table.columns[i], rows, false);
    in_test_data_.push_back(fits[i].why_left_out.empty());
  }
  test_ = read_labelled_table({.data = options_.test_data, .read = options_.read},
                              fit_encoding(fits, rows));
  for (const auto& stratum : test_->target.strata)
    test_rows_.insert(test_rows_.end(), stratum.begin(), stratum.end());
  std::ranges::sort(test_rows_);
}

void Examples::add_notes() {
  const Target& target = data_.target;
  notes_ = notes_on_cells(data_.table, target, typical_fits_);
  if (sizes_[1] + sizes_[2] == 0 && sizes_[0] < fewest_rows_to_split)
    notes_.push_back(
        fmt::format("{} rows are too few to split, so all are training rows, and no "
                    "score says how the model does on new ones.",
                    sizes_[0]));
  if (!options_.ordered && !data_.group && !typical_split_[2].empty())
    if (std::string note = note_on_leaks(data_.table, target, typical_fits_); !note.empty())
      notes_.push_back(std::move(note));
  std::vector<std::string> untrained = target.classes;
  for (std::size_t i = 0; !untrained.empty() && i < sizes_[0]; ++i)
    untrained[static_cast<std::size_t>(target.columns[0].values[typical_split_[0][i]])].clear();
  if (std::erase(untrained, ""); !untrained.empty())
    notes_.push_back(fmt::format("No training row has the class {}.", listed(untrained, 4)));
}

void Examples::resolve_options() {
  const std::vector<Column>& targets = data_.target.columns;
  if (targets.size() == 1 && !adopted_) options_.target = targets[0].name;
  options_.task = data_.target.classes.empty() ? "regression" : "classification";
  resolve_whitening();
  // These hold for both files, so what only one of them shows stays a guess.
  const Shape& shape = data_.table.shape;
  const Shape& other = test_ ? test_->table.shape : shape;
  if (shape.format != FileFormat::delimited || other.format != FileFormat::delimited) return;
  if (other.separator == shape.separator) options_.read.separator = separator_name(other.separator);
  if (other.has_header == shape.has_header) options_.read.header = other.has_header ? "yes" : "no";
}

/// By the table's shape alone, so that every seed gets the same answer.
void Examples::resolve_whitening() {
  constexpr std::size_t many_columns = 100;
  constexpr std::size_t rows_per_column = 10;
  const std::size_t numbers =
      std::ranges::count(data_.table.columns, CellType::number, &Column::type);
  const bool whitens = adopted_ ? !adopted_->whitening.axes.empty()
                                : numbers >= many_columns && sizes_[0] >= rows_per_column * numbers;
  const char* usual = whitens ? "yes" : "no";
  if (adopted_ && options_.whiten != "auto" && options_.whiten != usual)
    throw InputError(fmt::format("the saved model's inputs are {}whitened, and a run from it keeps "
                                 "its encoding; leave out --whiten",
                                 whitens ? "" : "not "),
                     "whiten");
  if (options_.whiten == "auto") options_.whiten = usual;
}

int Examples::revision() const {
  // The separator, the header, the target and the split are in the id already.
  const bool is_resolved = options_.read.separator != "auto" && options_.read.header != "auto";
  return is_resolved && options_.categorical.empty() && options_.numeric.empty() &&
                 is_plain(data_, false) && (!test_ || is_plain(*test_, true))
             ? 1
             : 2;
}

std::vector<Fit> Examples::fit_columns(std::span<const Index> training) const {
  const Table& table = data_.table;
  std::vector<Fit> fits;
  std::size_t inputs = 0;
  for (const Column& column : table.columns) {
    const std::size_t i = fits.size();
    if (adopted_)
      fits.push_back({adopted_->features[i]});
    else if (!in_test_data_.empty() && !in_test_data_[i])
      fits.push_back(typical_fits_[i]);
    else
      fits.push_back(fit_column(table, column, training, data_.kept[column.position]));
    if (fits[i].why_left_out.empty()) inputs += fits[i].feature.inputs();
  }
  // In a table of x and y, x = 1, 2, 3... is the input and not an id.
  if (const auto id = std::ranges::find_if(fits, &Fit::is_row_id);
      inputs == 0 && id != fits.end()) {
    id->why_left_out.clear();
    inputs = id->feature.inputs();
  }
  if (inputs == 0) throw InputError(no_inputs_message(table, data_.target, fits));
  static const double most_bytes = std::min(16e9, usable_memory() / 2);
  if (const double bytes = 1.0 * sizeof(float) * inputs * data_.target.rows(); bytes > most_bytes)
    throw InputError(fmt::format(
        "{}: {} rows of {} inputs need {:.2g} GB, and the limit is {:.2g} GB; leave out columns "
        "with many categories with --ignore",
        table.path, data_.target.rows(), inputs, bytes / 1e9, most_bytes / 1e9));
  return fits;
}

Encoding Examples::fit_encoding(const std::vector<Fit>& fits,
                                std::span<const Index> training) const {
  if (adopted_) return *adopted_;
  const Shape& shape = data_.table.shape;
  Encoding encoding{.columns = shape.width,
                    .has_header = shape.has_header,
                    .separator = shape.separator,
                    .missing = options_.read.missing};
  for (const Fit& fit : fits)
    if (fit.why_left_out.empty()) encoding.features.push_back(fit.feature);
  for (const Column& column : data_.target.columns) {
    Feature& target = encoding.targets.emplace_back(feature_of(column));
    target.categories = data_.target.classes;
    if (!target.categories.empty()) continue;
    const Spread spread = spread_of(column, training);
    target.origin = spread.origin;
    target.center = spread.mean;
    if (spread.min < spread.max && spread.deviation > 0) target.scale = spread.deviation;
  }
  return encoding;
}

std::size_t Examples::nominal_inputs() const {
  if (adopted_) return adopted_->inputs();
  const std::vector<Index> rows = all_rows(data_.table);
  std::size_t inputs = 0;
  for (const Column& column : data_.table.columns) {
    const std::size_t texts = column.texts.size();
    if (column.type == CellType::unknown) continue;
    if (column.type != CellType::text)
      inputs += 1;
    else if (data_.kept[column.position] || !is_free_text(column, rows))
      inputs += texts <= 40 ? 4 : 200;  // the one step keeps a wide network from a long budget
  }
  return std::max<std::size_t>(inputs, 1);
}

std::string Examples::summary(const Encoding& encoding, const SplitRows& split) const {
  const Shape& shape = data_.table.shape;
  std::unordered_set<std::size_t> used;
  for (const Column& target : data_.target.columns) used.insert(target.position);
  Json inputs = Json::array();
  for (std::size_t i = 0; i < encoding.features.size(); ++i) {
    inputs.push_back(encoding.features[i].name);
    used.insert(adopted_ ? data_.table.columns[i].position : encoding.features[i].position);
  }
  Json ignored = Json::array();
  for (std::size_t i = 0; i < shape.width; ++i)
    if (!used.contains(i)) ignored.push_back(shape.names[i]);
  Json json{
      {"task", options_.task},
      {"rows", sizes_[0] + sizes_[1] + sizes_[2]},
      {"inputs", inputs},
      {"ignored", ignored},
      {"splits", by_part({split[0].size(), split[1].size(), split[2].size() + test_rows_.size()})},
      {"resampled", !options_.ordered && !split[2].empty()}};
  if (data_.group) json["groups"] = by_part(splitter_.units());
  return dump_json(json);
}

Dataset Examples::dataset(std::uint64_t seed) const {
  const SplitRows split = seed == 1 ? typical_split_ : splitter_.split(seed);
  const std::vector<Index> training = in_file_order(split[0], data_.table.rows);
  Encoding encoding = fit_encoding(seed == 1 ? typical_fits_ : fit_columns(training), training);

  Dataset dataset{.inputs = encoding.inputs(), .outputs = encoding.targets.size()};
  if (!encoding.classes().empty()) {
    dataset.outputs = encoding.classes().size();
    dataset.output = Activation::softmax;
  }
  // Batches read the training rows at random.
  dataset.train.inputs.reserve(split[0].size() * dataset.inputs);
  prefer_huge_pages(dataset.train.inputs.data(), dataset.train.inputs.capacity() * sizeof(float));
  std::vector<float*> destinations(data_.table.rows);
  lay_out(dataset.train, split[0], data_.target, encoding, destinations);
  lay_out(dataset.validation, split[1], data_.target, encoding, destinations);
  lay_out(dataset.test, split[2], data_.target, encoding, destinations);
  encode(encoding, data_.table, destinations);
  if (!adopted_ && options_.whiten == "yes") {
    encoding.whitening = fit_whitening(dataset.train.inputs, dataset.inputs);
    encoding.whitening.apply(destinations);
  }
  if (test_) {
    destinations.assign(test_->table.rows, nullptr);
    lay_out(dataset.test, test_rows_, test_->target, encoding, destinations);
    encode(encoding, test_->table, destinations);
  }
  // Several targets have no common unit, so their scores stay in standard deviations.
  if (encoding.targets.size() == 1) dataset.target_scale = encoding.targets[0].scale;
  dataset.summary = summary(encoding, split);
  dataset.encoding = encoding_to_json(encoding);
  dataset.notes = notes_;
  return dataset;
}

std::string Examples::describe() const {
  const Table& table = data_.table;
  const std::size_t untargeted =
      table.rows - data_.target.rows() + (test_ ? test_->table.rows - test_rows_.size() : 0);
  std::string text = describe_rows(table, sizes_, untargeted);
  if (data_.group)
    text += fmt::format("  groups: by {} ({})\n", shown(data_.group->name),
                        fmt::join(splitter_.units(), ", "));
  if (options_.whiten == "yes") text += "  whitening: on, if the inputs are correlated\n";
  if (options_.ordered) text += "  split: in file order\n";
  text += describe_target(data_.target) + describe_columns(table, data_.target, typical_fits_);
  for (const std::string& note : notes_) text += fmt::format("  note: {}\n", note);
  return text;
}

}  // namespace brood
