#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "brood/run/plan.hpp"
#include "brood/sweep/experiment/experiment.hpp"

namespace brood::sweep {

struct Configuration {
  Json request;  ///< For Planner::plan.
  Settings varied;
  std::string label;
};

/// The configurations that one method may try on one problem.
class SearchSpace {
 public:
  SearchSpace(const Experiment& experiment, std::uint32_t problem, std::uint32_t method);

  std::uint32_t problem_number() const { return problem_; }
  std::uint32_t method_number() const { return method_; }
  const StudyProblem& problem() const { return experiment_->problems[problem_]; }
  const Method& method() const { return experiment_->methods[method_]; }
  const Space& space() const { return space_; }
  const std::vector<Axis>& axes() const { return axes_; }

  Configuration at(const Point& point) const;
  /// Throws Unsuited, or an InputError with the line at fault.
  Plan plan(Planner& planner, const Configuration& configuration, const Point& point) const;

  /// Tries every option and both ends of every range, which a sampler may not reach until late.
  /// Throws an InputError for one that is refused whatever the other settings are.
  void check(Planner& planner) const;

 private:
  const Experiment* experiment_;
  std::uint32_t problem_;
  std::uint32_t method_;
  Space space_;
  std::vector<Axis> axes_;
};

}  // namespace brood::sweep
