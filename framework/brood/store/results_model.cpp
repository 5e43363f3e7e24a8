#include "brood/store/results_model.hpp"

#include <algorithm>

#include "brood/core/error.hpp"
#include "brood/records/fields.hpp"

namespace brood::store {

statistics::Precision ProblemResults::precision_of(const Measure& measure) const {
  return measure.name == "loss" || loss_is_minus_return ? loss_precision : statistics::Precision{};
}

std::optional<SampledRange> Results::range_of(const std::string& method,
                                              const std::string& setting) const {
  const auto has_method = [&](const StudyInfo& own) { return own.ranges.contains(method); };
  if (std::ranges::count_if(experiments, has_method) != 1) return std::nullopt;
  const Json& range =
      records::member(std::ranges::find_if(experiments, has_method)->ranges.at(method), setting);
  if (!range.contains("min")) return std::nullopt;
  return SampledRange{range.value("min", 0.0), range.value("max", 0.0), range.value("log", false)};
}

bool Results::has_race() const {
  return std::ranges::count(experiments, "race", &StudyInfo::sampler) > 0;
}

void Results::focus_on(const std::vector<std::string>& names) {
  focus_names = names;
  std::vector<Configuration*> all;
  std::set<std::string> known;
  for (ProblemResults& problem : problems)
    for (Configuration& own : problem.configurations) {
      own.focus = false;
      all.push_back(&own);
      known.insert({own.method, own.variant});
      known.insert(own.components.begin(), own.components.end());
    }
  const auto mark = [&](const auto& matches) {
    for (Configuration* own : all) own->focus = own->focus || matches(own);
    return std::ranges::any_of(all, matches);
  };
  for (const std::string& name : names)
    if (!mark([&](const Configuration* own) { return own->method == name; }) &&
        !mark(
            [&](const Configuration* own) { return own->label == name || own->variant == name; }) &&
        !mark([&](const Configuration* own) { return own->components.contains(name); }))
      throw InputError("--focus: " + unknown_name("method", name, {known.begin(), known.end()}));
}

}  // namespace brood::store
