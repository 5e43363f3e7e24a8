#include "brood/report/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "brood/core/error.hpp"
#include "brood/system/files.hpp"

namespace brood::report {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view checksum_key = " Written by brood report; checksum ";

/// Empty for anything but a plain file: a link is the user's.
std::string content_of(const fs::path& path, std::size_t most = 16 * megabyte) {
  if (!fs::is_regular_file(fs::symlink_status(path))) return "";
  return read_start(path, std::min<std::size_t>(most, fs::file_size(path)));
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// Files of 0.1 have no checksum, and count as unchanged.
bool was_edited(const std::string& text) {
  const std::size_t key = text.rfind(checksum_key);
  return key != std::string::npos && key > 0 &&
         with_checksum(text.substr(0, key - 1), text[key - 1]) != text;
}

/// What reports of any release have written, each with whether it has been edited since.
std::map<fs::path, bool> earlier_files(const fs::path& folder) {
  const std::map<std::string, std::string> starts{
      {"report.md", "# Benchmark report"},
      {"summary.csv", "problem,label,method,stage,rank,runs,failed,metric,"},
      {"comparisons.csv", "problem,a,b,metric,test,p_value,p_adjusted,a12,runs,better"},
      {"across_problems.csv", "a,b,wins,losses,problems,p_value,"},
      {"speed.csv", "file,benchmark,"}};
  std::map<fs::path, bool> files;
  for (const auto& [name, start] : starts)
    if (content_of(folder / name, start.size()) == start) files[name] = false;
  std::string page = content_of(folder / "index.html");
  if (has(page, "<title>Benchmark report") && has(page, "<nav aria-label=\"Contents\">"))
    files["index.html"] = false;
  else
    page.clear();

  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(folder / "tables", absent)) {
    const std::string text = path.extension() == ".tex" ? content_of(path) : "";
    if (has(text, "% Needs \\usepackage{booktabs}. In two columns") &&
        has(text, "\\label{tab:" + path.stem().string() + "}"))
      files["tables" / path.filename()] = was_edited(text);
  }
  std::set<std::string> stems;
  for (const fs::path& path : fs::directory_iterator(folder / "figures", absent))
    stems.insert(path.stem());
  for (const std::string& stem : stems) {
    const std::string script = content_of(folder / "figures" / (stem + ".gp"));
    if (!has(script, "# Redraw with: gnuplot " + stem + ".gp\n") &&
        !has(page, "<a href=\"figures/" + stem + ".pdf\">"))
      continue;
    for (const char* ending : {".csv", ".gp", ".pdf", ".svg"})
      if (const fs::path name = fs::path("figures") / (stem + ending);
          fs::is_regular_file(fs::symlink_status(folder / name)))
        files[name] = was_edited(script);
  }
  return files;
}

fs::path unused_path(const fs::path& path) {
  fs::path unused = path;
  for (int number = 2; fs::exists(fs::symlink_status(unused)); ++number)
    unused.replace_filename(
        fmt::format("{}-{}{}", path.stem().string(), number, path.extension().string()));
  return unused;
}

}  // namespace

std::string with_checksum(const std::string& text, char comment) {
  return fmt::format("{}{}{}{}\n", text, comment, checksum_key, hash_bytes(text));
}

std::vector<fs::path> clear_folder(const fs::path& folder, const std::vector<fs::path>& files) try {
  const std::vector needed{folder, folder / "tables", folder / "figures"};
  for (const fs::path& own : needed)
    if (fs::exists(own) && !fs::is_directory(own))
      throw InputError(own.string() + ": is a file, but the report needs a folder there");
  const std::map<fs::path, bool> earlier = earlier_files(folder);
  for (const fs::path& file : files)
    if (fs::exists(fs::symlink_status(folder / file)) && !earlier.contains(file))
      throw InputError((folder / file).string() +
                       ": no report wrote this, and this report would replace it; move it, or "
                       "give --out another folder");

  for (const fs::path& own : needed) fs::create_directories(own);
  std::vector<fs::path> moved;
  for (const auto& [file, edited] : earlier) {
    if (!edited) {
      fs::remove(folder / file);
      continue;
    }
    fs::create_directories(folder / "edited");
    fs::rename(folder / file, moved.emplace_back(unused_path(folder / "edited" / file.filename())));
  }
  return moved;
} catch (const fs::filesystem_error& error) {
  throw Failure(fmt::format("{}: cannot write the report there: {}", error.path1().string(),
                            error.code().message()));
}

}  // namespace brood::report
