// Makes each control task a problem.

#include <fmt/format.h>

#include "brood/plugin.hpp"
#include "brood/problems/control/control_task.hpp"

namespace {

using namespace brood;

class Control final : public Problem {
 public:
  explicit Control(const Rules& rules)
      : rules_(rules), noisy_(starts_at_random(rules)), episodes_(noisy_ ? 2 : 1) {}

  void adapt(const Facts&) override {}
  void declare(Parameters& parameters) override {
    if (!noisy_) return;
    parameters.add("episodes", episodes_, {1, 1e6, true}, "episodes in a fitness call");
  }
  void prepare(const Facts&) override {}
  int revision() const override { return 2; }

  Facts facts() const override {
    // Nearly all of a search's episodes end long before a limit that is higher than this.
    constexpr std::size_t longest_usual_episode = 1000;
    return {.inputs = rules_.observations.size(),
            .outputs = rules_.outputs(),
            .output = rules_.output(),
            .why_no_gradient = "the return of a simulated episode cannot be differentiated",
            .episodes = episodes_,
            .steps = std::min(rules_.step_limit, longest_usual_episode),
            .noisy = noisy_,
            .has_validation = noisy_,
            .test_episodes = held_out_episodes,
            .has_criterion = true};
  }

  void network(NetworkSettings& settings) const override {
    settings.hidden = {rules_.hidden};
    settings.init_range = rules_.init_range;
  }

  std::string describe() const override {
    return fmt::format("{:<12}{}: episodes of up to {} steps; solved at a return of {}", "problem",
                       rules_.name, rules_.step_limit, rules_.threshold);
  }
  std::string show(Network&) const override { return {}; }

  std::shared_ptr<Task> open(const NetworkSettings& settings, std::uint64_t seed) const override {
    return make_control_task(environment_named(rules_.name), episodes_, settings, seed);
  }

 private:
  Rules rules_;
  bool noisy_;
  std::size_t episodes_;
};

}  // namespace

BROOD_PLUGIN(registry) {
  for (const Environment& environment : environments()) {
    const Rules& rules = environment.rules;
    registry.add({Kind::problem, std::string(rules.name), std::string(rules.summary),
                  [&rules] { return std::make_unique<Control>(rules); }});
  }
}
