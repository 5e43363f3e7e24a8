#include "brood/core/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>

#include "brood/core/error.hpp"

namespace brood {
namespace {

using Type = Parameter::Type;

bool parse_number(std::string text, double& number) {
  std::erase(text, '_');
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
  return result.ec == std::errc() && result.ptr == end;
}

template <class Number>
requires std::is_arithmetic_v<Number> Value load(Number member) {
  if constexpr (std::is_same_v<Number, bool>) {
    return member;
  } else if constexpr (std::is_integral_v<Number>) {
    return static_cast<std::int64_t>(member);
  } else {
    double shortest = 0;  // 0.1F reads 0.1, not 0.10000000149
    parse_number(fmt::to_string(member), shortest);
    return shortest;
  }
}
Value load(const std::string& member) { return member; }
Value load(const Spec& member) { return member; }
template <class Item>
Value load(const std::vector<Item>& member) {
  std::vector<Value> list;
  list.reserve(member.size());
  for (const Item& item : member) list.push_back(load(item));
  return list;
}

template <class Number>
requires std::is_arithmetic_v<Number>
void store(const Parameter& parameter, const Value& value, Number& member) {
  const std::string text = to_text(value);
  const std::string& word = parameter.zero_word;
  if (!word.empty() && text == word) {
    member = 0;
    return;
  }
  constexpr bool whole = std::is_integral_v<Number>;
  const auto [min, max, log] = parameter.range;
  double number = 0;
  if (!parse_number(text, number) || !(number >= min && number <= max) ||
      (whole && number != std::floor(number)))
    throw InputError(fmt::format("must be a {}number from {} to {}{}, not \"{:.200}\"",
                                 whole ? "whole " : "", min, max,
                                 word.empty() ? "" : " or \"" + word + '"', text));
  member = static_cast<Number>(number + 0.0);  // + 0.0 turns -0 into 0
}

void store(const Parameter&, const Value& value, bool& member) {
  const std::string text = to_text(value);
  if (text != "true" && text != "false")
    throw InputError(fmt::format("must be true or false, not \"{:.200}\"", text));
  member = text == "true";
}

void store(const Parameter& parameter, const Value& value, std::string& member) {
  const std::string text = to_text(value);
  if (std::holds_alternative<Spec>(value) || std::holds_alternative<std::vector<Value>>(value))
    throw InputError(fmt::format("must be one value, not \"{:.200}\"", text));
  if (parameter.type == Type::choice && std::ranges::count(parameter.choices, text) == 0)
    throw InputError("has an " + unknown_name("value", text, parameter.choices));
  member = text;
}

void store(const Parameter& parameter, const Value& value, Spec& member) {
  member = spec_of(value);
  if (member.name.empty()) throw InputError("needs the name of a " + name_of(parameter.kind));
}

template <class Item>
void store(const Parameter& parameter, const Value& value, std::vector<Item>& member) {
  std::vector<Value> items;
  if (const auto* list = std::get_if<std::vector<Value>>(&value)) {
    items = *list;
  } else if (const std::string text = to_text(value); !text.empty()) {
    std::vector<std::string> pieces;
    boost::split(pieces, text, [](char letter) { return letter == ','; });
    for (const std::string& piece : pieces) items.emplace_back(boost::trim_copy(piece));
  }
  member.assign(items.size(), Item{});
  for (std::size_t i = 0; i < items.size(); ++i) store(parameter, items[i], member[i]);
}

}  // namespace

const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names{"selection", "crossover", "mutation", "elitism",
                                              "trainer",   "problem",   "network"};
  return names;
}

const std::string& name_of(Type type) {
  static const std::vector<std::string> names{"real", "integer", "flag",  "text",     "choice",
                                              "file", "numbers", "texts", "component"};
  return names[static_cast<int>(type)];
}

Value Parameter::get() const {
  Value value = std::visit([](const auto* bound) { return load(*bound); }, member);
  if (!zero_word.empty() && to_text(value) == "0") return zero_word;
  return value;
}

void Parameter::set(const Value& value) const {
  std::visit([&](auto* bound) { store(*this, value, *bound); }, member);
}

bool Parameter::is_neutral(const Value& value) const {
  const auto text = [&](const Value& given) {
    return !zero_word.empty() && to_text(given) == "0" ? zero_word : to_text(given);
  };
  return neutral && text(value) == text(*neutral);
}

Parameter& Parameters::append(Parameter parameter) {
  if (parameter.name == "name" || find(parameter.name) != nullptr)
    throw InputError(fmt::format("the parameter name \"{:.200}\" is taken", parameter.name));
  return all_.emplace_back(std::move(parameter));
}

Parameter& Parameters::add(std::string name, Parameter::Member member, Range range,
                           std::string help) {
  Type type = Type::numbers;
  if (std::holds_alternative<float*>(member) || std::holds_alternative<double*>(member))
    type = Type::real;
  if (std::holds_alternative<int*>(member) || std::holds_alternative<std::size_t*>(member))
    type = Type::integer;
  return append({std::move(name), type, member, std::move(help), range});
}

Parameter& Parameters::add(std::string name, bool& member, std::string help) {
  return append({std::move(name), Type::flag, &member, std::move(help)});
}

Parameter& Parameters::add(std::string name, std::string& member, std::string help) {
  return append({std::move(name), Type::text, &member, std::move(help)});
}

Parameter& Parameters::add(std::string name, std::vector<std::string>& member, std::string help) {
  return append({std::move(name), Type::texts, &member, std::move(help)});
}

Parameter& Parameters::add_choice(std::string name, std::string& member,
                                  std::vector<std::string> choices, std::string help) {
  return append({std::move(name), Type::choice, &member, std::move(help), {}, std::move(choices)});
}

Parameter& Parameters::add_file(std::string name, std::string& member, std::string help) {
  return append({std::move(name), Type::file, &member, std::move(help)});
}

Parameter& Parameters::add_component(std::string name, Spec& member, Kind kind, std::string help) {
  return append({std::move(name), Type::component, &member, std::move(help), {}, {}, kind});
}

const Parameter* Parameters::find(std::string_view name) const {
  const auto found = std::ranges::find(all_, name, &Parameter::name);
  return found == all_.end() ? nullptr : &*found;
}

void Parameters::refuse_moved(std::string_view name, const std::string& owner) const {
  for (const auto& [old, advice] : moved_)
    if (old == name) throw InputError(fmt::format("{}: {} has moved; {}", owner, old, advice), old);
}

void Parameters::apply(const Spec& spec, const std::string& owner) const {
  for (const auto& [key, value] : spec.settings) {
    const Parameter* parameter = find(key);
    if (parameter == nullptr) {
      refuse_moved(key, owner);
      std::vector<std::string> names;
      for (const Parameter& known : all_) names.push_back(known.name);
      throw InputError(owner + ": " + unknown_name("parameter", key, names), key);
    }
    try {
      parameter->set(value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {} {}", owner, key, error.what()), key);
    }
  }
}

Spec Parameters::current(std::string name) const {
  Spec spec{std::move(name), {}};
  for (const Parameter& parameter : all_)
    spec.settings.push_back({parameter.name, parameter.get()});
  return spec;
}

}  // namespace brood
