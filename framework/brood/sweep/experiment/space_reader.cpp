#include "brood/sweep/experiment/space_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace brood::sweep {
namespace {

using Form = Space::Form;
using Type = Parameter::Type;

constexpr std::size_t most_steps = 1'000'000'000;
constexpr std::size_t most_options = 10'000;

bool is_scalar(const Toml& value) { return value.form == Toml::Form::scalar; }

Space fixed(const Toml& value, const Parameter& parameter, const std::filesystem::path& folder) {
  Space space{.key = value.key, .line = value.line, .value = value.scalar};
  if (!is_scalar(value)) space.value = Json::array();
  for (const Toml& item : value.parts) space.value.push_back(item.scalar);
  space.title = space.value;
  try {
    parameter.set(value_of(space.value));
    space.title = json_of(parameter.get());  // One spelling for 1, 1.0 and "1e0".
  } catch (const InputError&) {
    return space;
  }
  if (parameter.type == Type::file && !space.title.get<std::string>().empty())
    space.value = (folder / space.title.get<std::string>()).string();
  return space;
}

Space range(const Toml& table, const Parameter& parameter, bool grid) {
  table.allow_only({"min", "max", "log", "steps"}, "key of a range");
  Space space{.form = Form::range, .key = table.key, .line = table.line, .range = parameter.range};
  const auto refuse = [&](const std::string& cause) {
    return LineError(table.line, fmt::format("the range of {} {}", table.key, cause));
  };
  auto& [min, max, log] = space.range;
  if (const Toml* given = table.find("min")) min = given->number();
  if (const Toml* given = table.find("max")) max = given->number();
  if (table.find("min") != nullptr && table.find("max") != nullptr) log = false;
  log = table.find("log") != nullptr ? table.find("log")->flag() : log && min > 0;
  space.whole = parameter.type == Type::integer;

  if (!(min < max)) throw refuse(fmt::format("needs min below max, not {} and {}", min, max));
  if (!(max - min < 1e15 && std::abs(max) < 1e15)) throw refuse("is too wide; give min and max");
  if (log && min <= 0) throw refuse(fmt::format("is logarithmic, so min cannot be {}", min));
  if (space.whole && (min != std::floor(min) || max != std::floor(max)))
    throw refuse(fmt::format("needs whole numbers, not {} and {}", min, max));

  const Toml* steps = table.find("steps");
  if (steps != nullptr) space.steps = steps->whole(2, most_steps);
  if (space.whole && !log && (steps == nullptr || !grid))
    space.steps = static_cast<std::size_t>(max - min) + 1;
  else if (!grid)
    space.steps = 0;
  else if (steps == nullptr)
    throw refuse("needs steps on a grid, such as steps = 5; or set sampler = \"sobol\"");
  return space;
}

Space shape(const SpaceReader& reader, const Toml& table, const Parameter& parameter) {
  constexpr double most_layers = 64;
  std::size_t layers = 1;
  std::size_t width = 1;
  Parameters declared;
  declared.add("layers", layers, {0, most_layers}, "");
  declared.add("width", width, parameter.range, "");
  table.allow_only(names_of(declared), "key of a network's shape");
  if (table.parts.size() != 2) throw LineError(table.line, table.key + " needs layers and width");
  // Checked here, since a list of this length is built before the planner sees it.
  for (const Toml& item : table.find("layers")->items())
    for (const Toml& bound : item.form == Toml::Form::table ? item.parts : std::vector{item})
      if (bound.key != "log") bound.whole(0, most_layers);
  Space space = reader.settings(table, declared);
  space.form = Form::shape;
  return space;
}

/// The table that "name:key=value" stands for.
Toml table_of_text(const Toml& text) {
  Toml table{.form = Toml::Form::table, .key = text.key, .line = text.line};
  const std::string written = text.text();
  try {
    const Spec spec = parse_spec(written);
    table.parts.push_back({.key = "name", .line = text.line, .scalar = spec.name});
    for (const auto& [key, value] : spec.settings)
      table.parts.push_back({.key = key, .line = text.line, .scalar = to_text(value)});
  } catch (const InputError& error) {
    throw LineError(text.line, error.what());
  }
  return table;
}

Space nested_component(const SpaceReader& reader, const Toml& value, Kind kind) {
  const Toml table = is_scalar(value) ? table_of_text(value) : value;
  const Toml* name = table.find("name");
  if (name == nullptr)
    throw LineError(value.line,
                    fmt::format("{0} needs a name (brood list {1})", value.key, name_of(kind)));
  Space space = reader.component(kind, *name, table, {});
  space.title = name->text();
  return space;
}

/// Components that stand in a list more than once are told apart by their fixed settings.
void title_repeated_components(std::vector<Space>& options) {
  std::map<Json, int> uses;
  for (const Space& option : options) ++uses[option.title];
  for (Space& option : options) {
    if (option.form != Form::table || uses[option.title] == 1) continue;
    Spec spec{option.title.get<std::string>(), {}};
    for (const auto& [key, value] : option.fixed_settings())
      if (key != "name") spec.set(key, value_of(value));
    option.title = to_text(spec);
  }
}

Space choice(const SpaceReader& reader, const Toml& list, const Parameter& parameter) {
  if (list.parts.empty()) throw LineError(list.line, list.key + " lists no values");
  if (list.parts.size() > most_options)
    throw LineError(list.line, fmt::format("{} lists more than {} values; give a range instead",
                                           list.key, most_options));
  Space space{.form = Form::choice, .key = list.key, .line = list.line};
  std::set<std::string> seen;
  for (const Toml& item : list.parts) {
    Space option = reader.setting(item, parameter);
    if (option.form != Form::fixed && option.form != Form::table)
      throw LineError(item.line, "the list of " + list.key + " cannot hold a list or a range");
    if (option.form == Form::table || seen.insert(to_text(value_of(option.title))).second)
      space.parts.push_back(std::move(option));
  }
  if (space.parts.size() == 1) return space.parts.front();
  title_repeated_components(space.parts);
  return space;
}

}  // namespace

std::vector<std::string> names_of(const Parameters& parameters) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters.all()) names.push_back(parameter.name);
  return names;
}

Space SpaceReader::component(Kind kind, const Toml& name, const Toml& table,
                             const std::vector<std::string>& other_keys) const {
  const std::string called = name.text();
  std::unique_ptr<Component> component;
  Parameters declared;
  try {
    component = registry.find(kind, called).create();
    component->declare(declared);
  } catch (const InputError& error) {
    throw LineError(name.line, error.what());
  }
  for (const Toml& part : table.parts) try {
      declared.refuse_moved(part.key, name_of(kind) + " " + called);
    } catch (const InputError& error) {
      throw LineError(part.line, error.what());
    }
  std::vector<std::string> keys = names_of(declared);
  keys.emplace_back("name");
  keys.insert(keys.end(), other_keys.begin(), other_keys.end());
  table.allow_only(keys, fmt::format("setting of {} {}:", name_of(kind), called));

  Space space = settings(table, declared);
  space.parts.insert(space.parts.begin(),
                     {.key = "name", .line = name.line, .value = called, .title = called});
  return space;
}

Space SpaceReader::settings(const Toml& table, const Parameters& declared) const {
  Space space{.form = Form::table, .key = table.key, .line = table.line};
  for (const Toml& part : table.parts)
    if (const Parameter* parameter = declared.find(part.key))
      space.parts.push_back(setting(part, *parameter));
  return space;
}

Space SpaceReader::setting(const Toml& value, const Parameter& parameter) const {
  const Type type = parameter.type;
  if (value.form == Toml::Form::list) {
    const bool one_value = (type == Type::numbers || type == Type::texts) &&
                           std::ranges::all_of(value.parts, is_scalar);
    return one_value ? fixed(value, parameter, folder) : choice(*this, value, parameter);
  }
  if (type == Type::component) return nested_component(*this, value, parameter.kind);
  if (is_scalar(value)) return fixed(value, parameter, folder);
  if (type == Type::real || type == Type::integer) return range(value, parameter, grid);
  if (network && type == Type::numbers) return shape(*this, value, parameter);
  throw LineError(value.line, value.key + " takes a value or a list of values, not a table");
}

}  // namespace brood::sweep
