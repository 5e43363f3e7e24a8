#include "brood/problems/control/control_task.hpp"

#include <algorithm>
#include <array>
#include <mutex>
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

class ControlTask : public Task {
 public:
  ControlTask(const Environment& environment, std::size_t episodes, const NetworkSettings& network,
              std::uint64_t seed)
      : Task(network.layout(environment.rules.observations.size(), environment.rules.outputs(),
                            environment.rules.output())),
        environment_(environment),
        seed_(seed) {
    constexpr std::size_t held_out = 100;
    const auto of = [&](Split split) -> Starts& { return splits_[static_cast<int>(split)]; };
    of(Split::train).draw(environment.rules, episodes, {seed, Purpose::batch});
    of(Split::validation).draw(environment.rules, held_out, {seed, Purpose::validation});
    of(Split::test).draw(environment.rules, held_out, {seed, Purpose::test});
    batch_ = of(Split::train);
  }

  bool has(Split) const override { return true; }
  std::optional<Criterion> criterion() const override { return Criterion{Split::validation}; }

  Score score(ConstGenes genes, Split split) const override {
    return score_of(play(genes, splits_[static_cast<int>(split)], {}));
  }

  void draw_batch(std::size_t size, std::uint64_t number) override {
    batch_.draw(environment_.rules, size, {seed_, Purpose::batch, number});
  }

  float loss(ConstGenes genes, std::span<float> cases) const override {
    const auto result = static_cast<float>(play(genes, batch_, cases));
    remember(genes, result);
    return result;
  }

  void losses(std::span<LossRequest> requests) const override {
    if (!gains_from_group(requests.size())) return Task::losses(requests);
    const std::size_t episodes = batch_.episodes;
    const auto returns = scratch<ControlTask>(requests.size() * episodes);
    environment_.play_side_by_side(layout(), requests, batch_.values.data(), returns);
    for (std::size_t n = 0; n < requests.size(); ++n) {
      const auto cases = returns.subspan(n * episodes, episodes);
      requests[n].loss = static_cast<float>(to_losses(cases));
      std::copy_n(cases.begin(), requests[n].cases.size(), requests[n].cases.begin());
      remember(requests[n].genes, requests[n].loss);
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

 protected:
  Score score_of(double loss) const {
    return {.loss = loss, .mean_return = 0 - loss, .solved = -loss >= environment_.rules.threshold};
  }

 private:
  /// Is told every loss on the batch.
  virtual void remember(ConstGenes, float /*loss*/) const {}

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
  std::array<Starts, 3> splits_;
  Starts batch_;
};

/// With one fixed start a network has one score. The run asks for the best one's again and again,
/// so the last few long episodes are remembered. A trainer's own calls are always played.
class FixedStartTask final : public ControlTask {
 public:
  using ControlTask::ControlTask;

  bool has(Split split) const override { return split == Split::train; }
  std::optional<Criterion> criterion() const override { return Criterion{.ends_run = true}; }

  Score score(ConstGenes genes, Split) const override {
    const std::optional<float> known = recall(genes);
    return score_of(known ? *known : loss(genes, {}));
  }

 private:
  struct Played {
    std::vector<float> genes;
    float loss = 0;
  };

  std::optional<float> recall(ConstGenes genes) const {
    const std::lock_guard lock(mutex_);
    for (const Played& played : memory_)
      if (std::ranges::equal(played.genes, genes)) return played.loss;
    return std::nullopt;
  }

  /// Takes the place of the shortest episode.
  void remember(ConstGenes genes, float result) const override {
    constexpr float long_episode = 1000;
    if (!(-result >= long_episode)) return;
    const std::lock_guard lock(mutex_);
    Played& shortest = *std::ranges::max_element(memory_, {}, &Played::loss);
    shortest.genes.assign(genes.begin(), genes.end());
    shortest.loss = result;
  }

  mutable std::mutex mutex_;
  mutable std::array<Played, 16> memory_;
};

}  // namespace

bool starts_at_random(const Rules& rules) {
  return std::ranges::any_of(rules.start, [](Interval each) { return each.low != each.high; });
}

std::shared_ptr<Task> make_control_task(const Environment& environment, std::size_t episodes,
                                        const NetworkSettings& network, std::uint64_t seed) {
  if (starts_at_random(environment.rules))
    return std::make_shared<ControlTask>(environment, episodes, network, seed);
  return std::make_shared<FixedStartTask>(environment, episodes, network, seed);
}

}  // namespace brood
