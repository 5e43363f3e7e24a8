#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "brood/core/value.hpp"

namespace brood {

/// Keys are kept sorted, so equal documents have equal text.
using Json = nlohmann::json;

/// A Spec becomes an object with its `name` beside its settings.
Json json_of(const Value& value);
Value value_of(const Json& json);

/// Throws an InputError that starts with `place` if the text is not JSON or nests over 64 deep.
Json parse_json(std::string_view text, const std::string& place);
/// Never throws: bytes that are not UTF-8 become U+FFFD. One line unless `indent` is given.
std::string dump_json(const Json& json, int indent = -1);

/// Throws an InputError unless `document` has a `format` number from 1 to `newest`.
void require_format(const Json& document, int newest, const std::string& place);

}  // namespace brood
