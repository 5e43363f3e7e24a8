// A line is one JSON object that starts {"check":"HASH","format":2,"trial":"ID","status":"...", and
// ends with the bulky keys. The hash covers all that follows it. So a line is verified and indexed
// without being parsed, and ranked by parsing a tenth of it.
#include "brood/store/records.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <random>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/records/record.hpp"
#include "brood/store/line_reader.hpp"
#include "brood/system/json_file.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_prefix = "trials-";
constexpr std::string_view check_key = R"({"check":")";
constexpr std::string_view first_bulky_key = R"(,"config":{)";
constexpr std::size_t hash_size = 16;
constexpr std::size_t checked_from = check_key.size() + hash_size;

constexpr std::string_view format_key = R"(","format":)";
constexpr std::string_view trial_key = R"(,"trial":")";
constexpr std::size_t format_at = checked_from + format_key.size();
constexpr std::size_t trial_at = format_at + 1 + trial_key.size();
static_assert(records::record_format < 10, "the format is read as one digit");

int format_of(std::string_view line) { return line[format_at] - '0'; }

bool intact(std::string_view line) {
  return line.size() > trial_at && line.starts_with(check_key) &&
         line.substr(checked_from).starts_with(format_key) && format_of(line) >= 1 &&
         format_of(line) <= records::record_format &&
         line.substr(format_at + 1).starts_with(trial_key) &&
         line.substr(check_key.size(), hash_size) == hash_bytes(line.substr(checked_from));
}

[[noreturn]] void refuse(std::string_view line, const std::string& place) {
  const Json record = parse_if_json(line.substr(0, megabyte));
  if (record.contains("format") && record["format"].is_number_integer())
    require_format(record, records::record_format, place);
  throw InputError(place + ": this record is damaged; delete the line, and the next brood sweep " +
                   "will run its trial again");
}

/// Users keep other JSON Lines beside their results, such as the output of `brood results`.
bool holds_records(const fs::path& path) {
  if (std::error_code error; path.extension() != ".jsonl" || fs::is_other(path, error))
    return false;
  return path.filename().string().starts_with(file_prefix) ||
         read_start(path, check_key.size()) == check_key;
}

}  // namespace

Json parse_if_json(std::string_view line) try {
  return parse_json(line, "");
} catch (const InputError&) {
  return {};
}

std::vector<fs::path> record_files(const fs::path& folder) {
  if (!fs::exists(folder)) return {};
  if (!fs::is_directory(folder))
    throw InputError(folder.string() + ": results go in a folder, and this is a file");
  std::vector<fs::path> paths(fs::directory_iterator(folder), fs::directory_iterator{});
  std::erase_if(paths, [](const fs::path& path) { return !holds_records(path); });
  std::ranges::sort(paths);
  return paths;
}

std::string record_line(Json record) {
  const auto take = [&](std::initializer_list<const char*> keys) {
    std::string text;
    for (const char* key : keys) {
      if (!record.contains(key)) continue;
      text += fmt::format(",\"{}\":{}", key, dump_json(record[key]));
      record.erase(key);
    }
    return text;
  };
  std::string body = '"' + take({"format", "trial", "status", "seed", "evaluations", "iterations",
                                 "steps", "seconds", "cpu_seconds", "directions", "solvable",
                                 "solved_at", "train", "validation", "test", "config"});
  body += record.empty() ? "}" : "," + dump_json(record).substr(1);
  return fmt::format("{}{}{}", check_key, hash_bytes(body), body);
}

Records::Records(std::vector<fs::path> folders) : folders_(std::move(folders)) { refresh(); }

Records::~Records() {
  if (output_ >= 0) close(output_);
}

std::uint32_t Records::file_number(const fs::path& path) {
  const auto [entry, added] = numbers_.try_emplace(path, files_.size());
  if (added) files_.push_back({path});
  return entry->second;
}

bool Records::refresh() {
  const std::size_t known = size();
  for (const fs::path& folder : folders_)
    for (const fs::path& path : record_files(folder))
      retry_if_stale([&] { scan(file_number(path)); });
  return size() > known;
}

void Records::scan(std::uint32_t number) {
  File& file = files_[number];
  LineReader reader(file.path, largest_record, file.bytes, file.lines);
  for (std::string_view text = reader.next(); !text.empty(); text = reader.next()) {
    // What an editor adds when a damaged line is deleted is no damage.
    const std::size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    std::string_view line = text.substr(start);
    line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
    const bool whole = intact(line);
    if (whole) index(line, number, file.bytes + start);
    // Without a line end, its writer was killed or is still writing. No writer puts a CR in it.
    if (!text.ends_with('\n') && line.find('\r') == std::string_view::npos) return;
    if (!whole && !line.empty()) refuse(line, reader.place());
    ++file.lines;
    file.bytes += text.size();
  }
}

void Records::index(std::string_view line, std::uint32_t file, std::uint64_t offset) {
  const std::string_view rest = line.substr(trial_at);
  const std::string_view trial = rest.substr(0, rest.find('"'));
  const Location location{offset, static_cast<std::uint32_t>(line.size()), file,
                          !rest.substr(trial.size()).starts_with(R"(","status":"ok")")};
  const auto [entry, added] = index_.try_emplace(std::string(trial), location);
  if (entry->second.failed && !location.failed) entry->second = location;
}

TrialState Records::state(const std::string& trial) const {
  const auto found = index_.find(trial);
  if (found == index_.end()) return TrialState::missing;
  return found->second.failed ? TrialState::failed : TrialState::ok;
}

std::string Records::line_at(const Location& location) {
  constexpr std::size_t most_open_files = 128;
  if (open_.size() > most_open_files) open_.clear();
  const fs::path& path = files_[location.file].path;
  std::ifstream& input = open_.try_emplace(location.file, path, std::ios::binary).first->second;
  std::string line(location.length, ' ');
  if (!input.seekg(static_cast<std::streamoff>(location.offset)).read(line.data(), location.length))
    throw Failure(path.string() + ": it changed while it was being read");
  return line;
}

Json Records::read(const std::string& trial) {
  const Location& location = index_.at(trial);
  Json record = parse_json(line_at(location), files_[location.file].path.string());
  record.erase("check");
  return record;
}

Json Records::read_brief(const std::string& trial) {
  const Location& location = index_.at(trial);
  const std::string line = line_at(location);
  // Format 1 has some of the brief keys after the bulky ones.
  if (location.failed || format_of(line) == 1) return read(trial);
  return parse_json(line.substr(0, line.find(first_bulky_key)) + "}",
                    files_[location.file].path.string());
}

void Records::fail_to_write(int cause) const {
  throw Failure(fmt::format(
      "{}: cannot write it: {}; the stored trials are intact, and the same command continues",
      files_[output_file_].path.string(), std::strerror(cause)));
}

void Records::append(const std::string& line) {
  if (line.size() >= largest_record)
    throw Failure(
        fmt::format("a record is larger than {} MB, the limit", largest_record / megabyte));
  if (output_ < 0) {
    std::random_device entropy;
    const fs::path path = folders_.front() / fmt::format("{}{}-{:08x}{:08x}.jsonl", file_prefix,
                                                         std::time(nullptr), entropy(), entropy());
    output_file_ = file_number(path);
    output_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    if (output_ < 0) fail_to_write(errno);
  }
  File& file = files_[output_file_];
  const std::string text = line + '\n';
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(output_, rest.data(), rest.size());
    if (written < 0) {
      const int cause = errno;
      // If this fails too, readers forgive the torn line.
      [[maybe_unused]] const int ignored = ftruncate(output_, static_cast<off_t>(file.bytes));
      fail_to_write(cause);
    }
    rest.remove_prefix(written);
  }
  index(line, output_file_, file.bytes);
  file.bytes += text.size();
  ++file.lines;
  unsynced_ = true;
  if (std::chrono::steady_clock::now() - synced_at_ > std::chrono::seconds(5)) sync();
}

void Records::sync() {
  if (unsynced_ && fdatasync(output_) != 0) fail_to_write(errno);
  unsynced_ = false;
  synced_at_ = std::chrono::steady_clock::now();
}

}  // namespace brood
