#include "brood/report/anonymous.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "brood/store/wording.hpp"

namespace brood::report {
namespace {

constexpr auto none = std::string_view::npos;

constexpr std::string_view separators = " \t\n\"'`=():;,[]<>{}|@";

bool word_starts(std::string_view text, std::size_t at) {
  // GCC quotes with U+2018.
  return at == 0 || separators.find(text[at - 1]) != none || text.substr(0, at).ends_with("‘");
}

bool is_rooted(std::string_view text) {
  while (text.starts_with("./")) text.remove_prefix(2);
  if (text.size() < 2 || text[1] == ' ') return false;
  return text.starts_with("../") || text[0] == '/' ||
         (text[0] == '~' && (text[1] == '/' || std::isalpha(text[1] & 0x7F) != 0));
}

/// Whether the text starts with a word such as name.csv.
bool names_file(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  const std::size_t dot = word.rfind('.', word.size() - 2);
  return dot != none && dot > 0 && dot + 1 < word.size() && std::isalpha(word[dot + 1] & 0x7F) != 0;
}

/// Folder names may hold spaces, so a rooted path runs on to the end of its clause.
std::string_view rooted_path(std::string_view text) {
  text = text.substr(0, std::min(text.find_first_of("\"\n"), text.find(": ")));
  for (std::size_t at = text.find(' '); at != none; at = text.find(' ', at + 1)) {
    const std::string_view word = text.substr(at + 1, text.find(' ', at + 1) - at - 1);
    if (is_rooted(word) || word.find('=') < word.find('/')) return text.substr(0, at);
  }
  return text;
}

std::string cut_folders(std::string_view text, bool relative_too) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const bool rooted = word_starts(text, at) && is_rooted(rest);
    std::string_view path;
    if (rooted)
      path = rooted_path(rest);
    else if (relative_too && word_starts(text, at))
      path = rest.substr(0, rest.find_first_of(separators));
    const std::size_t slash = path.rfind('/');
    if (slash != none && names_file(path.substr(slash + 1))) {
      at += slash + 1;
    } else if (rooted && slash != none && slash > 0) {
      result += "(path)";
      at += path.find_last_not_of("')]") + 1;
    } else {
      result += text[at++];
    }
  }
  return result;
}

/// Knows the study's own files, so it finds them whatever their names, and however many of their
/// folders a text gives.
class PathCutter {
 public:
  explicit PathCutter(const store::Results& results) {
    for (const std::string& plugin : results.plugins) add(plugin);
    for (const store::ProblemResults& problem : results.problems) {
      add(problem.settings);
      for (const store::Configuration& own : problem.configurations) add(own.settings);
    }
  }

  /// For a name, which may hold a slash for other reasons.
  std::string name(const std::string& text) const { return cut_folders(known(text), false); }
  std::string prose(const std::string& text) const { return cut_folders(known(text), true); }

  std::string known(std::string text) const {
    if (text.find('/') == none) return text;
    for (const std::string& path : paths_)
      for (std::size_t at = 0; (at = text.find(path, at)) != none; ++at)
        if (word_starts(text, at)) text.erase(at, path.rfind('/') + 1);
    return text;
  }

 private:
  struct LongestFirst {
    bool operator()(const std::string& a, const std::string& b) const {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    }
  };

  void add(const std::string& path) {
    const std::size_t last = path.rfind('/');
    if (last == none) return;
    paths_.insert(path);
    for (std::size_t at = path.find('/'); at < last; at = path.find('/', at + 1))
      paths_.insert(path.substr(at + 1));
  }

  void add(const store::Settings& settings) {
    for (const auto& [key, level] : settings)
      if (key.ends_with("data") || names_file(level.text.substr(level.text.rfind('/') + 1)))
        add(level.text);
  }

  std::set<std::string, LongestFirst> paths_;
};

/// Cuts names, and keeps distinct those that were.
class Renamer {
 public:
  explicit Renamer(const PathCutter& cutter) : cutter_(cutter) {}

  void operator()(std::string& name) {
    const auto [place, is_new] = given_.try_emplace(name);
    if (is_new) {
      const std::string cut = place->second = cutter_.name(name);
      for (int number = 2; !taken_.insert(place->second).second; ++number)
        place->second = cut + " (" + std::to_string(number) + ")";
    }
    name = place->second;
  }

 private:
  const PathCutter& cutter_;
  std::map<std::string, std::string> given_;
  std::set<std::string> taken_;
};

/// The length of the TOML string at the front of `text`.
std::size_t string_length(std::string_view text) {
  const char quote = text.front();
  const std::string fence(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  std::size_t at = fence.size();
  while (at < text.size() && !text.substr(at).starts_with(fence))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  return std::min(text.size(), at + fence.size());
}

}  // namespace

std::string without_folders(std::string_view text) { return cut_folders(text, true); }

void anonymise(store::Results& results) {
  const PathCutter cut(results);
  Renamer rename_problem(cut), rename_label(cut), rename_method(cut), rename_value(cut);
  for (store::ProblemResults& problem : results.problems) {
    rename_problem(problem.name);
    for (auto& [key, level] : problem.settings) rename_value(level.text);
    for (const std::string& note : std::exchange(problem.notes, {}))
      problem.notes.insert(cut.prose(note));
    for (store::Configuration& own : problem.configurations) {
      rename_label(own.label);
      rename_method(own.method);
      rename_method(own.variant);
      for (store::Settings* settings : {&own.settings, &own.varied})
        for (auto& [key, level] : *settings) rename_value(level.text);
    }
  }
  for (const auto& [error, count] : std::exchange(results.errors, {}))
    results.errors[store::abridged(cut.prose(error), 300)] += count;
  for (const std::string& plugin : std::exchange(results.plugins, {}))
    results.plugins.insert(std::filesystem::path(plugin).filename());
  for (std::string& name : results.focus_names) name = cut.name(name);
  for (StudyInfo& experiment : results.experiments) {
    experiment.text = anonymous_toml(cut.known(experiment.text));
    for (std::string& pair : experiment.skipped) pair = cut.prose(pair);
  }
}

std::string anonymous_toml(std::string_view text) {
  std::string result;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.front() == '"' || text.front() == '\'') {
      length = string_length(text);
      result += without_folders(text.substr(0, length));
    } else if (text.front() == '#') {
      length = std::min(text.find('\n'), text.size());
      result.erase(result.find_last_not_of(" \t") + 1);
      if (result.empty() || result.back() == '\n') length = std::min(length + 1, text.size());
    } else if (text.front() != '\r') {
      result += text.front();
    }
    text.remove_prefix(length);
  }
  result.erase(result.find_last_not_of(" \n") + 1);
  return result.erase(0, result.find_first_not_of('\n'));
}

}  // namespace brood::report
