#include "brood/sweep/tuning/search_space.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "brood/plugins/crash_context.hpp"
#include "brood/sweep/tuning/points.hpp"

namespace brood::sweep {

SearchSpace::SearchSpace(const Experiment& experiment, std::uint32_t problem, std::uint32_t method)
    : experiment_(&experiment),
      problem_(problem),
      method_(method),
      space_(experiment.methods[method].space) {
  for (const Space& part : experiment.problems[problem].defaults->parts)
    if (space_.find(part.key) == nullptr) space_.parts.push_back(part);
  axes_ = space_.number_axes();
  if (axes_.size() > most_axes)
    throw experiment.error(space_.line, fmt::format("this trainer has {} axes, and the limit is {}",
                                                    axes_.size(), most_axes));
}

Configuration SearchSpace::at(const Point& point) const {
  Configuration configuration{.label = method().stem};
  Json& request = configuration.request;
  Json trainer = space_.at(point, configuration.varied);
  for (auto& [key, value] : trainer.items()) {
    if (key == "budget" || key == "preset")
      request[key] = std::move(value);
    else if (std::ranges::count(network_keys(), key) != 0)
      request["network"][key] = std::move(value);
    else
      request["trainer"][key] = std::move(value);
  }
  Settings of_problem;
  request["problem"] = problem().space->at(problem().point, of_problem);
  if (!configuration.varied.empty())
    configuration.label += " " + settings_text(configuration.varied);
  return configuration;
}

Plan SearchSpace::plan(Planner& planner, const Configuration& configuration,
                       const Point& point) const {
  std::optional<CrashContext> context;
  if (!experiment_->plugins.empty())
    context.emplace(fmt::format("while preparing {} on {}, with the plugin {}", configuration.label,
                                problem().title, fmt::join(experiment_->plugins, " or ")));
  try {
    return planner.plan(configuration.request);
  } catch (const Unsuited&) {
    throw;
  } catch (const InputError& error) {
    const std::string& path = error.setting();
    const std::string section = path.substr(0, path.find('.'));
    const std::string inner = path.substr(std::min(section.size() + 1, path.size()));
    if (section == "problem")
      throw experiment_->error(problem().space->line_of(problem().point, inner), error.what());
    const bool flattened = section == "trainer" || section == "network";
    throw experiment_->error(
        space_.line_of(point, flattened ? inner : path),
        fmt::format("{} (in {}, on {})", error.what(), configuration.label, problem().title));
  }
}

void SearchSpace::check(Planner& planner) const {
  constexpr std::size_t backgrounds = 32;
  const auto attempt = [&](std::size_t axis, double coordinate) {
    for (std::size_t background = 1;; ++background) {
      Point point = sobol_point(axes_, 0, background);
      point[axis] = coordinate;
      for (const auto& [other, needed] : axes_[axis].needs) point[other] = needed;
      try {
        plan(planner, at(point), point);
        return;
      } catch (const Unsuited&) {
        return;
      } catch (const InputError&) {
        if (background == backgrounds) throw;
      }
    }
  };
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    for (const double coordinate : axes_[axis].extremes) attempt(axis, coordinate);
}

}  // namespace brood::sweep
