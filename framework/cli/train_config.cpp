#include "cli/train_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "brood/core/error.hpp"
#include "brood/core/process.hpp"
#include "brood/system/json_file.hpp"

namespace brood::cli {

SavedRun read_saved_run(const std::string& path) {
  const Json document = parse_json(read_json_text(path, largest_record), path);
  SavedRun saved{.config = document.contains("config") ? document["config"] : document};
  if (!saved.config.is_object()) throw InputError(path + ": a config is a JSON object");
  if (document.contains("fingerprint") && document["fingerprint"].is_string())
    saved.fingerprint = document["fingerprint"];
  saved.from_release_0_1 =
      !saved.config.contains("sources") &&
      std::ranges::all_of(std::array{"problem", "network", "trainer", "budget", "seed"},
                          [&](const char* key) { return saved.config.contains(key); });
  return saved;
}

void refuse_named_plugins(const Json& config, const std::string& path) {
  std::string options;
  for (const Json& plugin : config.value("plugins", Json::array()))
    options +=
        " --plugin " + shell_quoted(plugin.is_string() ? plugin.get<std::string>() : plugin.dump());
  if (!options.empty())
    throw InputError(fmt::format(
        "{}: it names code, which runs only if you ask; if you trust it, add{}", path, options));
}

}  // namespace brood::cli
