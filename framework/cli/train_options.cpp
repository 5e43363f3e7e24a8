#include "cli/train_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "brood/core/error.hpp"
#include "brood/run/plan.hpp"
#include "brood/run/presets.hpp"

namespace brood::cli {
namespace {

/// An option that sets one key in one section of the request.
struct Option {
  std::string section;
  std::string key;
  std::string value_name;  ///< Empty for a switch.
  std::string help;
  bool is_list = false;
};

template <class Settings>
void add_declared(std::vector<Option>& options, const std::string& section, Settings&& settings) {
  using Type = Parameter::Type;
  Parameters parameters;
  settings.declare(parameters);
  for (const Parameter& parameter : parameters.all()) {
    const Type type = parameter.type;
    Option option{section, parameter.name, "TEXT", parameter.help, type == Type::texts};
    if (type == Type::real || type == Type::integer) option.value_name = "N";
    if (type == Type::numbers) option.value_name = section == "budget" ? "N" : "N,N";
    if (type == Type::component) option.value_name = "SPEC";
    if (type == Type::texts) option.value_name = "A,B";
    if (type == Type::file) option.value_name = "FILE";
    if (type == Type::flag) option.value_name = "";
    if (type == Type::choice)
      option.help += fmt::format(" ({})", fmt::join(parameter.choices, ", "));
    options.push_back(option);
  }
}

const Registry::Entry& data_problem() {
  static const Registry::Entry entry = builtin_registry().data_problem();
  return entry;
}

const std::vector<Option>& request_options() {
  static const std::vector<Option> all = [] {
    std::vector<Option> options;
    add_declared(options, "problem", *data_problem().create());
    add_declared(options, "network", NetworkSettings());
    options.push_back({"trainer", "population", "N", "individuals"});
    for (const Kind kind : {Kind::selection, Kind::crossover, Kind::mutation, Kind::elitism})
      options.push_back({"trainer", name_of(kind), "SPEC", "see brood list " + name_of(kind)});
    add_declared(options, "budget", Budget());
    return options;
  }();
  return all;
}

po::typed_value<std::string>* text(const std::string& value_name) {
  return po::value<std::string>()->value_name(value_name);
}

}  // namespace

void add_request_options(po::options_description& options) {
  std::map<std::string, po::options_description> groups;
  for (const auto& [section, title] :
       {std::pair("problem", "Problem (--problem, or --data and what follows it)"),
        {"network", "Network"},
        {"trainer", "Trainer"},
        {"budget", "Budget (the first limit reached ends the run)"}})
    groups.try_emplace(section, title, 100);

  std::string preset_help = "a named set of settings, which other options override:";
  for (const Preset& preset : presets())
    preset_help += fmt::format("\n  {}: {}", preset.name, preset.summary);
  groups["problem"].add_options()("problem", text("SPEC"), "see brood list problem");
  groups["trainer"].add_options()("trainer", text("SPEC"), "ga by default; see brood list trainer")(
      "preset", text("NAME"), preset_help.c_str());

  for (const Option& option : request_options()) {
    auto add = groups[option.section].add_options();
    const std::string name = option_name(option.key);
    if (option.value_name.empty())
      add(name.c_str(), option.help.c_str());
    else if (option.is_list)
      add(name.c_str(), po::value<Arguments>()->value_name(option.value_name), option.help.c_str());
    else
      add(name.c_str(), text(option.value_name), option.help.c_str());
  }
  for (const char* section : {"problem", "network", "trainer", "budget"})
    options.add(groups[section]);
}

void apply_request_options(const po::variables_map& given, Json& request) {
  const auto value = [&](const std::string& name) { return given[name].as<std::string>(); };
  if (given.count("problem") != 0 && given.count("data") != 0)
    throw InputError("give --problem or --data, not both");
  for (const char* section : {"problem", "network", "trainer", "budget"})
    if (request.contains(section)) request[section] = json_of(spec_of(value_of(request[section])));
  if (given.count("preset") != 0) request["preset"] = value("preset");
  for (const char* section : {"problem", "trainer"})
    if (given.count(section) != 0) request[section] = json_of(parse_spec(value(section)));
  if (given.count("data") != 0 && request["problem"]["name"] != data_problem().name)
    request["problem"] = {{"name", data_problem().name}};
  if (!request.contains("problem"))
    throw InputError("say what to train on: --problem NAME (brood list problem) or --data FILE");

  bool budget_replaced = false;
  for (const Option& option : request_options()) {
    const std::string name = option_name(option.key);
    if (given.count(name) == 0) continue;
    if (option.section == "problem" && request["problem"]["name"] != data_problem().name)
      throw InputError(fmt::format("--{} goes with --data", name));
    if (option.section == "budget" && Budget::is_limit(option.key) &&
        !std::exchange(budget_replaced, true) && request.contains("budget"))
      std::erase_if(request["budget"].get_ref<Json::object_t&>(),
                    [](const auto& item) { return Budget::is_limit(item.first); });
    Json& setting = request[option.section][option.key];
    if (option.value_name.empty())
      setting = true;
    else if (option.is_list)
      setting = fmt::to_string(fmt::join(given[name].as<Arguments>(), ","));
    else
      setting = value(name);
  }
}

}  // namespace brood::cli
