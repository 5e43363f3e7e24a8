#include "brood/sweep/experiment/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "brood/run/plan.hpp"
#include "brood/run/presets.hpp"

namespace brood::sweep {
namespace {

using Form = Space::Form;

constexpr std::size_t most_problems = 10'000;
constexpr std::size_t most_methods = 10'000;

std::string with_settings(const std::string& name, const Settings& settings) {
  return settings.empty() ? name : name + " " + settings_text(settings);
}

/// A section whose `key` is a list stands for one section for each item.
std::vector<Toml> expand(std::span<const Toml> sections, const std::string& key) {
  ExpansionLimit limit;
  std::vector<Toml> expanded;
  for (const Toml& section : sections) {
    if (section.form != Toml::Form::table)
      throw LineError(section.line,
                      fmt::format("write each {0} as a [[{0}]] section", section.key));
    const Toml* list = section.find(key);
    if (list == nullptr) {
      expanded.push_back(section);
      continue;
    }
    if (list->items().empty()) throw LineError(list->line, key + " lists no values");
    const std::size_t place = list - section.parts.data();
    Toml rest = section;
    rest.parts[place] = {};
    limit.count(rest, list->items().size());
    for (const Toml& item : list->items()) expanded.emplace_back(rest).parts[place] = item;
  }
  return expanded;
}

/// The section's network and budget.
Space read_shared(const Toml& section, const Toml* outer_budget, SpaceReader reader) {
  reader.network = true;
  NetworkSettings network;
  Parameters network_parameters;
  network.declare(network_parameters);
  Space space = reader.settings(section, network_parameters);

  Budget budget;
  Parameters limits;
  budget.declare(limits);
  if (outer_budget != nullptr) outer_budget->allow_only(names_of(limits), "limit");
  if (const Toml* own = section.find("budget"); own != nullptr || outer_budget != nullptr) {
    const Toml& table = own != nullptr ? *own : *outer_budget;
    table.allow_only(names_of(limits), "limit");
    space.parts.push_back(reader.settings(table, limits));
  }
  return space;
}

std::vector<std::string> section_keys(std::vector<std::string> keys) {
  keys.insert(keys.end(), network_keys().begin(), network_keys().end());
  keys.insert(keys.end(), {"budget", "label"});
  return keys;
}

/// A section, before it is expanded into problems or methods.
struct Section {
  std::string family;
  Space space;
  Space shared;
  std::string stem{};
};

/// Sections of one family are told apart by the fixed settings in which they differ.
void name_sections(std::vector<Section>& sections) {
  std::vector<Settings> fixed;
  std::map<std::string, std::size_t> members;
  std::map<std::pair<std::string, std::string>, std::size_t> holders;
  for (const Section& section : sections) {
    Settings& settings = fixed.emplace_back(section.space.fixed_settings());
    std::ranges::copy(section.shared.fixed_settings(), std::back_inserter(settings));
    ++members[section.family];
    for (const auto& setting : settings) ++holders[{section.family, settings_text({setting})}];
  }
  std::map<std::string, int> uses;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    Section& section = sections[i];
    std::erase_if(fixed[i], [&](const auto& setting) {
      return holders[{section.family, settings_text({setting})}] == members[section.family];
    });
    section.stem = with_settings(section.family, fixed[i]);
    if (const int use = ++uses[section.stem]; use > 1) section.stem += fmt::format(" #{}", use);
  }
}

Section read_problem(const Toml& section, const Toml* budget, SpaceReader reader) {
  const Toml* name = section.find("name");
  const Toml* data = section.find("data");
  if (name == nullptr && data == nullptr) {
    section.allow_only({"name", "data"}, "key for a [[problem]] that has no name or data:");
    throw LineError(section.line, "a [[problem]] needs a name (brood list problem) or data");
  }
  Section problem{.shared = read_shared(section, budget, reader)};
  reader.grid = true;  // Samplers choose configurations, never problems.
  const std::string& data_problem = reader.registry.data_problem().name;
  const Toml implied{.key = "name", .line = section.line, .scalar = data_problem};
  problem.space =
      reader.component(Kind::problem, name != nullptr ? *name : implied, section, section_keys({}));
  if (const Toml* label = section.find("label")) {
    problem.family = label->text();
  } else if (data != nullptr && (name == nullptr || name->text() == data_problem)) {
    const std::filesystem::path file = data->text();
    problem.family = (file.extension() == ".gz" ? file.stem() : file).stem().string();
  } else if (name != nullptr) {
    problem.family = name->text();
  }
  return problem;
}

Toml trainer_name(const Toml& section) {
  if (const Toml* name = section.find("name")) return *name;
  Toml name{.key = "name", .line = section.line, .scalar = "ga"};
  if (const Toml* given = section.find("preset"))
    if (const auto preset = std::ranges::find(presets(), given->text(), &Preset::name);
        preset != presets().end())
      name.scalar = Json::parse(preset->request).value("/trainer/name"_json_pointer, "ga");
  return name;
}

Section read_trainer(const Toml& section, const SpaceReader& reader) {
  const Toml name = trainer_name(section);
  Section trainer{
      name.text(),
      reader.component(Kind::trainer, name, section, section_keys({"preset", "split_by"})),
      read_shared(section, nullptr, reader)};
  if (const Toml* preset = section.find("preset")) {
    trainer.space.parts.push_back(
        {.key = "preset", .line = preset->line, .value = preset->text(), .title = preset->text()});
    if (section.find("name") == nullptr) trainer.family = preset->text();
  }
  if (const Toml* label = section.find("label")) trainer.family = label->text();
  return trainer;
}

/// The lists that a method can be split by: those that exist at every point.
void find_lists(Space& table, const std::string& prefix, std::map<std::string, Space*>& lists) {
  for (Space& part : table.parts) {
    if (part.form == Form::choice && !part.split) lists[prefix + part.key] = &part;
    if (part.form == Form::table || part.form == Form::shape)
      find_lists(part, prefix + part.key + ".", lists);
  }
}

void split(Method method, const Toml& by, std::vector<Method>& methods, ExpansionLimit& limit) {
  const std::string name = by.text();
  std::map<std::string, Space*> lists;
  find_lists(method.space, "", lists);
  if (!lists.contains(name)) {
    std::vector<std::string> names;
    names.reserve(lists.size());
    for (const auto& list : lists) names.push_back(list.first);
    throw LineError(by.line, "split_by: " + unknown_name("list of this trainer", name, names));
  }
  Space& list = *lists[name];
  std::vector<Space> options = std::move(list.parts);
  list.split = true;
  const std::string title = method.title;
  while (!options.empty()) {
    if (methods.size() == most_methods)
      throw LineError(by.line, fmt::format("split_by gives more than {} methods", most_methods));
    const Json value = options.front().title;
    const auto matches = [&](const Space& option) { return option.title == value; };
    list.parts.clear();
    std::ranges::copy_if(options, std::back_inserter(list.parts), matches);
    std::erase_if(options, matches);
    method.title = with_settings(title, {{name, value}});
    limit.count(method.space);
    methods.push_back(method);
  }
}

}  // namespace

std::vector<StudyProblem> read_problems(const Toml& file, const SpaceReader& reader) {
  const Toml* given = file.find("problem");
  if (given == nullptr || given->items().empty())
    throw LineError(1, "there is no [[problem]]; add one with a name (brood list problem) or data");
  std::vector<Section> sections;
  ExpansionLimit limit;
  for (const Toml& section : expand(expand(given->items(), "name"), "data"))
    limit.count(sections.emplace_back(read_problem(section, file.find("budget"), reader)).shared);
  name_sections(sections);

  std::vector<StudyProblem> problems;
  for (Section& section : sections) {
    const double size = section.space.size();
    if (size + static_cast<double>(problems.size()) > most_problems)
      throw LineError(
          section.space.line,
          fmt::format("this gives {:.0f} problems, and a study may have {}", size, most_problems));
    Point point(section.space.number_axes().size());
    const auto space = std::make_shared<const Space>(std::move(section.space));
    const auto shared = std::make_shared<const Space>(std::move(section.shared));
    for (std::size_t i = 0; i < static_cast<std::size_t>(size); ++i) {
      space->place_on_grid(i, point);
      Settings varied;
      space->at(point, varied);
      problems.push_back(
          {section.family, with_settings(section.stem, varied), space, point, shared});
    }
  }
  return problems;
}

std::vector<Method> read_methods(const Toml& file, const SpaceReader& reader) {
  std::vector<Toml> tables{{.form = Toml::Form::table, .line = 1}};
  if (const Toml* given = file.find("trainer"); given != nullptr && !given->items().empty())
    tables = expand(expand(given->items(), "name"), "preset");
  std::vector<Section> sections;
  sections.reserve(tables.size());
  for (const Toml& table : tables) sections.push_back(read_trainer(table, reader));
  name_sections(sections);

  std::vector<Method> methods;
  ExpansionLimit limit;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    Section& section = sections[i];
    std::ranges::move(section.shared.parts, std::back_inserter(section.space.parts));
    std::vector<Method> parts{{section.family, section.stem, section.stem, section.space}};
    if (const Toml* split_by = tables[i].find("split_by"))
      for (const Toml& by : split_by->items())
        for (Method& part : std::exchange(parts, {})) split(std::move(part), by, parts, limit);
    std::ranges::move(parts, std::back_inserter(methods));
  }
  return methods;
}

}  // namespace brood::sweep
