#include "brood/data/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "brood/core/error.hpp"

namespace brood {
namespace {

using Positions = std::vector<std::size_t>;

ReadOptions with_marks_of(const Encoding& encoding, ReadOptions options) {
  options.missing.insert(options.missing.end(), encoding.missing.begin(), encoding.missing.end());
  return options;
}

Expected expected_by(const Encoding& encoding) {
  Expected expected{.separator = encoding.separator};
  for (const Feature& feature : encoding.features) {
    expected.names.push_back(feature.name);
    expected.categories.insert(feature.categories.begin(), feature.categories.end());
  }
  const auto& notation = encoding.features.front().notation;
  expected.has_decimal_comma = encoding.features.size() == 1 && notation && notation->decimal_comma;
  return expected;
}

/// What the model knows goes before what the file's other rows suggest, but not before an option.
void remember(Convention& convention, bool value) {
  if (convention.basis != Basis::given)
    convention = {value, Basis::remembered,
                  convention.basis == Basis::shown && convention.value != value};
}

void apply(const Feature& feature, Column& column) {
  column.name = feature.name;
  column.type = feature.type;
  column.texts = feature.categories;
  if (const auto& notation = feature.notation) {
    remember(column.decimal_comma, notation->decimal_comma);
    column.has_thousands = notation->has_thousands;
    if (notation->month_first) remember(column.month_first, *notation->month_first);
  } else if (feature.month_first_in_doubt && column.month_first.basis == Basis::open) {
    column.month_first = {*feature.month_first_in_doubt, Basis::shown};
  }
}

bool is_libsvm_name(const std::string& name) {
  return name.size() > 1 && name[0] == 'x' && name.find_first_not_of("0123456789", 1) == name.npos;
}

}  // namespace

MatchingReader::MatchingReader(const std::filesystem::path& path, ReadOptions options,
                               const Encoding& encoding)
    : TableReader(path, with_marks_of(encoding, std::move(options)), expected_by(encoding)),
      encoding_(encoding) {}

/// None if the columns must go by position.
Positions MatchingReader::by_name(const std::vector<Feature>& wanted) const {
  if (!shape().has_header) return {};
  std::vector<std::string> names;
  names.reserve(wanted.size());
  for (const Feature& feature : wanted) names.push_back(feature.name);
  const bool is_libsvm = shape().format == FileFormat::libsvm;
  Positions positions;
  std::set<int> taken;
  for (const int match : match_texts(names, shape().names, loose_name)) {
    const std::string& name = names[positions.size()];
    if (match >= 0 && !taken.insert(match).second)
      throw InputError(path() +
                       ": it lacks one of the model's columns whose names differ only in case");
    if (match >= 0)
      positions.push_back(match);
    else if (is_libsvm && is_libsvm_name(name))
      positions.push_back(shape().width);
    else if (is_libsvm || encoding_.has_header)
      throw InputError(
          fmt::format("{}: it has no column {}, which the model needs", path(), quote_cell(name)));
    else
      return {};
  }
  return positions;
}

/// A file without names has the training file's columns, those without the targets, or only the
/// columns in use.
Positions MatchingReader::by_position(const std::vector<Feature>& wanted, bool with_targets) const {
  Positions targets;
  for (const Feature& target : encoding_.targets) targets.push_back(target.position);
  std::ranges::sort(targets);
  if (!shape().targets.empty() && shape().targets != targets)
    throw InputError(path() +
                     ": its inputs and outputs are not in the places that the model has them");
  Positions all;
  Positions without_targets;
  for (const Feature& feature : wanted) {
    all.push_back(feature.position);
    without_targets.push_back(
        feature.position - (std::ranges::lower_bound(targets, feature.position) - targets.begin()));
  }
  Positions in_use(wanted.size());
  std::iota(in_use.begin(), in_use.end(), 0);

  const auto may_have = [&](std::size_t width) {
    return width >= shape().width && width <= std::max(shape().width, shape().padded_width);
  };
  const std::size_t fewer = encoding_.columns - targets.size();
  std::set<Positions> readings;
  if (may_have(encoding_.columns)) readings.insert(all);
  if (!with_targets && may_have(fewer)) readings.insert(without_targets);
  if (!with_targets && readings.empty() && may_have(wanted.size())) readings.insert(in_use);
  if (readings.size() == 1) return *readings.begin();
  if (!readings.empty())
    throw InputError(fmt::format(
        "{}: every row ends in an empty cell, so it is not clear whether the target column is "
        "there; add a header, or remove the trailing separators",
        path()));
  throw InputError(fmt::format(
      "{}: columns without matching names go by position, and this file has {} where {} are "
      "expected{}",
      path(), shape().width, encoding_.columns,
      with_targets ? "" : fmt::format(" ({} without the target)", fewer)));
}

std::vector<Column> MatchingReader::matched_columns(bool with_targets) const {
  std::vector<Feature> wanted = encoding_.features;
  if (with_targets) wanted.insert(wanted.end(), encoding_.targets.begin(), encoding_.targets.end());
  Positions positions = by_name(wanted);
  if (positions.empty()) positions = by_position(wanted, with_targets);

  std::vector<Column> matched;
  for (const Feature& feature : wanted) {
    const std::size_t position = positions[matched.size()];
    matched.push_back(position < shape().width ? columns()[position] : Column{{}, position});
    apply(feature, matched.back());
  }
  return matched;
}

}  // namespace brood
