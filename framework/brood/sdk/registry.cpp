#include "brood/sdk/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "brood/core/error.hpp"

namespace brood {

void Registry::add(Entry entry) {
  const auto plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  if (entry.name.empty() || !std::ranges::all_of(entry.name, plain))
    throw InputError(fmt::format("\"{}\" cannot name a {}: use letters, digits and underscores",
                                 entry.name, name_of(entry.kind)));
  std::erase_if(entries_, [&](const Entry& other) {
    return other.kind == entry.kind && other.name == entry.name && other.traits.yields_name &&
           !other.user_code;
  });
  for (const Entry& other : entries_)
    if (other.kind == entry.kind && other.name == entry.name)
      throw InputError(
          fmt::format("there is already a {} called \"{}\" ({}); give yours another name",
                      name_of(entry.kind), entry.name,
                      !other.user_code            ? "built in"
                      : other.origin.path.empty() ? "in this program"
                                                  : "from " + other.origin.path));
  entries_.push_back(std::move(entry));
}

const Registry::Entry& Registry::find(Kind kind, std::string_view name) const {
  for (const Entry& entry : entries_)
    if (entry.kind == kind && entry.name == name) return entry;
  std::vector<std::string> names;
  for (const Entry& entry : entries_)
    if (entry.kind == kind) names.push_back(entry.name);
  throw InputError(
      fmt::format("{} (brood list {})", unknown_name(name_of(kind), name, names), name_of(kind)));
}

const Registry::Entry& Registry::data_problem() const {
  for (const Entry& entry : entries_)
    if (entry.traits.reads_data_option) return entry;
  throw InputError("the registry has no problem that reads a data file");
}

std::unique_ptr<Component> Registry::make(Kind kind, const Spec& spec, const Facts& facts,
                                          Spec* resolved) const {
  std::unique_ptr<Component> component = find(kind, spec.name).create();
  component->title = name_of(kind) + " " + spec.name;
  component->adapt(facts);
  Parameters parameters;
  component->declare(parameters);
  parameters.apply(spec, component->title);
  component->prepare(facts);
  if (resolved == nullptr) return component;

  *resolved = parameters.current(spec.name);
  parameters.apply(*resolved, component->title);  // refuses a default that is out of its range
  const Facts inner =
      kind == Kind::trainer
          ? facts_for_operators(facts, static_cast<const Trainer&>(*component).profile(facts))
          : facts;
  for (const Parameter& parameter : parameters.all()) {
    if (parameter.type != Parameter::Type::component) continue;
    try {
      Spec part;
      make(parameter.kind, std::get<Spec>(parameter.get()), inner, &part);
      resolved->set(parameter.name, std::move(part));
    } catch (InputError& error) {
      error.under(parameter.name);
      throw;
    }
  }
  return component;
}

Facts facts_for_operators(Facts facts, const TrainerProfile& profile) {
  facts.population = profile.population;
  facts.batch = facts.batch_of(profile.batch);
  return facts;
}

}  // namespace brood
