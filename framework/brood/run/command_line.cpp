#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "brood/run/plan.hpp"
#include "brood/system/process.hpp"

namespace brood {

std::string option_name(const std::string& parameter) {
  return boost::replace_all_copy(parameter, "_", "-");
}

std::string command_line(const Plan& plan) {
  std::string line = "brood train";
  const auto add = [&](const std::string& key, const Value& value) {
    if (const bool* flag = std::get_if<bool>(&value)) {
      if (*flag) line += " --" + option_name(key);
    } else {
      const std::string text = to_text(value);
      line += " --" + option_name(key) + (text.starts_with('-') ? '=' : ' ') + shell_quoted(text);
    }
  };
  const auto given = [&](const char* key) {
    return plan.request.contains(key) ? spec_of(value_of(plan.request[key])) : Spec{};
  };

  for (const Origin& plugin : plan.plugins) add("plugin", plugin.path);
  if (const Spec problem = given("problem");
      plan.registry->find(Kind::problem, problem.name).traits.reads_data_option)
    for (const auto& [key, value] : problem.settings) add(key, value);
  else
    add("problem", problem);
  if (plan.request.contains("preset")) add("preset", value_of(plan.request["preset"]));
  for (const auto& [key, value] : given("network").settings) add(key, value);

  // Components do not nest on the command line, so operators have options of their own.
  Spec trainer{plan.trainer.name};
  std::vector<Setting> own_options;
  for (const Setting& setting : given("trainer").settings) {
    const bool has_option =
        setting.key == "population" || std::ranges::count(kind_names(), setting.key) > 0;
    (has_option ? own_options : trainer.settings).push_back(setting);
  }
  add("trainer", trainer);
  for (const auto& [key, value] : own_options) add(key, value);
  for (const auto& [key, value] : given("budget").settings) add(key, value);
  return line;
}

}  // namespace brood
