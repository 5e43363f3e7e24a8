#include "brood/sweep/experiment/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

namespace brood::sweep {
namespace {

constexpr int deepest = 32;

LineError too_deep(std::size_t line) {
  return {line, fmt::format("settings nest more than {} deep", deepest)};
}

/// The position of the last character of the string or comment that starts at `start`.
std::size_t end_of_text(std::string_view text, std::size_t start) {
  const char quote = text[start];
  if (quote == '#') return std::min(text.find('\n', start), text.size()) - 1;
  const bool multiline = text.substr(start, 3) == std::string(3, quote);
  const std::string closing(multiline ? 3 : 1, quote);
  std::size_t at = start + closing.size();
  while (at < text.size() && text.substr(at, closing.size()) != closing)
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  return std::min(multiline ? text.find_first_not_of(quote, at) : at + 1, text.size()) - 1;
}

/// toml++ recurses once for each part of a dotted key, and takes quadratic time in the number of
/// tables. So the limits are checked on the text, before it is parsed.
void check_limits(std::string_view text) {
  constexpr std::size_t most_keys = 100'000;
  constexpr std::size_t most_values = 500'000;
  std::size_t keys = 0;
  std::size_t values = 0;
  int brackets = 0;
  int dots = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"' || letter == '\'' || letter == '#') i = end_of_text(text, i);
    brackets += static_cast<int>(letter == '[' || letter == '{');
    brackets -= static_cast<int>(letter == ']' || letter == '}');
    dots += static_cast<int>(letter == '.');
    if (letter == '=' || (letter == ']' && brackets == 0)) keys += 1 + dots;
    values += static_cast<std::size_t>(letter == ',' || letter == '[');
    if (std::string_view("=,]\n").find(letter) != std::string_view::npos) dots = 0;

    const auto line = [&]() -> std::size_t {
      return 1 + std::ranges::count(text.substr(0, i), '\n');
    };
    if (brackets + dots > deepest) throw too_deep(line());
    if (keys > most_keys || values > most_values)
      throw LineError(line(), fmt::format("an experiment may have {} keys and {} values at most",
                                          most_keys, most_values));
  }
}

Toml convert(const toml::node& node, const std::string& key, int depth) {
  Toml value{.key = key, .line = node.source().begin.line};
  if (depth > deepest) throw too_deep(value.line);
  // The items of a list each copy its key.
  if (constexpr std::size_t longest_key = 200; key.size() > longest_key)
    throw LineError(value.line, fmt::format("a key may have {} characters at most", longest_key));
  if (const toml::table* table = node.as_table()) {
    value.form = Toml::Form::table;
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [name, member] : *table) members.emplace_back(&name, &member);
    std::sort(members.begin(), members.end(), [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [name, member] : members)
      value.parts.push_back(convert(*member, std::string(name->str()), depth + 1));
  } else if (const toml::array* list = node.as_array()) {
    value.form = Toml::Form::list;
    for (const toml::node& item : *list) value.parts.push_back(convert(item, key, depth + 1));
  } else if (node.is_integer()) {
    value.scalar = node.as_integer()->get();
  } else if (node.is_floating_point()) {
    value.scalar = node.as_floating_point()->get();
  } else if (node.is_boolean()) {
    value.scalar = node.as_boolean()->get();
  } else if (node.is_string()) {
    value.scalar = node.as_string()->get();
  } else {
    throw LineError(value.line, key + " cannot be a date or a time; put quotes around text");
  }
  return value;
}

LineError mismatch(const Toml& value, const std::string& wanted) {
  std::string found = value.form == Toml::Form::list ? "a list" : "a table";
  if (value.form == Toml::Form::scalar)
    found = value.scalar.is_number() ? to_text(value_of(value.scalar)) : dump_json(value.scalar);
  return {value.line, fmt::format("{} must be {}, not {}", value.key, wanted, found)};
}

}  // namespace

const Toml* Toml::find(std::string_view name) const {
  const auto found = std::ranges::find(parts, name, &Toml::key);
  return form == Form::table && found != parts.end() ? &*found : nullptr;
}

void Toml::allow_only(const std::vector<std::string>& known, std::string_view what) const {
  if (form != Form::table) throw mismatch(*this, "a table");
  for (const Toml& part : parts)
    if (std::ranges::count(known, part.key) == 0)
      throw LineError(part.line, unknown_name(what, part.key, known));
}

std::string Toml::text() const {
  if (!scalar.is_string() || scalar.get<std::string>().empty()) throw mismatch(*this, "some text");
  return scalar.get<std::string>();
}

bool Toml::flag() const {
  if (!scalar.is_boolean()) throw mismatch(*this, "true or false");
  return scalar.get<bool>();
}

double Toml::number() const {
  if (!scalar.is_number() || !std::isfinite(scalar.get<double>()))
    throw mismatch(*this, "a number");
  return scalar.get<double>();
}

std::size_t Toml::whole(std::size_t least, std::size_t most) const {
  const double value = scalar.is_number() ? scalar.get<double>() : -1;
  if (value != std::floor(value) || value < static_cast<double>(least) ||
      value > static_cast<double>(most))
    throw mismatch(*this, fmt::format("a whole number from {} to {}", least, most));
  return static_cast<std::size_t>(value);
}

Toml parse_toml(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    throw LineError(1, "this is not UTF-8 text; save the experiment as UTF-8");
  check_limits(text);
  try {
    return convert(toml::parse(text), "the experiment", 0);
  } catch (const toml::parse_error& error) {
    throw LineError(error.source().begin.line,
                    fmt::format("not valid TOML at column {}: {}", error.source().begin.column,
                                error.description()));
  }
}

}  // namespace brood::sweep
