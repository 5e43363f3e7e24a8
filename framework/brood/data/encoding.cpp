#include "brood/data/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"

namespace brood {
namespace {

/// In the order of CellType.
const std::vector<std::string>& type_names() {
  static const std::vector<std::string> names{"unknown", "number", "date", "time", "category"};
  return names;
}

/// By example, in the order of 2 * decimal_comma + has_thousands.
constexpr std::array<std::string_view, 4> number_notations{"1234.5", "1,234.5", "1234,5",
                                                           "1.234,5"};

std::string_view name_of(const Notation& notation, CellType type) {
  if (type == CellType::number)
    return number_notations[(notation.decimal_comma ? 2 : 0) + (notation.has_thousands ? 1 : 0)];
  if (!notation.month_first) return "year_first";
  return *notation.month_first ? "month_first" : "day_first";
}

Notation notation_named(const std::string& name) {
  if (name == "year_first") return {};
  if (name == "day_first" || name == "month_first") return {.month_first = name == "month_first"};
  const std::size_t index = std::ranges::find(number_notations, name) - number_notations.begin();
  if (index == number_notations.size()) throw InputError("a column has an unknown notation");
  return {index >= 2, index % 2 == 1};
}

Json feature_to_json(const Feature& feature) {
  Json json;
  json["name"] = feature.name;
  json["position"] = feature.position + 1;
  json["type"] = type_names()[static_cast<int>(feature.type)];
  if (feature.type == CellType::text) {
    json["categories"] = feature.categories;
    return json;
  }
  json["center"] = feature.center;
  json["scale"] = feature.scale;
  if (feature.origin != 0) json["origin"] = feature.origin;
  if (feature.flags_missing) json["flags_missing"] = true;
  if (feature.is_whole) json["whole"] = true;
  if (feature.month_first_in_doubt) json["day_first"] = !*feature.month_first_in_doubt;
  if (feature.notation && feature.type != CellType::time)
    json["notation"] = name_of(*feature.notation, feature.type);
  return json;
}

Feature feature_from_json(const Json& json) {
  Feature feature{json.at("name"), json.at("position").get<std::size_t>() - 1};
  const auto type = std::ranges::find(type_names(), json.at("type").get<std::string>());
  if (type == type_names().begin() || type == type_names().end())
    throw InputError("a column has an unknown type");
  feature.type = static_cast<CellType>(type - type_names().begin());
  if (feature.type == CellType::text) {
    json.at("categories").get_to(feature.categories);
  } else {
    feature.origin = json.value("origin", 0.0);
    feature.center = json.at("center");
    feature.scale = json.at("scale");
    feature.flags_missing = json.value("flags_missing", false);
    feature.is_whole = json.value("whole", false);
  }
  if (json.contains("day_first")) feature.month_first_in_doubt = !json["day_first"].get<bool>();
  if (json.contains("notation")) feature.notation = notation_named(json["notation"]);
  if (!(feature.scale > 0) || feature.inputs() == 0)
    throw InputError(
        fmt::format("column {} has no scale or no categories", quote_cell(feature.name)));
  return feature;
}

/// Format 1 has a single `target`, with `classes` and no type.
Json targets_of(const Json& json) {
  if (!json.contains("target")) return json.at("targets");
  Json target = json["target"];
  target["type"] = target.contains("classes") ? "category" : "number";
  target["categories"] = target.value("classes", Json());
  return Json::array({target});
}

Whitening whitening_of(const Json& json, std::size_t inputs) {
  Whitening whitening{json.at("axes"), json.at("factors"), json.at("rest")};
  if (whitening.axes.size() != whitening.factors.size() ||
      std::ranges::count(whitening.axes, inputs, &std::vector<float>::size) !=
          std::ssize(whitening.axes))
    throw InputError("its whitening does not fit its inputs");
  return whitening;
}

/// A feature joined to its column.
struct Source {
  const double* values;
  std::size_t offset;  ///< Of its first input.
  double origin;
  float center;
  float scale;
  bool is_text;
  bool flags_missing;
  std::vector<int> slots;  ///< For each of the column's texts.

  void write(std::size_t row, float* inputs) const {
    const double value = values[row];
    if (is_text) {
      const int slot = value < slots.size() ? slots[static_cast<std::size_t>(value)] : -1;
      if (slot >= 0) inputs[offset + slot] = 1;
    } else if (!std::isnan(value)) {
      inputs[offset] = (static_cast<float>(value - origin) - center) / scale;
    } else if (flags_missing) {
      inputs[offset + 1] = 1;
    }
  }
};

}  // namespace

std::size_t Feature::inputs() const {
  if (type == CellType::text) return categories.size();
  return flags_missing ? 2 : 1;
}

Feature feature_of(const Column& column) {
  Notation notation{column.decimal_comma.value, column.has_thousands};
  if (column.month_first.basis != Basis::open) notation.month_first = column.month_first.value;
  return {
      .name = column.name, .position = column.position, .type = column.type, .notation = notation};
}

std::size_t Encoding::inputs() const {
  std::size_t count = 0;
  for (const Feature& feature : features) count += feature.inputs();
  return count;
}

Encoding plain_encoding(std::size_t inputs, double center, double scale, std::size_t classes) {
  Feature target{"y", inputs, classes > 0 ? CellType::text : CellType::number};
  for (std::size_t i = 0; i < classes; ++i) target.categories.push_back(std::to_string(i));
  Encoding encoding{.targets = {target}, .columns = inputs + 1};
  for (std::size_t i = 0; i < inputs; ++i)
    encoding.features.push_back({fmt::format("x{}", i + 1), i, CellType::number, center, scale});
  return encoding;
}

std::string encoding_to_json(const Encoding& encoding) {
  Json json{{"columns", encoding.columns},
            {"header", encoding.has_header},
            {"separator", std::string(1, encoding.separator)},
            {"missing", encoding.missing}};
  for (const Feature& feature : encoding.features)
    json["inputs"].push_back(feature_to_json(feature));
  for (const Feature& target : encoding.targets) json["targets"].push_back(feature_to_json(target));
  if (const Whitening& whitening = encoding.whitening; !whitening.axes.empty())
    json["whitening"] = {
        {"rest", whitening.rest}, {"factors", whitening.factors}, {"axes", whitening.axes}};
  return dump_json(json);
}

Encoding encoding_from_json(const std::string& text) {
  return encoding_of(parse_json(text, "the encoding"));
}

Encoding encoding_of(const Json& json) {
  Encoding encoding;
  try {
    encoding.columns = json.at("columns");
    encoding.has_header = json.at("header");
    encoding.separator = separator_named(json.value("separator", ","));
    json.at("missing").get_to(encoding.missing);
    for (const Json& input : json.at("inputs"))
      encoding.features.push_back(feature_from_json(input));
    for (const Json& target : targets_of(json))
      encoding.targets.push_back(feature_from_json(target));
    if (json.contains("whitening"))
      encoding.whitening = whitening_of(json["whitening"], encoding.inputs());
  } catch (const Json::exception& error) {
    throw InputError(error.what());
  }
  if (encoding.features.empty()) throw InputError("it has no inputs");
  const auto is_number = [](const Feature& target) { return target.type == CellType::number; };
  if (encoding.targets.size() != 1 &&
      (encoding.targets.empty() || !std::ranges::all_of(encoding.targets, is_number)))
    throw InputError("it has neither one target, nor several that are numbers");
  for (const Feature& feature : encoding.features)
    if (feature.position >= encoding.columns) throw InputError("a column lies outside its table");
  return encoding;
}

void encode(const Encoding& encoding, const Table& table, std::span<float* const> destinations,
            std::size_t first_row) {
  std::unordered_map<std::string_view, const Column*> columns;
  for (const Column& column : table.columns) columns.emplace(column.name, &column);
  std::vector<Source> sources;
  std::size_t offset = 0;
  for (const Feature& feature : encoding.features) {
    const Column& column = *columns.at(feature.name);
    sources.push_back({column.values.data(), offset, feature.origin,
                       static_cast<float>(feature.center), static_cast<float>(feature.scale),
                       feature.type == CellType::text, feature.flags_missing,
                       match_texts(column.texts, feature.categories)});
    offset += feature.inputs();
  }
  // A few columns at a time, so that those of a wide table stay in the cache from row to row.
  for (std::span<const Source> rest = sources; !rest.empty();) {
    const auto few = rest.first(std::min<std::size_t>(rest.size(), 64));
    rest = rest.subspan(few.size());
    for (std::size_t row = 0; row < destinations.size(); ++row)
      if (destinations[row] != nullptr)
        for (const Source& source : few) source.write(first_row + row, destinations[row]);
  }
  encoding.whitening.apply(destinations);
}

std::vector<int> match_texts(const std::vector<std::string>& texts,
                             const std::vector<std::string>& known,
                             std::string (*loosen)(std::string_view)) {
  std::vector<int> matches(texts.size(), -1);
  const auto exact = +[](std::string_view text) { return std::string(text); };
  for (const auto key : {exact, composed, loosen}) {
    if (std::ranges::count(matches, -1) == 0) break;
    std::unordered_map<std::string, int> indices;
    for (std::size_t i = 0; i < known.size(); ++i) indices.emplace(key(known[i]), i);
    for (std::size_t i = 0; i < texts.size(); ++i)
      if (const auto found = indices.find(key(texts[i])); matches[i] < 0 && found != indices.end())
        matches[i] = found->second;
  }
  return matches;
}

}  // namespace brood
