#include "brood/report/methods.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "brood/report/names.hpp"
#include "brood/report/wording.hpp"
#include "brood/system/machine.hpp"
#include "brood/system/process.hpp"

namespace brood::report {
namespace {

/// The distinct values that one setting took.
class Values {
 public:
  void add(const Level& level) { levels_.emplace(level.number, level.text); }

  std::string text() const {
    constexpr std::size_t most_numbers = 10;
    const auto& [lowest, lowest_text] = *levels_.begin();
    if (lowest && levels_.size() > most_numbers)
      return fmt::format("{} values from {} to {}", levels_.size(), lowest_text,
                         levels_.rbegin()->second);
    std::vector<std::string> texts;
    texts.reserve(levels_.size());
    for (const auto& [number, written] : levels_) texts.push_back(written);
    return listing(texts, 40);
  }

 private:
  std::set<std::pair<std::optional<double>, std::string>> levels_;
};

/// "1 to 20, 25".
std::string seeds_text(const std::set<std::uint64_t>& seeds) {
  std::vector<std::string> runs;
  for (auto seed = seeds.begin(); seed != seeds.end();) {
    const std::uint64_t first = *seed;
    std::uint64_t last = first;
    while (++seed != seeds.end() && *seed == last + 1) ++last;
    runs.push_back(first == last ? std::to_string(first) : fmt::format("{} to {}", first, last));
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

std::string joined(const std::map<std::string, Values>& settings, const std::string& prefix) {
  std::vector<std::string> parts;
  for (const auto& [key, values] : settings)
    if (key.starts_with(prefix)) parts.push_back(key.substr(prefix.size()) + "=" + values.text());
  return fmt::format("{}", fmt::join(parts, "; "));
}

Table problems_table(const Results& results) {
  Table table{"problems",
              "The problems, with the networks, budgets and seeds of their trials.",
              {"Problem", "Settings", "Network", "Budget", "Seeds"}};
  for (const ProblemResults& problem : results.problems) {
    std::map<std::string, Values> own;
    std::map<std::string, Values> shared;
    std::map<Stage, std::set<std::uint64_t>> seeds;
    for (const auto& [key, level] : problem.settings)
      if (!level.text.empty()) own[key].add(level);
    for (const Configuration& configuration : problem.configurations) {
      for (const auto& [key, level] : configuration.settings)
        if (!key.starts_with("trainer") && !(key.starts_with("budget.") && level.number == 0))
          shared[key].add(level);
      for (const Trial& trial : configuration.trials)
        seeds[configuration.stage].insert(trial.score.seed);
    }
    std::vector<std::string> stages;
    stages.reserve(seeds.size());
    for (const auto& [stage, used] : seeds)
      stages.push_back((stage == Stage::main ? "" : name_of(stage) + std::string(": ")) +
                       seeds_text(used));
    table.rows.push_back({problem.name, joined(own, ""), joined(shared, "network."),
                          joined(shared, "budget."), fmt::format("{}", fmt::join(stages, "; "))});
  }
  return table;
}

/// The network and budget settings that are not the same for all of a problem's configurations.
std::set<std::string> unshared_keys(const ProblemResults& problem) {
  std::set<std::string> keys;
  const Settings& first = problem.configurations.front().settings;
  for (const Configuration& own : problem.configurations)
    for (const auto& [one, other] : {std::tie(first, own.settings), std::tie(own.settings, first)})
      for (const auto& [key, level] : one)
        if (!other.contains(key) || other.at(key) != level) keys.insert(key);
  return keys;
}

std::vector<Table> method_tables(const Results& results) {
  const std::string prefix = "trainer.";
  std::map<std::string, std::map<std::string, Values>, NaturalOrder> methods;
  for (const ProblemResults& problem : results.problems) {
    const std::set<std::string> unshared = unshared_keys(problem);
    for (const Configuration& own : problem.configurations)
      for (const auto& [key, level] : own.settings)
        if (key.starts_with("trainer") || unshared.contains(key))
          methods[own.method][key.starts_with(prefix) ? key.substr(prefix.size()) : key].add(level);
  }
  std::vector<Table> tables;
  std::set<std::string> slugs;
  for (const auto& [method, settings] : methods) {
    Table table{"settings-" + unused_slug(method, slugs),
                fmt::format("Every setting of {}, with the values that ran.", method),
                {"Setting", "Values"}};
    for (const auto& [key, values] : settings) {
      Cell cell = values.text();
      if (const auto range = results.range_of(method, key))
        cell.note = fmt::format("from the range {} to {}{}", range->low, range->high,
                                range->log ? ", on a log scale" : "");
      table.rows.insert(key == "trainer" ? table.rows.begin() : table.rows.end(), {key, cell});
    }
    tables.push_back(std::move(table));
  }
  return tables;
}

Text software(const Results& results) {
  const auto seen = [&](const std::string& key) {
    const auto found = results.environment.find(key);
    if (found == results.environment.end()) return std::string("unknown");
    return listing({found->second.begin(), found->second.end()}, 20);
  };
  Text text(
      "The trials ran under brood {} on {} (instruction set: {}; threads for each trial: {}), "
      "and brood {} made this report. One evaluation is a forward pass over the training rows, "
      "or one episode; a minibatch counts pro rata, and a pass with gradients counts three.",
      {seen("version"), seen("cpu"), seen("simd"), seen("threads"), version()});
  if (!results.plugins.empty())
    text.add(" Plugins: {}.", {listing({results.plugins.begin(), results.plugins.end()}, 40)});
  return text;
}

List statistics_notes() {
  List notes;
  for (const char* note :
       {"On each problem, configurations are ranked by the interquartile mean of their validation "
        "scores, and reported and tested on test scores. Where a problem has training rows alone, "
        "they are ranked by expected evaluations to solve, then by training loss.",
        "The interquartile mean leaves out the best and the worst quarter of the runs. Its 95% "
        "interval comes from a Bayesian bootstrap, and that of a median from order statistics.",
        "The expected evaluations to solve are all that the runs spent until they solved the "
        "problem or ended, divided by the number that solved it. No run is left out: one that "
        "failed has the worst score, and costs its whole budget.",
        "Tests are two-sided, at the 5% level: Wilcoxon's signed-rank test on runs paired by seed, "
        "or the Mann-Whitney test where seeds differ. Scores that differ only at the limit of "
        "their precision are ties. A test that finds no difference does not show that there is "
        "none.",
        "Splits of one table overlap, so there the intervals and tests have Nadeau and Bengio's "
        "correction, and hold for new data. Where all seeds share their test rows, the sampling "
        "error of those rows is added instead. A corrected p-value is never below the plain one.",
        "Holm's correction is over all pairs of a problem's configurations, or over all pairs of "
        "one in focus and a rival. So it allows for picking the leader.",
        "Across problems, the ranks are of test scores, and each pair has an exact sign test with "
        "Holm's correction. A method with several configurations is scored on each half of the "
        "seeds by the one that the other half chooses. Problems on one table count once.",
        "A12 is Vargha and Delaney's effect size: the chance that a run of one configuration is "
        "better than a run of the other, with 0.5 for no effect."})
    notes.items.emplace_back(note);
  return notes;
}

void add_reproduction(const Results& results, Section& section) {
  std::string commands;
  std::string folders;
  for (std::size_t i = 0; i < results.experiments.size(); ++i) {
    const StudyInfo& experiment = results.experiments[i];
    const std::string folder = i == 0 ? "results" : fmt::format("results-{}", i + 1);
    commands += fmt::format("brood sweep {} --out {}", shell_quoted(experiment.file_name), folder);
    for (const std::string& plugin : results.plugins)
      if (std::ranges::none_of(results.experiments, [&](const StudyInfo& any) {
            return any.text.find(plugin) != std::string::npos;
          }))
        commands += " --plugin " + shell_quoted(plugin);
    commands += "\n";
    folders += folder + " ";
  }
  commands += "brood report " + folders + "--out report";
  for (const std::string& name : results.focus_names) commands += " --focus " + shell_quoted(name);
  section.blocks.emplace_back(Code{"sh", commands});
  for (const StudyInfo& experiment : results.experiments) {
    section.blocks.emplace_back(
        Text("This is {} (sampler: {}), without its comments and with paths cut to file names:",
             {named(experiment.file_name), experiment.sampler}));
    section.blocks.emplace_back(Code{"toml", experiment.text});
  }
}

}  // namespace

Section methods_section(const Results& results) {
  Section section{
      "methods", "Methods", {software(results), statistics_notes(), Heading{"Settings"}}};
  section.blocks.emplace_back(problems_table(results));
  for (Table& table : method_tables(results)) section.blocks.emplace_back(std::move(table));

  List skipped;
  for (const StudyInfo& experiment : results.experiments)
    for (const std::string& pair : experiment.skipped) skipped.items.push_back(Text("{}", {pair}));
  if (!skipped.items.empty()) {
    section.blocks.emplace_back(Text("These pairs of problem and trainer were skipped:"));
    section.blocks.emplace_back(std::move(skipped));
  }
  if (results.experiments.empty()) return section;
  section.blocks.emplace_back(Heading{"Reproducing the study"});
  add_reproduction(results, section);
  return section;
}

}  // namespace brood::report
