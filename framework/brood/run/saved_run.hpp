#pragma once

#include <string>

#include "brood/core/json.hpp"

namespace brood {

/// The file of `train --config`: a record's `config`, or the whole record.
struct SavedRun {
  Json config = Json::object();
  std::string fingerprint;        ///< The record's; empty for a config alone.
  bool from_release_0_1 = false;  ///< It is complete, but has no `sources`.
};

/// Throws InputError.
SavedRun read_saved_run(const std::string& path);

/// Throws InputError, with the options to add, if the config names plugins. A plugin is code, which
/// must not run because a file that looks like data says so.
void refuse_named_plugins(const Json& config, const std::string& path);

}  // namespace brood
