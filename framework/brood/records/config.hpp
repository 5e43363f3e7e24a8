#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brood/core/json.hpp"

namespace brood::records {

/// Every setting of a run, with the defaults filled in.
struct Config {
  Spec problem{};
  std::optional<Spec> network{};  ///< None if the problem is a plain vector.
  Spec trainer{};
  Spec budget{};
  std::optional<std::uint64_t> seed{};  ///< None in a plan, which serves every seed.
  std::vector<std::string> plugins{};   ///< Paths.
  Json other = Json::object();          ///< Any further keys, kept as they are.

  /// The budget in one unit, such as "generations", or 0 if it has no such limit.
  double limit(std::string_view unit) const;
};

void to_json(Json& json, const Config& config);
void from_json(const Json& json, Config& config);

}  // namespace brood::records
