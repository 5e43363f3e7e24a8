#include "brood/records/config.hpp"

#include "brood/records/fields.hpp"

namespace brood::records {

double Config::limit(std::string_view unit) const {
  const Value* value = budget.find(unit);
  if (const auto* whole = std::get_if<std::int64_t>(value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(value);
  return real != nullptr ? *real : 0;
}

void to_json(Json& json, const Config& config) {
  json = config.other;
  json["problem"] = json_of(config.problem);
  if (config.network) json["network"] = json_of(*config.network);
  json["trainer"] = json_of(config.trainer);
  json["budget"] = json_of(config.budget);
  if (config.seed) json["seed"] = *config.seed;
  if (!config.plugins.empty()) json["plugins"] = config.plugins;
}

void from_json(const Json& json, Config& config) {
  const auto section = [&](const char* key) {
    const Json& value = member(json, key);
    return value.is_null() ? Spec{} : spec_of(value_of(value));
  };
  config = {
      .problem = section("problem"),
      .trainer = section("trainer"),
      .budget = section("budget"),
      .other = other_members(json, {"problem", "network", "trainer", "budget", "seed", "plugins"})};
  if (!member(json, "network").is_null()) config.network = section("network");
  read_member(json, "seed", config.seed);
  read_member(json, "plugins", config.plugins);
}

}  // namespace brood::records
