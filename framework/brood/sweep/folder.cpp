#include "brood/sweep/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <climits>

#include "brood/store/records.hpp"
#include "brood/store/study.hpp"
#include "brood/system/descriptor.hpp"
#include "brood/system/files.hpp"

namespace brood::sweep {
namespace {

namespace fs = std::filesystem;

/// It holds the path of the experiment file, relative to the folder.
constexpr const char* owner_file = ".experiment";

std::string owner_of(const fs::path& folder) { return read_start(folder / owner_file, PATH_MAX); }

/// The text of the experiment that last ran in the folder, if one has.
std::optional<std::string> last_experiment(const fs::path& folder) {
  try {
    return read_studies({folder}).front().info.text;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw Failure(fmt::format("{}: cannot make the folder: {}", folder.string(), error.message()));
}

DefaultFolder::DefaultFolder(const Experiment& experiment) : experiment_(experiment) {
  const fs::path file = fs::absolute(experiment.path).lexically_normal();
  const std::string name = file.stem();
  const std::string longer = fmt::format("{}-{}", file.parent_path().filename().string(), name);
  path_ = fs::path("results") / name;
  for (int number = 1; !is_available(path_); ++number)
    path_.replace_filename(number == 1 ? longer : fmt::format("{}-{}", longer, number));
}

bool DefaultFolder::is_available(const fs::path& folder) {
  owner_found_ = owner_of(folder);
  if (!owner_found_.empty()) {
    const fs::path owner = folder / owner_found_;
    if (is_same_file(owner, experiment_.path)) return true;
    // An experiment keeps its folder when it is moved.
    return !fs::exists(owner) && last_experiment(folder) == experiment_.text;
  }
  // Folders of brood 0.1, and those made by --out, do not say whose they are.
  const std::optional<std::string> last = last_experiment(folder);
  if (!last || last == experiment_.text ||
      is_same_file(experiment_.path, experiment_.path.filename()))
    return true;
  if (earlier_.empty()) earlier_ = folder;
  return false;
}

bool DefaultFolder::claim() const {
  make_folder(path_);
  // Through the file's folder, since the file may be a pipe such as /dev/stdin.
  const fs::path file = fs::absolute(experiment_.path);
  const std::string owner = fs::relative(file.parent_path(), path_) / file.filename();
  const fs::path mark = path_ / owner_file;
  if (owner_found_ == owner) return true;
  // Of two sweeps that start at once, only one creates the file.
  const Descriptor created(open(mark.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (created.get() < 0 || write(created.get(), owner.data(), owner.size()) < 0) {
    if (owner_of(path_) != owner_found_) return false;
    write_file(mark, owner);
  }
  if (!earlier_.empty())
    for (const fs::path& records : record_files(earlier_))
      fs::copy_file(records, path_ / records.filename(), fs::copy_options::skip_existing);
  return true;
}

}  // namespace brood::sweep
