#include "brood/problems/control/control_task.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "brood/data/encoding.hpp"
#include "brood/sdk/scratch.hpp"

namespace brood {
namespace {

/// Start states, laid out for Environment::play.
struct Starts {
  std::size_t episodes = 0;
  Floats values;

  void draw(const Rules& rules, std::size_t count, Random random) {
    episodes = count;
    const std::size_t row = round_up_to_line(count);
    values.resize(row * rules.start.size());
    for (std::size_t episode = 0; episode < row; ++episode)
      for (std::size_t i = 0; i < rules.start.size(); ++i)
        values[i * row + episode] = random.uniform(rules.start[i].low, rules.start[i].high);
  }
};

class ControlTask final : public Task {
 public:
  ControlTask(const Environment& environment, std::size_t episodes, const NetworkSettings& network,
              std::uint64_t seed)
      : Task(network.layout(environment.rules.observations.size(), environment.rules.outputs(),
                            environment.rules.output())),
        environment_(environment),
        seed_(seed),
        episodes_(episodes),
        noisy_(starts_at_random(environment.rules)) {
    draw_batch(episodes, 0);
  }

  /// With one fixed start a network has one score, and nothing can beat a solution.
  bool has(Split split) const override { return noisy_ || split == Split::train; }
  std::optional<Criterion> criterion() const override {
    return noisy_ ? Criterion{Split::validation} : Criterion{.ends_run = true};
  }

  Score score_sample(ConstGenes genes, Split split, std::size_t episodes) const override {
    constexpr std::array purposes{Purpose::batch, Purpose::validation, Purpose::test};
    Starts starts;
    starts.draw(environment_.rules, split == Split::train ? episodes_ : episodes,
                {seed_, purposes[static_cast<int>(split)]});
    Score score{.loss = play(genes, starts, {}), .episodes = starts.episodes};
    derive(score);
    return score;
  }

  void derive(Score& score) const override {
    score.mean_return = 0 - score.loss;
    score.solved = -score.loss >= environment_.rules.threshold;
  }

  void draw_batch(std::size_t size, std::uint64_t number) override {
    batch_.draw(environment_.rules, size, {seed_, Purpose::batch, number});
  }

  void losses(std::span<LossRequest> requests) const override {
    if (!gains_from_group(requests.size())) {
      for (LossRequest& each : requests)
        each.exact_loss = finite_or_nan(static_cast<float>(play(each.genes, batch_, each.cases)));
      return;
    }
    const std::size_t episodes = batch_.episodes;
    const auto returns = scratch<ControlTask>(requests.size() * episodes);
    environment_.play_side_by_side(layout(), requests, batch_.values.data(), returns);
    for (std::size_t n = 0; n < requests.size(); ++n) {
      const auto cases = returns.subspan(n * episodes, episodes);
      requests[n].exact_loss = finite_or_nan(static_cast<float>(to_losses(cases)));
      std::copy_n(cases.begin(), requests[n].cases.size(), requests[n].cases.begin());
    }
  }

  /// Where episodes leave many lanes empty, and a vector of each gene still fits in the cache.
  bool gains_from_group(std::size_t count) const override {
    constexpr std::size_t most_genes_times_episodes = 6000;
    const std::size_t episodes = batch_.episodes;
    return episodes <= 12 && count > episodes &&
           layout().size() * episodes <= most_genes_times_episodes;
  }

  /// So that a saved policy takes raw observations, and gives actions.
  std::string encoding() const override {
    const Rules& rules = environment_.rules;
    Encoding result = plain_encoding(rules.observations.size(), 0, 1, rules.choices);
    result.has_header = true;
    result.targets[0].name = "action";
    if (rules.choices == 0) result.targets[0].scale = rules.action_bound;
    result.features.clear();
    for (const Observation& each : rules.observations)
      result.features.push_back({.name = std::string(each.name),
                                 .position = result.features.size(),
                                 .center = each.centre,
                                 .scale = each.scale});
    return encoding_to_json(result);
  }

 private:
  double play(ConstGenes genes, const Starts& starts, std::span<float> cases) const {
    if (cases.empty()) cases = scratch<ControlTask>(starts.episodes);
    environment_.play(layout(), genes.data(), starts.values.data(), cases);
    return to_losses(cases);
  }

  /// Turns returns into losses, and gives their mean.
  static double to_losses(std::span<float> cases) {
    for (float& each : cases) each = -each;
    return std::accumulate(cases.begin(), cases.end(), 0.0) / static_cast<double>(cases.size());
  }

  const Environment& environment_;
  std::uint64_t seed_;
  std::size_t episodes_;
  bool noisy_;
  Starts batch_;
};

}  // namespace

bool starts_at_random(const Rules& rules) {
  return std::ranges::any_of(rules.start, [](Interval each) { return each.low != each.high; });
}

std::shared_ptr<Task> make_control_task(const Environment& environment, std::size_t episodes,
                                        const NetworkSettings& network, std::uint64_t seed) {
  return std::make_shared<ControlTask>(environment, episodes, network, seed);
}

}  // namespace brood
