#include "brood/store/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "brood/core/error.hpp"
#include "brood/store/line_reader.hpp"
#include "brood/store/records.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"

namespace brood {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StudyInfo, file_name, text, sampler, ranges, skipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series, place, stage, problem, method, label, varied, identity,
                                   problem_identity, trials)

namespace {

namespace fs = std::filesystem;

constexpr const char* study_file = "study.ndjson";

/// The ids of the most trials that a study may have take 190 MB, and parsing a line takes up to 32
/// times its size.
LineReader open_study(const fs::path& path) {
  return {path, static_cast<std::uint64_t>(std::min(256.0 * megabyte, usable_memory() / 32))};
}

bool holds_text(const fs::path& path, std::string_view text) {
  if (std::error_code absent; fs::file_size(path, absent) != text.size()) return false;
  LineReader reader = open_study(path);
  for (std::string_view line = reader.next(); !line.empty() && text.starts_with(line);
       line = reader.next())
    text.remove_prefix(line.size());
  return text.empty();
}

Study read_study(const fs::path& folder) {
  if (!fs::is_directory(folder))
    throw InputError(folder.string() + ": there is no such folder of results");
  const fs::path path = folder / study_file;
  if (std::error_code error; !fs::exists(path, error) && !error)
    throw InputError(fmt::format("{}: holds no results of brood sweep (cannot read its {})",
                                 folder.string(), study_file));
  LineReader reader = open_study(path);
  const auto damaged = [&] {
    return InputError(
        reader.place() +
        ": damaged; brood sweep with the same experiment writes it anew, and loses no trial");
  };
  const auto next_line = [&] {
    Json line = parse_if_json(reader.next());
    if (line.is_null()) throw damaged();
    return line;
  };
  Study study;
  try {
    const Json head = next_line();
    require_format(head, store_format, path.string());
    head.at("id").get_to(study.id);
    head.at("experiment").get_to(study.info);
    head.at("undecided").get_to(study.undecided);
    for (auto left = head.at("series").get<std::size_t>(); left > 0; --left) {
      study.series.push_back(next_line().get<Series>());
      if (!parse_if_json(study.series.back().varied).is_object()) throw damaged();
    }
  } catch (const Json::exception&) {
    throw damaged();
  }
  return study;
}

/// Shards of one study in different folders have each decided different races.
void absorb(Study& study, Study shard) {
  for (std::size_t i = 0; i < std::min(study.undecided.size(), shard.undecided.size()); ++i)
    study.undecided[i] = std::min(study.undecided[i], shard.undecided[i]);
  std::ranges::move(shard.series, std::back_inserter(study.series));
}

/// Sorts the series, and keeps the longest of those in one place.
void tidy(std::deque<Series>& series) {
  std::ranges::sort(series, [](const Series& a, const Series& b) {
    return a.place != b.place ? a.place < b.place : a.trials.size() > b.trials.size();
  });
  const auto same_place = [](const Series& a, const Series& b) { return a.place == b.place; };
  series.erase(std::unique(series.begin(), series.end(), same_place), series.end());
}

/// The names and trials that earlier studies have taken.
class Namespace {
 public:
  void adapt(Series& series, const std::string& suffix) const {
    if (const auto same = problems_.find(series.problem_identity); same != problems_.end())
      series.problem = same->second;
    else if (problem_names_.contains(series.problem))
      series.problem += suffix;

    // A copy that runs under another name on other seeds is a control, and stays apart.
    const auto is_listed = [&](const std::string& id) { return trials_.contains(id); };
    if (const auto same = configurations_.find({series.stage, series.identity});
        same != configurations_.end() &&
        (same->second->method == series.method || std::ranges::any_of(series.trials, is_listed))) {
      series.problem = same->second->problem;
      series.method = same->second->method;
      series.label = same->second->label;
      series.varied = same->second->varied;
      std::erase_if(series.trials, is_listed);
    } else if (labels_.contains({series.problem, series.label})) {
      series.method += suffix;
      series.label += suffix;
    }
  }

  void take(const Series& series) {
    problems_.emplace(series.problem_identity, series.problem);
    problem_names_.insert(series.problem);
    configurations_.emplace(std::pair{series.stage, series.identity}, &series);
    labels_.emplace(series.problem, series.label);
    trials_.insert(series.trials.begin(), series.trials.end());
  }

 private:
  std::map<std::string, std::string> problems_;
  std::set<std::string> problem_names_;
  std::map<std::pair<std::string, std::string>, const Series*> configurations_;
  std::set<std::pair<std::string, std::string>> labels_;
  std::set<std::string> trials_;
};

}  // namespace

Json Series::names() const {
  return {{"stage", stage},
          {"problem", problem},
          {"method", method},
          {"label", label},
          {"varied", parse_json(varied, study_file)}};
}

std::size_t Study::undecided_trials() const {
  return std::accumulate(undecided.begin(), undecided.end(), std::size_t{0});
}

void write_study(const fs::path& folder, const Study& study) {
  std::string text = dump_json({{"format", store_format},
                                {"id", study.id},
                                {"experiment", study.info},
                                {"undecided", study.undecided},
                                {"series", study.series.size()}}) +
                     '\n';
  for (const Series& series : study.series) (text += dump_json(series)) += '\n';

  const fs::path path = folder / study_file;
  if (retry_if_stale([&] { return holds_text(path, text); })) return;
  try {
    write_file(path, text);
  } catch (const Failure&) {
    write_file(path, text);  // A shard that ended just then took the temporary file for litter.
  }
}

void check_study_file(const fs::path& folder) {
  const fs::path path = folder / study_file;
  if (std::error_code absent; !fs::exists(path, absent)) return;
  retry_if_stale([&] {
    LineReader reader = open_study(path);
    const std::string_view line = reader.next();
    const Json head = parse_if_json(line);
    if (head.contains("experiment") && head.contains("format"))
      return require_format(head, store_format, path.string());
    // A damaged study is replaced. Its first key is intact, or there are records beside it.
    if (!line.empty() && !line.starts_with(R"({"experiment":{)") && record_files(folder).empty())
      throw InputError(path.string() +
                       ": a sweep would overwrite this file, which is not brood's; choose another "
                       "folder, or move the file");
  });
}

void remove_partial_studies(const fs::path& folder) { remove_partial_writes(folder / study_file); }

std::vector<Study> read_studies(const std::vector<fs::path>& folders) {
  std::vector<Study> studies;
  std::vector<std::size_t> positions;
  for (const fs::path& folder : folders) {
    Study study = retry_if_stale([&] { return read_study(folder); });
    if (const auto same = std::ranges::find(studies, study.id, &Study::id); same != studies.end()) {
      absorb(*same, std::move(study));
    } else {
      studies.push_back(std::move(study));
      positions.push_back(&folder - folders.data() + 1);
    }
  }
  Namespace taken;
  for (std::size_t i = 0; i < studies.size(); ++i) {
    tidy(studies[i].series);
    const std::string suffix = fmt::format(" (folder {})", positions[i]);
    for (Series& series : studies[i].series) taken.adapt(series, suffix);
    if (i + 1 < studies.size())
      for (const Series& series : studies[i].series) taken.take(series);
  }
  return studies;
}

}  // namespace brood
