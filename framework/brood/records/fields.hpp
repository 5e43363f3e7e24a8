#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "brood/core/json.hpp"

// Reading the keys of a JSON object, any of which may be absent or null.
namespace brood::records {

/// Null if there is no such key, or if `object` is not an object.
inline const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

/// Leaves `field` as it is if the key is absent or null.
template <class Field>
void read_member(const Json& object, std::string_view key, Field& field) {
  if (const Json& value = member(object, key); !value.is_null()) value.get_to(field);
}

template <class Field>
void read_member(const Json& object, std::string_view key, std::optional<Field>& field) {
  if (const Json& value = member(object, key); !value.is_null()) field = value.get<Field>();
}

/// The members of `object` whose keys are not `known`.
inline Json other_members(const Json& object, std::initializer_list<std::string_view> known) {
  Json other = Json::object();
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>())
    if (std::ranges::find(known, key) == known.end()) other[key] = value;
  return other;
}

}  // namespace brood::records
