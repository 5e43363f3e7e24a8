#include "brood/report/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

constexpr std::size_t longest_name = 40;

using Shown = std::vector<const Configuration*>;

bool fits(const std::string& name) { return characters(name).size() <= longest_name; }

std::string last_part(const std::string& key) { return key.substr(key.rfind('.') + 1); }

/// learning_rate becomes lr, and population pop.
std::string clipped(const std::string& key) {
  if (key.find('_') == std::string::npos) return key.size() > 5 ? key.substr(0, 3) : key;
  std::string initials;
  for (std::size_t i = 0; i < key.size(); ++i)
    if (i == 0 || key[i - 1] == '_') initials += key[i];
  return initials;
}

/// An operator's name speaks for itself; a number needs its key, but seldom all of it.
std::string setting_text(const Settings& varied, const std::string& key, bool clip) {
  const Level& level = varied.at(key);
  if (!level.number && level.text != "none" && level.text != "true" && level.text != "false")
    return level.text;
  const auto shortened = [&](const std::string& full) {
    return clip ? clipped(last_part(full)) : last_part(full);
  };
  const auto alike = std::ranges::count_if(
      varied, [&](const auto& other) { return shortened(other.first) == shortened(key); });
  return (alike == 1 ? shortened(key) : key) + "=" + level_text(level);
}

/// The method, and the settings that set a configuration apart from the others shown, if there are
/// any others.
std::string differences(const Configuration& own, const Shown& shown, bool clip) {
  std::string name = own.method;
  for (const auto& setting : own.varied) {
    const bool differs = std::ranges::any_of(shown, [&](const Configuration* other) {
      const auto found = other->varied.find(setting.first);
      return found == other->varied.end() || found->second != setting.second;
    });
    if (differs || shown.size() == 1) name += " " + setting_text(own.varied, setting.first, clip);
  }
  return name;
}

bool has_long_number(const Configuration* own) {
  return std::ranges::any_of(own->varied, [](const auto& setting) {
    return setting.second.text.size() > level_text(setting.second).size() + 1;
  });
}

/// Names the configurations of one method, all in the first manner that suits all of them.
std::vector<std::string> names_in_method(const Shown& shown) {
  if (shown.size() == 1 && (shown[0]->stage == Stage::confirm || shown[0]->varied.empty()))
    return {abridged(shown[0]->method, longest_name)};
  std::array<std::vector<std::string>, 4> manners;
  for (const Configuration* own : shown) {
    manners[0].push_back(own->label);
    manners[1].push_back(differences(*own, shown, false));
    const std::string numbered =
        fmt::format("{} #{}", abridged(own->method, longest_name - 6), own->number);
    const std::string clipped_name = differences(*own, shown, true);
    manners[2].push_back(fits(clipped_name) ? clipped_name : numbered);
    manners[3].push_back(numbered);
  }
  const auto suits = [](const std::vector<std::string>& names) {
    return std::set(names.begin(), names.end()).size() == names.size() &&
           std::ranges::all_of(names, fits);
  };
  const bool keeps_labels = std::ranges::none_of(shown, has_long_number);
  return *std::find_if(manners.begin() + (keeps_labels ? 0 : 1), manners.end() - 1, suits);
}

}  // namespace

std::vector<std::string> short_names(const std::vector<const Configuration*>& shown) {
  std::map<std::string, std::vector<const Configuration*>> methods;
  for (const Configuration* own : shown) methods[own->method].push_back(own);
  std::map<const Configuration*, std::string> given;
  for (const auto& [method, members] : methods) {
    const std::vector<std::string> names = names_in_method(members);
    for (std::size_t i = 0; i < members.size(); ++i) given[members[i]] = names[i];
  }
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (const Configuration* own : shown) {
    const std::string& name = given[own];
    const int use = ++uses[name];
    names.push_back(use == 1 ? name : fmt::format("{} ({})", name, use));
  }
  return names;
}

std::string level_text(const Level& level) {
  if (!level.number || *level.number == std::floor(*level.number)) return level.text;
  return brief(*level.number);
}

}  // namespace brood::report
