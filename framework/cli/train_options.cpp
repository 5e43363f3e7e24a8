#include "cli/train_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "brood/run/presets.hpp"
#include "brood/run/train_options.hpp"

namespace brood::cli {
namespace {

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

  for (const RequestOption& option : request_options()) {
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

Json given_train_options(const po::variables_map& given) {
  Json options = Json::object();
  for (const std::string& key : train_option_keys()) {
    if (given.count(option_name(key)) == 0) continue;
    const boost::any& value = given[option_name(key)].value();
    if (const auto* list = boost::any_cast<Arguments>(&value))
      options[key] = fmt::to_string(fmt::join(*list, ","));
    else
      options[key] = boost::any_cast<std::string>(value);
  }
  // A switch is stored as empty text.
  if (options.contains("allow_changes")) options["allow_changes"] = true;
  for (const RequestOption& option : request_options())
    if (option.value_name.empty() && options.contains(option.key)) options[option.key] = true;
  return options;
}

}  // namespace brood::cli
