#include "brood/sweep/tuning/contest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "brood/statistics/summary.hpp"
#include "brood/sweep/tuning/samplers.hpp"
#include "brood/system/files.hpp"

namespace brood::sweep {

Standing Arm::standing(Records& records, std::size_t first, std::size_t last) {
  while (scores.size() < last)
    scores.push_back(score_of(records.read_brief(series->trials[scores.size()])));
  return standing_of(std::span(scores).subspan(first, last - first));
}

Contest::Contest(Venue& venue, std::vector<Pairing> pairings)
    : venue_(venue), pairings_(std::move(pairings)) {
  const Sampler& sampler = venue.experiment.sampler;
  const std::size_t seeds = venue.experiment.seeds.size();
  const std::size_t budget = sampler.samples * seeds;
  const bool racing = sampler.name == "race";
  const bool everyone = sampler.name == "grid" ||
                        pairings_.front().space().size() <= static_cast<double>(sampler.samples);
  if (everyone)
    enter_grid(racing ? 0 : seeds);
  else
    enter_samples(racing ? Race::first_entrants(seeds, budget) : sampler.samples,
                  racing ? 0 : seeds);
  if (entrants_.empty()) return;

  must_confirm_ = !venue.experiment.confirm_seeds.empty();
  if (!racing) return;
  std::vector<std::size_t> entrants(entrants_.size());
  std::iota(entrants.begin(), entrants.end(), 0);
  race_.emplace(pairings_.front().axes(), seeds, everyone ? entrants.size() * seeds : budget,
                sampler.seed, entrants, everyone);
  race_->advance(*this);
}

void Contest::enter_grid(std::size_t depth) {
  const Pairing& pairing = pairings_.front();
  const auto size = static_cast<std::size_t>(pairing.space().size());
  Point point(pairing.axes().size());
  for (std::size_t index = 0; index < size; ++index) {
    pairing.space().place_on_grid(index, point);
    admit(point, depth);
  }
}

void Contest::enter_samples(std::size_t count, std::size_t depth) {
  for (const Pairing& pairing : pairings_) pairing.check(venue_.planner);
  const Sampler& sampler = venue_.experiment.sampler;
  const auto draw = sampler.name == "random" ? random_point : sobol_point;
  // Draws that repeat, do not suit or combine settings impossibly are replaced, within reason.
  const std::size_t most_misses = 200 + 20 * count;
  for (std::size_t index = 0; entrants_.size() < count; ++index) {
    const bool last = index - entrants_.size() == (entrants_.empty() ? 200 : most_misses);
    try {
      admit(draw(pairings_.front().axes(), sampler.seed, index), depth);
    } catch (const InputError&) {
      if (last && entrants_.empty()) throw;
    }
    if (last) break;
  }
}

std::optional<std::size_t> Contest::enter(const Point& point) {
  try {
    return admit(point, 0);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<std::size_t> Contest::admit(const Point& point, std::size_t depth) {
  const std::size_t arms_before = arms_.size();
  Entrant& entrant = entrants_.emplace_back(Entrant{.point = point, .depth = depth});
  try {
    for (const Pairing& pairing : pairings_)
      entrant.arms.push_back(add_arm(pairing, entrant.point, false, depth));
  } catch (const InputError&) {
    for (; arms_.size() > arms_before; arms_.pop_back()) venue_.study.series.pop_back();
    entrants_.pop_back();
    throw;
  }
  if (arms_.size() > arms_before) return entrants_.size() - 1;
  entrants_.pop_back();
  return std::nullopt;
}

Arm* Contest::add_arm(const Pairing& pairing, const Point& point, bool confirms,
                      std::size_t depth) {
  const Experiment& experiment = venue_.experiment;
  const StudyProblem& problem = pairing.problem();
  const Method& method = pairing.method();
  const Configuration configuration = pairing.at(point);
  Plan plan;
  try {
    plan = pairing.plan(venue_.planner, configuration, point);
  } catch (const Unsuited& why) {
    std::vector<std::string>& skipped = venue_.study.info.skipped;
    const std::string pair = fmt::format("{} on {}: {}", method.title, problem.title, why.what());
    if (std::ranges::count(skipped, pair) == 0) skipped.push_back(pair);
    return nullptr;
  }
  venue_.problems.try_emplace(pairing.problem_number(), plan.problem);
  // A method that is tuned needs its own entry for a configuration that another has too.
  const std::string owner = experiment.tunes() ? problem.title + '\n' + method.title
                                               : problem.family + '\n' + method.family;
  if (!confirms && !venue_.listed.insert(hash_bytes(owner) + plan.identity).second) return nullptr;

  Json varied = Json::object();
  for (const auto& [name, value] : configuration.varied) varied[name] = value;
  const char* first_stage = experiment.tunes() ? "tune" : "main";
  Series& series = venue_.study.series.emplace_back(
      Series{.place = {confirms, pairing.problem_number(), pairing.method_number(),
                       static_cast<std::uint32_t>(arms_.size())},
             .stage = confirms ? "confirm" : first_stage,
             .problem = problem.title,
             .method = method.title,
             .label = configuration.label,
             .varied = dump_json(varied),
             .identity = plan.identity,
             .problem_identity = plan.problem_identity});
  const auto& seeds = confirms ? experiment.confirm_seeds : experiment.seeds;
  Arm& arm = arms_.emplace_back(Arm{&pairing, &point, &seeds, &series});
  for (std::size_t i = 0; i < seeds.size(); ++i)
    (i < depth ? series.trials : arm.later).push_back(plan.trial_id(seeds[i]));
  std::ranges::reverse(arm.later);
  return &arm;
}

void Contest::add_seed(std::size_t entrant) {
  ++entrants_[entrant].depth;
  for (Arm* arm : entrants_[entrant].arms) {
    if (arm == nullptr) continue;
    arm->series->trials.push_back(std::move(arm->later.back()));
    arm->later.pop_back();
  }
}

std::vector<double> Contest::ranks(std::span<const std::size_t> entrants, std::size_t first,
                                   std::size_t last) {
  // Scores on different problems have different units, so it is their ranks that are added.
  std::vector<double> sums(entrants.size());
  for (std::size_t problem = 0; problem < pairings_.size(); ++problem) {
    std::vector<Standing> standings;
    for (const std::size_t entrant : entrants) {
      Arm* arm = entrants_[entrant].arms[problem];
      standings.push_back(arm != nullptr ? arm->standing(venue_.records, first, last) : Standing{});
    }
    std::ranges::transform(sums, ranks_of(standings), sums.begin(), std::plus());
  }
  return statistics::ranks(sums);
}

void Contest::confirm_winner() {
  std::vector<std::size_t> finalists;
  const std::size_t seeds = venue_.experiment.seeds.size();
  for (std::size_t entrant = 0; entrant < entrants_.size(); ++entrant)
    if (depth(entrant) == seeds) finalists.push_back(entrant);
  const std::vector<double> places = ranks(finalists, 0, seeds);
  const Point& winner = point(finalists[std::ranges::min_element(places) - places.begin()]);
  for (const Pairing& pairing : pairings_)
    add_arm(pairing, winner, true, venue_.experiment.confirm_seeds.size());
}

bool Contest::advance() {
  if (race_ && race_->advance(*this)) return true;
  race_.reset();
  if (!std::exchange(must_confirm_, false)) return false;
  confirm_winner();
  return true;
}

std::size_t Contest::undecided() const {
  return pairings_.size() * ((race_ ? race_->unspent() : 0) +
                             (must_confirm_ ? venue_.experiment.confirm_seeds.size() : 0));
}

}  // namespace brood::sweep
