#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "brood/store/ranking.hpp"

namespace brood {

inline constexpr int store_format = 1;

/// A record, which must have a `trial`, as one line of a record file.
std::string record_line(nlohmann::json record);

/// Null if the line is not JSON, or nests too deep.
nlohmann::json parse_if_json(std::string_view line);

/// A folder's record files, sorted by name; none if it does not exist. Throws InputError.
std::vector<std::filesystem::path> record_files(const std::filesystem::path& folder);

enum class TrialState { missing, ok, failed };

/// The record files of some folders, indexed by trial. The records themselves stay on disk. Of two
/// records of one trial the earlier counts, unless it failed and the later did not.
class Records {
 public:
  /// Throws InputError for a damaged line, unless it is the unfinished last one of its file.
  explicit Records(std::vector<std::filesystem::path> folders);
  ~Records();
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;

  /// Takes in what other processes have written since. Returns whether there was any.
  bool refresh();

  std::size_t size() const { return index_.size(); }
  TrialState state(const std::string& trial) const;
  // These two need a trial that is not missing.
  nlohmann::json read(const std::string& trial);
  /// The record without `config`, `curve` and the other bulky keys, unless it failed.
  nlohmann::json read_brief(const std::string& trial);

  /// Adds a record_line() to this object's own file in the first folder. From then on it survives
  /// the death of the process, and after sync() or a few seconds that of the machine. Throws
  /// Failure, and then leaves the file as it was.
  void append(const std::string& line);
  void sync();

 private:
  struct File {
    std::filesystem::path path;
    std::uint64_t bytes = 0;  ///< Indexed so far.
    std::size_t lines = 0;
  };
  struct Location {
    std::uint64_t offset = 0;
    std::uint32_t length = 0;
    std::uint32_t file = 0;
    bool failed = false;
  };

  std::uint32_t file_number(const std::filesystem::path& path);
  void scan(std::uint32_t number);
  void index(std::string_view line, std::uint32_t file, std::uint64_t offset);
  std::string line_at(const Location& location);
  [[noreturn]] void fail_to_write(int cause) const;

  std::vector<std::filesystem::path> folders_;
  std::vector<File> files_;
  std::map<std::filesystem::path, std::uint32_t> numbers_;
  std::unordered_map<std::string, Location> index_;
  std::map<std::uint32_t, std::ifstream> open_;

  int output_ = -1;
  std::uint32_t output_file_ = 0;
  bool unsynced_ = false;
  std::chrono::steady_clock::time_point synced_at_ = std::chrono::steady_clock::now();
};

}  // namespace brood
