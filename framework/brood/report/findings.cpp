#include "brood/report/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/report/names.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

std::string p_clause(double p_value) {
  const std::string text = p_value_text(p_value);
  return text.starts_with('<') ? "p " + text : "p = " + text;
}

std::string estimate_clause(const Estimate& estimate, const std::string& unit = "") {
  const auto [low, high] = estimate.interval;
  if (std::isinf(estimate.value)) return estimate.value < 0 ? "-∞" : "∞";
  const int digits = digits_to_show(low, high);
  std::string value = rounded(estimate.value, digits) + unit;
  if (!std::isfinite(low) || !std::isfinite(high) || low == high) return value;
  return fmt::format("{} (95% interval {} to {})", value, rounded(low, digits),
                     rounded(high, digits));
}

std::string solving_clause(const Entry& entry) {
  const std::string share = fmt::format("{} of {}", entry.solved, counted(entry.runs(), "run"));
  if (!std::isfinite(entry.solving_time.value)) return share + " solved it";
  return fmt::format("{} solved it, in a median of {}", share,
                     estimate_clause(entry.solving_time, " evaluations"));
}

std::string achievement(const Analysis& analysis, const Entry& entry) {
  if (analysis.tests_speed) return solving_clause(entry);
  if (entry.failed > 0 && !std::isfinite(entry.typical.value))
    return fmt::format("{} of its {} failed", entry.failed, counted(entry.runs(), "run"));
  return fmt::format("{} {} over {}{}", title_of(analysis.reported), estimate_clause(entry.typical),
                     counted(entry.runs(), "seed"),
                     analysis.problem->solvable ? "; " + solving_clause(entry) : "");
}

/// The two results side by side, and the size of the gap.
std::string margin(const Analysis& analysis, const Entry& one, const Entry& other, bool by_speed) {
  const double own = one.tested(by_speed).value;
  const double theirs = other.tested(by_speed).value;
  const auto [low, high] = std::minmax({own, theirs});
  if (!std::isfinite(high - low) && !by_speed && one.failed + other.failed == 0)
    return estimate_clause({own}) + " against " + estimate_clause({theirs});
  if (!std::isfinite(high - low)) {
    const auto count = by_speed ? &Entry::solved : &Entry::failed;
    return fmt::format("{} of {} runs {} against {} of {}", one.*count, one.runs(),
                       by_speed ? "solved" : "failed", other.*count, other.runs());
  }
  const int digits = digits_to_show(low, high);
  std::string both = fmt::format("{} against {}", rounded(own, digits), rounded(theirs, digits));
  if (high - low <= analysis.problem->precision_of(analysis.reported).at(high)) return both;
  const bool is_size = by_speed || !analysis.reported.higher_is_better();
  if (is_size && low > 0 && high > 1.5 * low)
    return fmt::format("{}, a factor of {}", both, brief(high / low, 2));
  return fmt::format("{}, a gap of {}", both, brief(high - low, 2));
}

/// One sentence: `who` and `whom` say what the two are.
void add_contest(Text& text, const Analysis& analysis, const Entry& one, const Entry& other,
                 const std::string& who, const std::string& whom) {
  const Comparison* comparison = analysis.comparison(&one, &other);
  if (comparison == nullptr) return;
  const Verdict verdict = analysis.verdict(&one, &other);
  const double a12 = comparison->a == &one ? comparison->a_is_better : 1 - comparison->a_is_better;
  text.add(" On {}, {}", {analysis.tested_title(comparison->by_speed), who});
  if (verdict == Verdict::tie) {
    text.add(" {} {}, {}, to the precision of the scores.",
             {strong("ties with"), whom, named(other.name)});
    return;
  }
  const std::string evidence =
      fmt::format("{}; {}, A12 = {:.2f}", margin(analysis, one, other, comparison->by_speed),
                  p_clause(comparison->p_adjusted), a12);
  if (verdict == Verdict::better || verdict == Verdict::worse)
    text.add(" {} {}, {} ({}).", {strong(verdict == Verdict::better ? "beats" : "loses to"), whom,
                                  named(other.name), evidence});
  else
    text.add(" has an {} result against {}, {} ({}).",
             {strong("inconclusive"), whom, named(other.name), evidence});
}

void add_other_rivals(Text& text, const Analysis& analysis) {
  auto rivals = analysis.rivals_of(analysis.subject);
  std::size_t tested = 0;
  for (const auto& [verdict, entries] : rivals) tested += entries.size();
  if (tested < 2) return;
  if (const auto& beaten = rivals[Verdict::better]; !beaten.empty())
    text.add(
        " It is significantly better than {} of the {} that it was tested against.",
        {beaten.size() == tested ? "each" : std::to_string(beaten.size()), std::to_string(tested)});
  if (const auto& ahead = rivals[Verdict::worse]; !ahead.empty())
    text.add(" It is significantly worse than {}.", {listing(names_of(ahead), 4)});
}

const Entry* best_rival(const Analysis& analysis) {
  for (const Entry& entry : analysis.entries)
    if (&entry != analysis.subject && !(analysis.family.has_focus() && entry.configuration->focus))
      return &entry;
  return nullptr;
}

std::string place_of(const Analysis& analysis, const Entry& entry) {
  if (analysis.entries.size() == 1) return "is the only configuration";
  const bool shared = std::ranges::count(analysis.entries, entry.rank, &Entry::rank) > 1;
  const std::string all = grouped(static_cast<double>(analysis.entries.size()));
  if (entry.rank == 1) return (shared ? "ties for first of " : "ranks first of ") + all;
  return fmt::format("{} rank {} of {}", shared ? "shares" : "has", entry.rank, all);
}

}  // namespace

Text finding(const Analysis& analysis) {
  const Entry& subject = *analysis.subject;
  Text text("On {}, ", {strong(analysis.problem->name)});
  if (std::ranges::all_of(analysis.entries,
                          [](const Entry& own) { return own.failed == own.runs(); }))
    return text.add("every trial failed, so there is nothing to compare.");

  text.add("{} {}: {}.{}",
           {named(subject.name), place_of(analysis, subject), achievement(analysis, subject),
            analysis.reported.part == Part::train ? "" : analysis.note_on_guessing()});
  const Entry* rival = best_rival(analysis);
  const Entry* ga = analysis.best_of(TrainerFamily::genetic);
  const Entry* gradient = analysis.best_of(TrainerFamily::gradient);
  if (rival != nullptr)
    add_contest(text, analysis, subject, *rival, "it",
                analysis.family.has_focus() ? "its best rival" : "the runner-up");
  add_other_rivals(text, analysis);
  if (ga != nullptr && gradient != nullptr &&
      std::minmax(ga, gradient) != std::minmax(analysis.subject, rival))
    add_contest(text, analysis, *ga, *gradient, "the best GA, " + ga->name + ",",
                "the best gradient baseline");
  if (subject.name != subject.configuration->label)
    text.add(" In full, {} is {}.", {named(subject.name), named(subject.configuration->label)});
  return text;
}

}  // namespace brood::report
