#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/report/findings.hpp"
#include "brood/report/names.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

/// The cases of one kind of caution. Problems with the same case share a sentence.
class Cases {
 public:
  void add(const Analysis& analysis, Text text) {
    const auto [place, is_new] = positions_.try_emplace(text.plain(), all_.size());
    if (is_new) all_.push_back({std::move(text)});
    all_[place->second].problems.push_back(analysis.problem->name);
  }

  void report(const std::string& title, const std::string& advice, std::size_t most,
              std::vector<Text>& out) const {
    if (all_.empty()) return;
    Text& text = out.emplace_back(Text("{}", {strong(title)}));
    for (std::size_t i = 0; i < std::min(all_.size(), most); ++i) {
      text.add(" On {}, ", {listing(all_[i].problems)});
      text.spans.insert(text.spans.end(), all_[i].text.spans.begin(), all_[i].text.spans.end());
    }
    if (all_.size() > most) text.add(" So too in {}.", {counted(all_.size() - most, "more case")});
    if (!advice.empty()) text.add(" " + advice);
  }

 private:
  struct Case {
    Text text;
    std::vector<std::string> problems;
  };
  std::vector<Case> all_;
  std::map<std::string, std::size_t> positions_;
};

void check_completeness(const Results& results, std::vector<Text>& out) {
  for (const StudyInfo& experiment : results.experiments)
    if (experiment.missing > 0)
      out.push_back(
          Text("{} {} of the {} that {} plans are missing, so this report is incomplete and its "
               "rankings may change. Run the same sweep again to finish it.",
               {strong("Unfinished sweep."), grouped(static_cast<double>(experiment.missing)),
                counted(experiment.planned, "trial"), named(experiment.file_name)}));
  if (results.failed == 0) return;
  const auto commonest =
      std::ranges::max_element(results.errors, {}, [](const auto& error) { return error.second; });
  out.push_back(Text(
      "{} {} of {} failed. They count as the worst result, and as unsolved at their full cost. "
      "{}: {}",
      {strong("Failed trials."), grouped(static_cast<double>(results.failed)),
       counted(results.trials, "trial"),
       results.errors.size() == 1 ? "The reason" : "The commonest reason",
       named(commonest->first)}));
}

void check_environment(const Results& results, std::vector<Text>& out) {
  const auto mixed = [&](const std::string& key) {
    const auto found = results.environment.find(key);
    return found != results.environment.end() && found->second.size() > 1;
  };
  if (mixed("version"))
    out.push_back(
        Text("{} The trials ran under different releases of brood.", {strong("Mixed versions.")}));
  if (mixed("cpu") || mixed("simd"))
    out.push_back(
        Text("{} The trials ran on different processors or instruction sets, so compare their "
             "evaluations and not their CPU times.",
             {strong("Mixed machines.")}));
}

void check_seeds(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  constexpr std::size_t advised = 10;
  std::size_t fewest = analysis.leader().runs();
  bool hopeless = false;
  for (const Comparison& own : analysis.comparisons) {
    if (own.b->dropped) continue;
    fewest = std::min(fewest, own.runs);
    hopeless = hopeless || own.verdict == Verdict::too_few_runs;
  }
  if (hopeless)
    out.add(analysis, Text("some results rest on {}. With {}, a paired test cannot reach "
                           "significance on fewer than {}.",
                           {counted(fewest, "seed"), counted(analysis.family.size(), "comparison"),
                            std::to_string(pairs_needed(analysis.family.size()))}));
  else if (fewest < advised)
    out.add(analysis, Text("some results rest on {}, so only large differences show, and the "
                           "intervals miss any outcome that no seed happened to have.",
                           {counted(fewest, "seed")}));
}

void check_test_data(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  if (!supports_claims(*analysis.problem))
    out.add(analysis, Text("the scores are those that chose the models, which flatters them, so "
                           "there are no intervals and no tests."));
}

void check_notes(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  for (const std::string& note : analysis.problem->notes)
    out.add(analysis, Text(note.ends_with('.') ? "{}" : "{}.", {note}));
}

void check_guessing(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  const std::optional<double> guessing = analysis.problem->guessing;
  if (!guessing || analysis.reported.name != "accuracy") return;
  const auto clears = [&](const Entry* entry) {
    const auto& [value, interval] = entry->typical;
    return (std::isnan(interval.low) ? value : interval.low) > *guessing;
  };
  if (std::ranges::none_of(analysis.featured, clears))
    out.add(analysis,
            Text("no accuracy is clearly above the {} of always guessing the commonest class.",
                 {rounded(*guessing)}));
}

void check_improvement(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  std::vector<const Entry*> stuck = analysis.featured;
  std::erase_if(stuck, [](const Entry* entry) {
    const auto is_stuck = [](const Trial& own) { return !own.improved && !own.score.solved(); };
    const std::size_t count = std::ranges::count_if(entry->configuration->trials, is_stuck);
    return 2 * count <= entry->runs();
  });
  if (!stuck.empty())
    out.add(analysis, Text("most runs of {} returned the model that they began with.",
                           {listing(names_of(stuck))}));
}

void check_focus(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  if (!analysis.subject->configuration->focus &&
      std::ranges::any_of(analysis.problem->configurations, &Configuration::focus))
    out.add(analysis, Text("tuning chose another configuration of its method."));
}

/// What a run was allowed to spend, or 0 if the records cannot tell.
double allowance(const Configuration& configuration) {
  const auto setting = [&](const std::string& key) {
    const auto found = configuration.settings.find("budget." + key);
    return found == configuration.settings.end() ? Level{} : found->second;
  };
  const bool stops_early = setting("stop_when_solved").text == "true";
  double most = 0;
  for (const Trial& trial : configuration.trials)
    if (!trial.score.failed && !(stops_early && trial.score.solved()))
      most = std::max(most, trial.evaluations());
  return most > 0 ? most : setting("evaluations").number.value_or(0);
}

void check_budgets(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  std::map<double, const Entry*> allowances;
  for (const Entry& entry : analysis.entries)
    allowances.try_emplace(allowance(*entry.configuration), &entry);
  allowances.erase(0);
  if (allowances.empty()) return;
  const auto [least, poorest] = *allowances.begin();
  const auto [most, richest] = *allowances.rbegin();
  if (most > 1.15 * least)
    out.add(analysis,
            Text("a run of {} had {} evaluations and a run of {} had {}.",
                 {named(richest->name), grouped(most), named(poorest->name), grouped(least)}));
}

void check_tuning(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  const auto [least, most] = std::ranges::minmax(analysis.searches, {}, &Search::trials);
  if (4 * most.trials <= 5 * least.trials) return;
  const auto effort = [](const Search& search) {
    if (search.tried.empty()) return std::string("a single configuration");
    return counted(search.tried.size(), "configuration") + " in " + counted(search.trials, "trial");
  };
  out.add(analysis, Text("{} tried {}, and {} {}.",
                         {named(most.method), effort(most), named(least.method), effort(least)}));
}

SampledRange tried_range(const Search& search, const std::string& setting) {
  SampledRange range{worst_cost, -worst_cost};
  for (const Configuration* own : search.tried)
    if (const auto found = own->varied.find(setting); found != own->varied.end())
      if (const std::optional<double> number = found->second.number)
        range = {std::min(range.low, *number), std::max(range.high, *number)};
  return range;
}

/// "lower", "upper", or null if the value is further than a share `reach` from both ends.
const char* edge_of(const SampledRange& range, double value, double reach) {
  // Nothing lies below a rate, a count or a spread of 0.
  if (range.low >= range.high || value == 0) return nullptr;
  const double place = range.log ? std::log(value / range.low) / std::log(range.high / range.low)
                                 : (value - range.low) / (range.high - range.low);
  return place <= reach ? "lower" : place >= 1 - reach ? "upper" : nullptr;
}

void check_edges(const Results& results, const Analysis& analysis, Cases& out) {
  for (const Search& search : analysis.searches) {
    if (search.tried.empty() || search.best->failed == search.best->runs()) continue;
    std::vector<std::string> edges;
    for (const auto& [setting, level] : search.best->configuration->varied) {
      const std::optional<SampledRange> declared = results.range_of(search.method, setting);
      const SampledRange range = declared ? *declared : tried_range(search, setting);
      const double reach = declared ? 0.05 : 0;
      if (const char* edge = edge_of(range, level.number.value_or(0), reach))
        edges.push_back(fmt::format("{} at the {} end of {} to {}", setting, edge,
                                    brief(range.low, 4), brief(range.high, 4)));
    }
    if (!edges.empty())
      out.add(analysis, Text("the best {} has {}.", {named(search.method), listing(edges)}));
  }
}

void check_confirmation(const Results& /*results*/, const Analysis& analysis, Cases& out) {
  const bool chosen = !analysis.searches.front().tried.empty() || analysis.entries.size() > 5;
  if (chosen && analysis.leader().configuration->stage != Stage::confirm)
    out.add(analysis, Text("the leader's score and interval come from the seeds that chose it, "
                           "which flatters it; the tests allow for that."));
}

}  // namespace

std::vector<Text> cautions(const Results& results, const std::vector<Analysis>& analyses) {
  std::vector<Text> all;
  check_completeness(results, all);
  const auto look_for = [&](auto check, const std::string& title, const std::string& advice,
                            std::size_t most = 8) {
    Cases cases;
    for (const Analysis& analysis : analyses) check(results, analysis, cases);
    cases.report(title, advice, most, all);
  };
  look_for(check_notes, "Notes on the data.", "", SIZE_MAX);
  look_for(check_guessing, "No better than guessing.", "");
  look_for(check_improvement, "No improvement.", "Try other settings, or a larger budget.");
  look_for(check_test_data, "No test data.", "Give the split a test share, or give test_data.");
  look_for(check_focus, "The method in focus is not ranked.",
           "Give it a [[trainer]] of its own, or use split_by.");
  look_for(check_seeds, "Too few seeds.", "Use 20 or more.");
  look_for(check_budgets, "Unequal budgets.", "Give all the same number of evaluations.");
  look_for(check_tuning, "Unequal tuning.", "That favours the method that was tuned more.");
  look_for(check_edges, "Winner at the edge of its range.", "A wider range may do better.");
  look_for(check_confirmation, "Not confirmed on fresh seeds.",
           "Add confirm_seeds = 20 to the experiment file.");
  check_environment(results, all);
  return all;
}

}  // namespace brood::report
