#include "brood/run/checkpoint.hpp"

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"

namespace brood {

namespace fs = std::filesystem;

void write_checkpoint(const fs::path& path, const std::string& trial, std::string_view state) {
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  std::string content =
      dump_json({{"format", checkpoint_format}, {"trial", trial}, {"hash", hash_bytes(state)}});
  write_file(path, content.append("\n").append(state));
}

bool has_checkpoint(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent) && fs::file_size(path, absent) != 0;
}

std::string read_checkpoint(const fs::path& path, const std::string& trial) {
  constexpr std::size_t longest_header = 4096;
  const auto refusal = [&](const char* cause) { return InputError(path.string() + ": " + cause); };
  const std::string start = fs::is_regular_file(path) ? read_start(path, longest_header) : "";
  const std::size_t end = start.find('\n');
  if (!start.starts_with("{\"format\":") || end == std::string::npos)
    throw refusal("not a checkpoint, or a damaged one; choose another name, or delete that file");
  Json header = parse_json(std::string_view(start).substr(0, end), path.string());
  require_format(header, checkpoint_format, path.string());
  if (header["trial"] != trial)
    throw refusal(
        "this checkpoint is of a run with other settings, data or code; choose another name, or "
        "delete it to start afresh");
  std::string state = read_file(path, static_cast<std::uint64_t>(usable_memory() / 2));
  state.erase(0, end + 1);
  if (header["hash"] != hash_bytes(state))
    throw refusal("this checkpoint is damaged; delete it to start afresh");
  return state;
}

void remove_checkpoint(const fs::path& path) {
  if (path.empty()) return;
  remove_partial_writes(path);
  std::error_code absent;
  fs::remove(fs::canonical(path, absent), absent);
}

}  // namespace brood
