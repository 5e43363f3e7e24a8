#include "brood/run/checkpoint.hpp"

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/system/files.hpp"

namespace brood {

void write_checkpoint(const std::filesystem::path& path, const std::string& trial,
                      std::string_view state) {
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(path.parent_path(), reported_by_the_write);
  std::string content =
      dump_json({{"format", checkpoint_format}, {"trial", trial}, {"hash", hash_bytes(state)}});
  write_file(path, content.append("\n").append(state));
}

std::string read_checkpoint(const std::filesystem::path& path, const std::string& trial) {
  std::string content = read_file(path);
  const std::size_t end = std::min(content.find('\n'), content.size());
  Json header = parse_json(std::string_view(content).substr(0, end), path.string());
  require_format(header, checkpoint_format, path.string());
  content.erase(0, end + 1);
  if (header["trial"] != trial)
    throw InputError(path.string() + ": this checkpoint is of a run with other settings");
  if (header["hash"] != hash_bytes(content))
    throw InputError(path.string() + ": this checkpoint is damaged; delete it to start afresh");
  return content;
}

}  // namespace brood
