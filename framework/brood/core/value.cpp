#include "brood/core/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "brood/core/error.hpp"

namespace brood {

const Value* Spec::find(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &found->value;
}

void Spec::set(const std::string& key, Value value) {
  constexpr std::size_t most_settings = 1000;  // Each is compared with all the others.
  if (settings.size() > most_settings)
    throw InputError(fmt::format("one table has more than {} settings", most_settings));
  const auto found = std::ranges::find(settings, key, &Setting::key);
  if (found == settings.end())
    settings.push_back({key, std::move(value)});
  else
    found->value = std::move(value);
}

Spec parse_spec(std::string_view text) {
  const auto refuse = [&](const std::string& cause) {
    return InputError(
        fmt::format("\"{:.200}\": {}; write name or name:key=value,key=value", text, cause));
  };
  const std::size_t colon = text.find(':');
  Spec spec{boost::trim_copy(std::string(text.substr(0, colon))), {}};
  if (spec.name.empty()) throw refuse("the name is missing");
  if (colon == std::string_view::npos) return spec;

  std::vector<std::string> items;
  boost::split(items, text.substr(colon + 1), [](char letter) { return letter == ','; });
  for (const std::string& item : items) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos && !spec.settings.empty()) {
      std::get<std::string>(spec.settings.back().value) += ',' + item;
      continue;
    }
    if (equals == std::string::npos) throw refuse(fmt::format("\"{:.200}\" has no value", item));
    const std::string key = boost::trim_copy(item.substr(0, equals));
    if (spec.find(key) != nullptr) throw refuse(fmt::format("\"{:.200}\" is given twice", key));
    spec.set(key, boost::trim_copy(item.substr(equals + 1)));
  }
  return spec;
}

Spec spec_of(const Value& value) {
  const auto* spec = std::get_if<Spec>(&value);
  return spec != nullptr ? *spec : parse_spec(to_text(value));
}

std::string to_text(const Value& value) {
  struct Writer {
    std::string operator()(bool flag) const { return flag ? "true" : "false"; }
    std::string operator()(std::int64_t number) const { return fmt::to_string(number); }
    std::string operator()(double number) const { return fmt::to_string(number); }
    std::string operator()(const std::string& text) const { return text; }
    std::string operator()(const std::vector<Value>& list) const {
      std::string text;
      for (const Value& item : list) text += (&item == list.data() ? "" : ",") + to_text(item);
      return text;
    }
    std::string operator()(const Spec& spec) const {
      std::string text = spec.name;
      for (const Setting& setting : spec.settings)
        text += fmt::format("{}{}={}", &setting == spec.settings.data() ? ':' : ',', setting.key,
                            to_text(setting.value));
      return text;
    }
  };
  return std::visit(Writer{}, static_cast<const Value::variant&>(value));
}

}  // namespace brood
