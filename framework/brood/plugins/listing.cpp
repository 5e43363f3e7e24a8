#include "brood/plugins/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <tuple>

#include "brood/core/error.hpp"

namespace brood {
namespace {

using Type = Parameter::Type;

// A small regression, a large classification and a control task. A default that differs between
// them depends on the problem.
std::vector<Facts> sample_runs() {
  const Facts small{.differentiable = true, .rows = 100, .weights = 300};
  const Facts large{.inputs = 800,
                    .outputs = 10,
                    .output = Activation::softmax,
                    .differentiable = true,
                    .rows = 100'000,
                    .has_validation = true,
                    .weights = 100'000};
  const Facts control{.inputs = 4, .episodes = 4, .steps = 500, .noisy = true, .weights = 50};
  return {facts_for_operators(small, {.population = 64}),
          facts_for_operators(large, {.population = 1000, .batch = 256}),
          facts_for_operators(control, {.population = 16})};
}

Json describe(const Parameter& parameter) {
  const Value value = parameter.get();
  Json json{{"name", parameter.name},
            {"type", name_of(parameter.type)},
            {"default", parameter.type == Type::component ? Json(to_text(value)) : json_of(value)},
            {"adapts", false},
            {"help", parameter.help}};
  const auto [min, max, log] = parameter.range;
  if (parameter.type == Type::real || parameter.type == Type::integer ||
      parameter.type == Type::numbers)
    json.update({{"min", min}, {"max", max}, {"log", log}});
  if (parameter.type == Type::choice) json["choices"] = parameter.choices;
  if (parameter.type == Type::component) json["kind"] = name_of(parameter.kind);
  if (!parameter.zero_word.empty()) json["word"] = parameter.zero_word;
  return json;
}

Json parameters_for(const Registry::Entry& entry, const Facts& facts) {
  const std::unique_ptr<Component> component = entry.create();
  // A problem states the facts, so it is given none.
  component->adapt(entry.kind == Kind::problem ? Facts{} : facts);
  Parameters parameters;
  component->declare(parameters);
  Json described = Json::array();
  for (const Parameter& parameter : parameters.all()) described.push_back(describe(parameter));
  return described;
}

Json parameters_of(const Registry::Entry& entry) {
  const std::vector<Facts> runs = sample_runs();
  Json parameters = parameters_for(entry, runs.front());
  for (const Facts& facts : runs)
    for (const Json& other : parameters_for(entry, facts))
      for (Json& parameter : parameters)
        if (parameter["name"] == other["name"] && parameter["default"] != other["default"])
          parameter["adapts"] = true;
  return parameters;
}

std::string text_at(const Json& object, const char* key) { return object.value(key, ""); }

std::string default_text(const Json& parameter) {
  const std::string text = to_text(value_of(parameter["default"]));
  return (text.empty() ? "\"\"" : text) + (parameter["adapts"].get<bool>() ? "*" : "");
}

std::string values_text(const Json& parameter) {
  const std::string type = text_at(parameter, "type");
  if (parameter.contains("min"))
    return fmt::format("{}{:g} to {:g}{}{}", type == "numbers" ? "a list, each " : "",
                       parameter["min"].get<double>(), parameter["max"].get<double>(),
                       parameter["log"].get<bool>() ? ", log scale" : "",
                       parameter.contains("word") ? ", or " + text_at(parameter, "word") : "");
  if (type == "choice")
    return fmt::to_string(fmt::join(parameter["choices"].get<std::vector<std::string>>(), ", "));
  if (type == "component") return "any " + text_at(parameter, "kind");
  if (type == "flag") return "true, false";
  if (type == "texts") return "a list";
  return type == "file" ? "a path" : "text";
}

bool any_adapts(const Json& listing) {
  for (const Json& entry : listing)
    for (const Json& parameter : entry["parameters"])
      if (parameter["adapts"].get<bool>()) return true;
  return false;
}

constexpr std::string_view adapts_note =
    "A default marked * follows the problem or the population, and is shown for a small\n"
    "regression. A run's record has the value that it used.\n";

std::string markdown_escaped(std::string text) {
  for (const std::string special : {"\\", "|", "*", "<", "["})
    boost::replace_all(text, special, "\\" + special);
  return text;
}

}  // namespace

Kind kind_named(const std::string& name) {
  const auto found = std::ranges::find(kind_names(), name);
  if (found == kind_names().end()) throw InputError(unknown_name("kind", name, kind_names()));
  return static_cast<Kind>(found - kind_names().begin());
}

std::vector<Registry::Entry> sorted_entries(const Registry& registry, std::optional<Kind> kind) {
  std::vector<Registry::Entry> entries = registry.entries();
  std::erase_if(entries, [&](const auto& entry) { return kind && entry.kind != *kind; });
  std::ranges::sort(entries, {}, [](const auto& one) { return std::tie(one.kind, one.name); });
  return entries;
}

Json listing(const std::vector<Registry::Entry>& entries) {
  Json all = Json::array();
  for (const Registry::Entry& entry : entries) {
    all.push_back({{"kind", name_of(entry.kind)},
                   {"name", entry.name},
                   {"summary", entry.summary},
                   {"revision", entry.traits.revision},
                   {"parameters", parameters_of(entry)}});
    if (entry.kind == Kind::trainer) all.back()["family"] = name_of(entry.traits.family);
    if (!entry.origin.path.empty()) all.back()["plugin"] = entry.origin.path;
  }
  return all;
}

std::string listing_text(const Json& listing) {
  std::string text;
  std::string kind;
  for (const Json& entry : listing) {
    if (std::exchange(kind, text_at(entry, "kind")) != text_at(entry, "kind"))
      text += fmt::format("{}{}\n", text.empty() ? "" : "\n", kind);
    text += fmt::format("  {:<27} {}{}\n", text_at(entry, "name"), text_at(entry, "summary"),
                        entry.contains("plugin") ? " (" + text_at(entry, "plugin") + ")" : "");
    for (const Json& parameter : entry["parameters"])
      text += fmt::format("      {:<25} {} [{}]\n",
                          text_at(parameter, "name") + "=" + default_text(parameter),
                          text_at(parameter, "help"), values_text(parameter));
  }
  return any_adapts(listing) ? fmt::format("{}\n{}", text, adapts_note) : text;
}

std::string listing_markdown(const Json& listing) {
  std::string text = fmt::format(
      "# Components\n\n"
      "`brood list --markdown > docs/reference.md` writes this page from the components' own\n"
      "declarations. On the command line a component is `name` or "
      "`name:key=value,key=value`.\n\n{}",
      adapts_note);
  std::string kind;
  for (const Json& entry : listing) {
    if (std::exchange(kind, text_at(entry, "kind")) != text_at(entry, "kind"))
      text += fmt::format("\n## {:c}{}\n", std::toupper(kind.front()), kind.substr(1));
    text += fmt::format("\n### `{}`\n\n{}\n", text_at(entry, "name"),
                        markdown_escaped(text_at(entry, "summary")));
    if (!entry["parameters"].empty())
      text += "\n| Parameter | Default | Values | Meaning |\n|---|---|---|---|\n";
    for (const Json& parameter : entry["parameters"])
      text += fmt::format("| `{}` | {} | {} | {} |\n", text_at(parameter, "name"),
                          markdown_escaped(default_text(parameter)),
                          markdown_escaped(values_text(parameter)),
                          markdown_escaped(text_at(parameter, "help")));
  }
  return text;
}

}  // namespace brood
