#include "brood/run/identity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "brood/core/error.hpp"
#include "brood/system/files.hpp"
#include "brood/system/loaded_code.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

/// The engine's revisions, by the main method of the structs that it drives. Raise one when the
/// results of all such components change: "loss" stands for every fitness function, "select" for
/// every selection, and "step" for every trainer. A method that is not listed is at 1.
int engine_revision(const std::string& method) {
  static const std::map<std::string, int> revisions{{"dataset", 1}, {"loss", 2}, {"open", 1}};
  const auto found = revisions.find(method);
  return found == revisions.end() ? 1 : found->second;
}

/// The value at sources[group][key], or null.
Json earlier_value(const Json& sources, const char* group, const std::string& key) {
  return sources.contains(group) && sources[group].contains(key) ? sources[group][key] : Json();
}

}  // namespace

std::shared_ptr<const InputFile> InputFiles::get(const std::string& path) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const InputFile>& file = files_[path];
  if (!file || !file->untouched())
    file = std::make_shared<InputFile>(copy_paths_.contains(path) ? copy_paths_[path] : path);
  return file;
}

void InputFiles::copy_if_pipe(const std::string& path) {
  const std::lock_guard lock(mutex_);
  if (std::error_code absent; copy_paths_.contains(path) || !fs::is_fifo(path, absent)) return;
  auto copy = std::make_unique<UnnamedFile>(UnnamedFile::Place::temporary_folder);
  read_pieces(path, static_cast<std::uint64_t>(usable_memory()),
              [&](std::string_view piece) { copy->append(piece); });
  copy_paths_[path] = copy->path();
  copies_.push_back(std::move(copy));
}

std::map<std::string, std::string> InputFiles::pipe_copies() {
  const std::lock_guard lock(mutex_);
  return copy_paths_;
}

void InputFiles::use_pipe_copies(const std::map<std::string, std::string>& copies) {
  const std::lock_guard lock(mutex_);
  copy_paths_.insert(copies.begin(), copies.end());
}

Json Sources::json() const {
  Json json{{"revisions", revisions}};
  if (!code.empty()) json["code"] = code;
  for (const File& file : files) json["files"][file.key] = file.content->hash();
  return json;
}

std::vector<std::string> Sources::compare(const Json& earlier) const {
  const auto require_same = [&](const char* group, const std::string& key, const std::string& hash,
                                const std::string& subject) {
    if (const Json old = earlier_value(earlier, group, key); !old.is_null() && old != hash)
      throw InputError(subject + " has changed since this config was recorded", "sources");
  };
  for (const File& file : files)
    require_same("files", file.key, file.content->hash(), file.key.substr(file.key.find('=') + 1));
  for (const auto& [title, hash] : code) require_same("code", title, hash, "the code of " + title);

  std::vector<std::string> notes;
  for (const auto& [title, revision] : revisions)
    if (const Json old = earlier_value(earlier, "revisions", title);
        old.is_number() && old != revision)
      notes.push_back(fmt::format(
          "{} has changed since this config was recorded (revision {}, now {}), so the result may "
          "differ",
          title, old.dump(), revision));
  return notes;
}

Json Identifier::component(const std::string& key, Kind kind, const Spec& resolved, int revision) {
  const Registry::Entry& entry = registry_.find(kind, resolved.name);
  const std::unique_ptr<Component> blank = entry.create();
  Parameters parameters;
  blank->declare(parameters);
  Json identity = settings(key, parameters, json_of(resolved), !entry.traits.reads_data_option);

  // Revision 1 adds nothing, which keeps the ids of release 0.1.
  const std::string title = name_of(kind) + " " + entry.name;
  revision = std::max(revision, entry.traits.revision);
  sources_.revisions[title] = revision;
  if (revision != 1) identity["component revision"] = revision;
  const int engine = engine_revision(entry.method);
  if (engine != 1 || kind == Kind::problem) sources_.revisions["engine " + entry.method] = engine;
  if (engine != 1) identity["engine revision"] = engine;

  if (!entry.user_code) return identity;
  const Origin& origin = entry.origin;
  sources_.code[title] = origin.hash.empty() ? hash_loaded_code(entry.code) : origin.hash;
  sources_.user_code.push_back(key);
  sources_.compiled_in |= origin.path.empty();
  identity["plugin hash"] = sources_.code[title];
  if (!origin.path.empty() && std::ranges::count(sources_.plugins, origin.hash, &Origin::hash) == 0)
    sources_.plugins.push_back(origin);
  return identity;
}

Json Identifier::settings(const std::string& key, const Parameters& parameters, Json values,
                          bool read_by_trials) {
  for (const Parameter& parameter : parameters.all()) {
    const bool counts_as_it_is = !parameter.neutral && parameter.type != Parameter::Type::file &&
                                 parameter.type != Parameter::Type::component;
    if (counts_as_it_is || !values.contains(parameter.name)) continue;
    const Value value = value_of(values[parameter.name]);
    const std::string inner_key = key + "." + parameter.name;
    try {
      if (parameter.is_neutral(value)) {
        values.erase(parameter.name);
      } else if (parameter.type == Parameter::Type::component) {
        values[parameter.name] = component(inner_key, parameter.kind, spec_of(value));
      } else if (parameter.type == Parameter::Type::file && !to_text(value).empty()) {
        const fs::path path = to_text(value);
        sources_.files.push_back(
            {inner_key + "=" + path.filename().string(), files_.get(path), read_by_trials});
        values[parameter.name] = sources_.files.back().content->hash();
      }
    } catch (InputError& error) {
      error.under(parameter.name);
      throw;
    }
  }
  return values;
}

InputWatch::InputWatch(const Sources& sources) {
  for (const Sources::File& file : sources.files) {
    if (!file.read_by_trials) continue;
    versions_.emplace_back(&file, version_of(file.content->path()));
    if (!file.content->unchanged()) changed_at_start_ = &file;
  }
}

const Sources::File* InputWatch::changed() const {
  for (const auto& [file, version] : versions_)
    if (version_of(file->content->path()) != version) return file;
  return changed_at_start_;
}

}  // namespace brood
