#include "brood/core/json.hpp"

#include <fmt/format.h>

#include "brood/core/error.hpp"
#include "brood/core/json_scan.hpp"

namespace brood {

Json json_of(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* list = std::get_if<std::vector<Value>>(&value)) {
    Json array = Json::array();
    for (const Value& item : *list) array.push_back(json_of(item));
    return array;
  }
  const Spec& spec = std::get<Spec>(value);
  Json object = Json::object();
  if (!spec.name.empty()) object["name"] = spec.name;
  for (const Setting& setting : spec.settings) object[setting.key] = json_of(setting.value);
  return object;
}

Value value_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    constexpr std::size_t longest_list = 1'000'000;
    if (json.size() > longest_list)
      throw InputError(fmt::format("a list has more than {} values", longest_list));
    std::vector<Value> list;
    for (const Json& item : json) list.push_back(value_of(item));
    return list;
  }
  if (!json.is_object())
    throw InputError("null is not a setting's value; leave the setting out for its default");
  Spec spec;
  for (const auto& [key, item] : json.items()) {
    try {
      if (key == "name")
        spec.name = to_text(value_of(item));
      else
        spec.set(key, value_of(item));
    } catch (InputError& error) {
      error.under(key);
      throw;
    }
  }
  return spec;
}

Json parse_json(std::string_view text, const std::string& place) {
  JsonScan().feed(text, place);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(
        fmt::format("{}: not valid JSON:{}", place, cause.substr(cause.find(' '), 200)));
  }
}

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void require_format(const Json& document, int newest, const std::string& place) {
  const auto format = document.find("format");
  if (format == document.end() || !format->is_number_integer() || *format < 1)
    throw InputError(place + ": not a file of brood's, or damaged: it has no format number");
  if (*format > newest)
    throw InputError(fmt::format(
        "{}: written by a newer brood (format {}; this one reads up to {}); upgrade brood", place,
        format->dump(), newest));
}

}  // namespace brood
