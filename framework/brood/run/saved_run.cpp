#include "brood/run/saved_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "brood/core/error.hpp"
#include "brood/system/json_file.hpp"
#include "brood/system/process.hpp"

namespace brood {
namespace {

/// A parser keeps the last of two equal keys, which need not be the one that the user has edited.
void refuse_repeated_keys(const std::string& text, const std::string& path) {
  using Event = Json::parse_event_t;
  std::vector<std::set<std::string>> open_objects;
  std::ignore = Json::parse(text, [&](int, Event event, const Json& parsed) {
    if (event == Event::object_start) open_objects.emplace_back();
    if (event == Event::object_end) open_objects.pop_back();
    if (event == Event::key && !open_objects.back().insert(parsed.get<std::string>()).second)
      throw InputError(fmt::format("{}: {:.200} is given twice", path, parsed.dump()));
    return event == Event::object_start || event == Event::array_start || event == Event::key;
  });
}

}  // namespace

SavedRun read_saved_run(const std::string& path) {
  const std::string text = read_json_text(path, largest_record);
  const Json document = parse_json(text, path);
  SavedRun saved{.config = document.contains("config") ? document["config"] : document};
  if (!saved.config.is_object()) throw InputError(path + ": a config is a JSON object");
  try {
    value_of(saved.config);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {:.200}: {}", path, error.setting(), error.what()));
  }
  refuse_repeated_keys(text, path);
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

}  // namespace brood
