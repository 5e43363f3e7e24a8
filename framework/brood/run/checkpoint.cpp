#include "brood/run/checkpoint.hpp"

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"

namespace brood {

namespace fs = std::filesystem;

namespace {

InputError refusal(const fs::path& path, const char* cause) {
  return InputError(path.string() + ": " + cause);
}

constexpr const char* damaged = "this checkpoint is damaged; delete it to start afresh";

/// The first line, and its length.
std::pair<Json, std::size_t> read_header(const fs::path& path) {
  constexpr std::size_t longest_header = 4096;
  const std::string start = fs::is_regular_file(path) ? read_start(path, longest_header) : "";
  const std::size_t end = start.find('\n');
  if (!start.starts_with("{\"format\":") || end == std::string::npos)
    throw refusal(path,
                  "not a checkpoint, or a damaged one; choose another name, or delete that file");
  Json header = parse_json(std::string_view(start).substr(0, end), path.string());
  require_format(header, checkpoint_format, path.string());
  return {std::move(header), end + 1};
}

Checkpoint from_header(const Json& header, const fs::path& path) try {
  const Json run = header.value("run", Json::object());
  if (header.at("format") != 1 && header.at("run_hash") != hash_bytes(dump_json(run)))
    throw refusal(path, damaged);
  return {.format = header.at("format"),
          .trial = header.at("trial"),
          .search = run.value("search", ""),
          .finished = run.value("finished", false),
          .evaluations = run.value("evaluations", 0.0),
          .iterations = run.value("iterations", std::uint64_t{0}),
          .seconds = run.value("seconds", 0.0)};
} catch (const Json::exception&) {
  throw refusal(path, damaged);
}

}  // namespace

std::size_t Checkpoint::bytes() const {
  std::size_t total = 0;
  for (const auto& [name, section] : sections) total += section.size();
  return total;
}

void write_checkpoint(const fs::path& path, const Checkpoint& checkpoint) {
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  Json run{{"search", checkpoint.search},
           {"finished", checkpoint.finished},
           {"evaluations", checkpoint.evaluations},
           {"iterations", checkpoint.iterations},
           {"seconds", checkpoint.seconds}};
  std::string content;
  content.reserve(checkpoint.bytes() + 1024);
  for (const auto& [name, section] : checkpoint.sections) {
    run["sections"][name] = section.size();
    content += section;
  }
  const Json header{{"format", checkpoint_format},
                    {"hash", hash_bytes(content)},
                    {"run", run},
                    {"run_hash", hash_bytes(dump_json(run))},
                    {"trial", checkpoint.trial}};
  write_file(path, content.insert(0, dump_json(header) + '\n'));
}

bool has_checkpoint(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent) && fs::file_size(path, absent) != 0;
}

Checkpoint read_checkpoint_header(const fs::path& path) {
  return from_header(read_header(path).first, path);
}

Checkpoint read_checkpoint(const fs::path& path) {
  auto [header, length] = read_header(path);
  Checkpoint checkpoint = from_header(header, path);
  const std::string content = read_file(path, static_cast<std::uint64_t>(usable_memory() / 3));
  std::string_view state = std::string_view(content).substr(std::min(length, content.size()));
  if (header["hash"] != hash_bytes(state)) throw refusal(path, damaged);
  if (checkpoint.format == 1) header["run"] = {{"sections", {{"all", state.size()}}}};
  for (const auto& [name, size] : header["run"]["sections"].items()) {
    if (!size.is_number_unsigned() || size > state.size()) throw refusal(path, damaged);
    checkpoint.sections[name] = state.substr(0, size);
    state.remove_prefix(size);
  }
  return checkpoint;
}

void remove_checkpoint(const fs::path& path) {
  if (path.empty()) return;
  remove_partial_writes(path);
  std::error_code absent;
  fs::remove(fs::canonical(path, absent), absent);
}

void release_checkpoint(const fs::path& path) {
  if (has_checkpoint(path) && read_checkpoint_header(path).finished)
    return remove_partial_writes(path);
  remove_checkpoint(path);
}

}  // namespace brood
