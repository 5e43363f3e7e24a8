// The task of every problem that is made of examples.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/core/vectors.hpp"
#include "brood/network/batch_tiles.hpp"
#include "brood/network/forward.hpp"
#include "brood/network/low_rank_forward.hpp"
#include "brood/network/side_by_side.hpp"
#include "brood/problems/packed_descent.hpp"
#include "brood/problems/tally.hpp"

namespace brood {
namespace {

std::size_t targets_per_row(const Dataset& data) {
  return data.output == Activation::softmax ? 1 : data.outputs;
}

/// A plugin's dataset is checked before any kernel indexes it.
void check(const Dataset& data) {
  if (data.inputs == 0 || data.outputs == 0 || data.count(data.train) == 0)
    throw InputError("a dataset needs inputs, outputs and training rows");
  for (const Rows* rows : {&data.train, &data.validation, &data.test}) {
    if (rows->inputs.size() % data.inputs != 0 ||
        rows->targets.size() != data.count(*rows) * targets_per_row(data))
      throw InputError(fmt::format("a dataset's {} inputs and {} targets are not rows of {} and {}",
                                   rows->inputs.size(), rows->targets.size(), data.inputs,
                                   targets_per_row(data)));
    if (data.output != Activation::softmax) continue;
    for (const float label : rows->targets)
      if (!(label >= 0 && label < static_cast<float>(data.outputs)) || label != std::floor(label))
        throw InputError(fmt::format("a dataset has the class {}, but classes count from 0 to {}",
                                     label, data.outputs - 1));
  }
}

/// The loss of always answering with the targets' mean, against which R² is measured.
double loss_of_mean(const std::vector<float>& targets, std::size_t outputs) {
  const double rows = static_cast<double>(targets.size()) / static_cast<double>(outputs);
  std::vector<double> means(outputs);
  for (std::size_t i = 0; i < targets.size(); ++i) means[i % outputs] += targets[i];
  double total = 0;
  for (std::size_t i = 0; i < targets.size(); ++i)
    total += std::pow(targets[i] - means[i % outputs] / rows, 2);
  return total / rows / 2;
}

class RowDescent final : public PackedDescent {
 public:
  RowDescent(const Layout& layout, ConstGenes start, const DescentSettings& settings,
             const Dataset& data, std::uint64_t seed, BudgetCounter& budget, Workers workers)
      : PackedDescent(layout, start, settings),
        rows_(data.train),
        order_(data.count(data.train)),
        seed_(seed),
        budget_(budget) {
    net_.workers = workers;
  }

  void epoch(std::uint64_t number) override {
    std::iota(order_.begin(), order_.end(), 0);
    Random(seed_, Purpose::batch, number).shuffle(std::span(order_));
    net_.dropout_random = {seed_, Purpose::dropout, number};
    net_.descend(rows_, std::span(order_).first(budget_.take_gradients(order_.size())));
  }

 private:
  const Rows& rows_;
  std::vector<Index> order_;
  std::uint64_t seed_;
  BudgetCounter& budget_;
};

class RowTask final : public Task {
 public:
  RowTask(Dataset data, const NetworkSettings& network, std::uint64_t seed)
      : Task(network.layout(data.inputs, data.outputs, data.output)),
        data_(std::move(data)),
        seed_(seed),
        minibatch_(data_.inputs, targets_per_row(data_)),
        splits_(3, Tiles(data_.inputs, targets_per_row(data_))) {
    // Only backpropagation and minibatches need rows in their first form, and only training rows.
    add_split(Split::test, Rows(std::move(data_.test)));
    add_split(Split::validation, Rows(std::move(data_.validation)));
    add_split(Split::train, data_.train);
    draw_batch(data_.count(data_.train), 0);
  }

  bool has(Split split) const override { return tiles(split).rows() > 0; }

  std::size_t rows(Split split) const override { return tiles(split).rows(); }

  std::optional<Criterion> criterion() const override {
    if (!data_.solved_when_all_right && data_.solved_below == 0) return std::nullopt;
    return Criterion{};
  }

  Score score_sample(ConstGenes genes, Split split, std::size_t) const override {
    const Tally counted = tally(layout(), genes, tiles(split), data_.tolerance, {}, workers);
    Score score{.loss = counted.loss * data_.target_scale * data_.target_scale};
    score.guessing = guessing_[static_cast<int>(split)];
    const double baseline = baselines_[static_cast<int>(split)];
    if (data_.output == Activation::softmax || data_.tolerance > 0)
      score.accuracy = counted.accuracy;
    else
      score.r2 = baseline > 0 ? 1 - counted.loss / baseline : 0;
    if (data_.objective != Objective::loss) {
      const bool in_units = data_.objective == Objective::absolute_error;
      score.objective_name = name_of(data_.objective);
      score.objective = counted.value(data_.objective) * (in_units ? data_.target_scale : 1);
      score.objective_is_error = in_units;
    }
    score.objective_loss = counted.as_loss(data_.objective);
    score.solved =
        (data_.solved_when_all_right && counted.accuracy == 1) || counted.loss < data_.solved_below;
    return score;
  }

  void draw_batch(std::size_t size, std::uint64_t number) override {
    chosen_.resize(size);
    upcoming_.clear();
    if (size == tiles(Split::train).rows()) return std::iota(chosen_.begin(), chosen_.end(), 0);
    // The next batch is most likely the next number's. Rows that outgrow the caches are worth
    // fetching early.
    constexpr std::size_t floats_in_cache = 2'000'000;
    if (data_.train.inputs.size() > floats_in_cache && data_.inputs >= 4 * line_floats) {
      choose_rows(number + 1);
      for (const Index row : chosen_)
        upcoming_.push_back(
            ConstGenes(data_.train.inputs).subspan(row * data_.inputs, data_.inputs));
    }
    choose_rows(number);
    minibatch_.assign(data_.train.inputs, data_.train.targets, chosen_, workers);
  }

  void losses(std::span<LossRequest> requests) const override {
    if (data_.objective != Objective::loss)
      for (LossRequest& each : requests)
        each.loss = tally(layout(), each.genes, batch(), data_.tolerance, each.cases, workers)
                        .as_loss(data_.objective);
    else if (side_by_side_pays(layout(), chosen_.size(), requests.size()))
      score_side_by_side(layout(), batch(), requests);
    else
      mean_losses(layout(), batch(), requests, workers);
    for (LossRequest& each : requests) each.exact_loss = finite_or_nan(each.loss);
  }

  bool gains_from_group(std::size_t count) const override {
    return data_.objective == Objective::loss &&
           (side_by_side_pays(layout(), chosen_.size(), count) ||
            sharing_rows_pays(batch(), count, workers));
  }

  std::optional<double> low_rank_losses(const LowRankChildren& children, std::span<double> losses,
                                        std::span<float> cases) const override {
    const double work = std::min(1.0, low_rank_work(children, chosen_.size()));
    const auto rows = [this]() -> const Tiles& { return batch(); };
    const bool is_loss = data_.objective == Objective::loss;
    if (work < 1 && is_loss)
      brood::low_rank_losses(children, rows, chosen_.size(), losses, cases, workers, upcoming_);
    else if (work < 1)
      low_rank_objectives(children, rows, chosen_.size(), data_.objective, data_.tolerance, losses,
                          cases, workers);
    else if (is_loss &&
             side_by_side_pays(layout(), chosen_.size(), std::min(losses.size(), largest_group)))
      score_side_by_side(children, batch(), losses, cases, workers);
    else
      return std::nullopt;
    for (double& loss : losses) loss = finite_or_nan(static_cast<float>(loss));
    return work;
  }

  double gradient(ConstGenes genes, Genes gradient) const override {
    Backprop& net = thread_backprop(layout(), genes);
    const double loss = net.accumulate(data_.train, chosen_);
    net.unpack(net.gradient, gradient);
    const float share = 1 / static_cast<float>(chosen_.size());
    weighted_sum(gradient, {{share, gradient}});
    return finite_or_nan(static_cast<float>(loss * share));
  }

  void activations(ConstGenes genes, std::size_t rows, std::span<float> out) const override {
    record_activations(layout(), genes, batch(), rows, out);
  }

  void output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                       Genes gradient) const override {
    Backprop& net = thread_backprop(layout(), genes);
    net.accumulate_output(data_.train, std::span(chosen_).first(rows), output);
    net.unpack(net.gradient, gradient);
  }

  std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings,
                                   BudgetCounter& budget) override {
    return std::make_unique<RowDescent>(layout(), start, settings, data_, seed_, budget, workers);
  }

  std::string summary() const override {
    if (data_.notes.empty()) return data_.summary;
    Json summary = data_.summary.empty() ? Json() : parse_json(data_.summary, "the summary");
    summary["notes"] = data_.notes;
    return dump_json(summary);
  }
  std::string encoding() const override { return data_.encoding; }

 private:
  /// One row from each of as many equal stretches of the rows, which start at a random place: no
  /// row comes twice, all are equally likely, and memory is read in order.
  void choose_rows(std::uint64_t number) {
    const std::size_t rows = tiles(Split::train).rows();
    const std::size_t size = chosen_.size();
    Random random(seed_, Purpose::batch, number);
    const std::size_t start = random.below(rows);
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t first = i * rows / size;
      chosen_[i] = (start + first + random.below((i + 1) * rows / size - first)) % rows;
    }
  }
  void add_split(Split split, const Rows& rows) {
    splits_[static_cast<int>(split)].assign(rows.inputs, rows.targets);
    guessing_[static_cast<int>(split)] = guessing_accuracy(data_, rows);
    if (data_.output != Activation::softmax && !rows.targets.empty())
      baselines_[static_cast<int>(split)] = loss_of_mean(rows.targets, data_.outputs);
  }
  const Tiles& tiles(Split split) const { return splits_[static_cast<int>(split)]; }
  const Tiles& batch() const {
    return chosen_.size() == tiles(Split::train).rows() ? tiles(Split::train)
                                                        : minibatch_.of_this_thread();
  }

  Dataset data_;
  std::uint64_t seed_;
  std::vector<Index> chosen_;
  std::vector<ConstGenes> upcoming_;
  BatchTiles minibatch_;
  std::vector<Tiles> splits_;
  std::array<double, 3> baselines_{};
  std::array<std::optional<double>, 3> guessing_{};
};

}  // namespace

std::shared_ptr<Task> make_task(Dataset dataset, const NetworkSettings& network,
                                std::uint64_t seed) {
  check(dataset);
  return std::make_shared<RowTask>(std::move(dataset), network, seed);
}

Facts facts_of(const Dataset& dataset) {
  check(dataset);
  return {.inputs = dataset.inputs,
          .outputs = dataset.outputs,
          .output = dataset.output,
          .differentiable = dataset.objective == Objective::loss,
          .why_no_gradient = "the objective is " + name_of(dataset.objective),
          .rows = dataset.count(dataset.train),
          .has_validation = !dataset.validation.inputs.empty(),
          .has_criterion = dataset.solved_when_all_right || dataset.solved_below > 0};
}

}  // namespace brood
