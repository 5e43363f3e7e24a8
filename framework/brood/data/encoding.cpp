#include "brood/data/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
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

Json feature_to_json(const Feature& feature) {
  Json json{{"name", feature.name},
            {"position", feature.position + 1},
            {"type", type_names()[static_cast<int>(feature.type)]}};
  if (feature.type == CellType::text) {
    json["categories"] = feature.categories;
    return json;
  }
  json.update({{"origin", feature.origin}, {"center", feature.center}, {"scale", feature.scale}});
  if (feature.flags_missing) json["flags_missing"] = true;
  if (feature.is_whole) json["whole"] = true;
  if (feature.month_first_in_doubt) json["day_first"] = !*feature.month_first_in_doubt;
  if (const auto& notation = feature.notation; notation && feature.type == CellType::number)
    json["notation"] = {{"decimal_comma", notation->decimal_comma},
                        {"thousands", notation->has_thousands}};
  else if (notation && feature.type == CellType::date)
    json["notation"]["month_first"] = notation->month_first ? Json(*notation->month_first) : Json();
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
  if (const auto written = json.find("notation"); written != json.end()) {
    feature.notation = {written->value("decimal_comma", false), written->value("thousands", false)};
    if (const Json order = written->value("month_first", Json()); !order.is_null())
      feature.notation->month_first = order.get<bool>();
  }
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
  return dump_json(json);
}

Encoding encoding_from_json(const std::string& text) {
  const Json json = parse_json(text, "the encoding");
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
  } catch (const Json::exception& error) {
    throw InputError(error.what());
  }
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
  for (std::size_t row = 0; row < destinations.size(); ++row)
    if (destinations[row] != nullptr)
      for (const Source& source : sources) source.write(first_row + row, destinations[row]);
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
