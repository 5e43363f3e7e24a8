#include <fmt/format.h>

#include <cmath>

#include "brood/core/error.hpp"
#include "brood/plugins/probe.hpp"
#include "brood/plugins/thread_check.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

/// Compares the gradient at a fresh network with central differences, over a sample of the genes.
void require_right_gradient(const Session& session) {
  constexpr std::size_t samples = 64;
  constexpr float step = 1.0F / 256;
  const Evaluator& evaluator = session.evaluator;
  Floats genes(evaluator.layout().size());
  Floats gradient(genes.size());
  Random random = session.random(Purpose::initialisation);
  evaluator.initialise(genes, random);
  const float loss = evaluator.gradient(genes, gradient);

  double error = 0;
  double size = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t i = random.below(genes.size());
    const float gene = genes[i];
    genes[i] = gene + step;
    const float above = evaluator.loss(genes);
    genes[i] = gene - step;
    const double slope = (above - evaluator.loss(genes)) / (2 * step);
    genes[i] = gene;
    error = std::hypot(error, slope - gradient[i]);
    size = std::hypot(size, slope);
  }
  const double rounding = 1e-3 * std::abs(loss);
  if (!(error <= 0.05 * size + rounding))
    throw Failure(fmt::format(
        "the gradient is {:.0f}% away from finite differences; after each forward(), give "
        "backward() the derivative of the episode's loss by each output",
        100 * error / size));
}

void require_parallel_loss(const Session& session) {
  std::vector<Floats> networks(4, Floats(session.evaluator.layout().size()));
  Random random = session.random(Purpose::initialisation);
  for (Floats& genes : networks) session.evaluator.initialise(genes, random);
  const auto loss = [&](std::size_t i) {
    return hash_floats(std::array{session.evaluator.loss(networks[i])});
  };
  if (!survives_racing(networks.size(), loss)) throw Failure(shared_memory_fault);
}

class TrainerProbe final : public Probe<Trainer> {
 public:
  using Probe::Probe;

  TrainerProfile profile(const Facts& facts) const override { return inner_->profile(facts); }
  ConstGenes model() override { return inner_->model(); }
  void archive(Archive& archive) override { inner_->archive(archive); }
  Diagnostics diagnostics() override { return inner_->diagnostics(); }
  Population current_population() override { return inner_->current_population(); }
  Optimizer* optimizer() override { return inner_->optimizer(); }

  void start(Session& session) override {
    if (watch_.rule == Watch::Rule::gradient) require_right_gradient(session);
    if (watch_.rule == Watch::Rule::parallel_loss) require_parallel_loss(session);
    inner_->start(session);
  }

  void step(Session& session) override {
    inner_->step(session);
    if (watch_.rule == Watch::Rule::valid_output) require_finite(model());
    if (watch_.tracing) watch_.model_hash = hash_floats(model());
    if (session.iteration == watch_.stop_after) watch_.stop = true;
  }
};

}  // namespace

std::unique_ptr<Component> probe_trainer(std::unique_ptr<Component> inner, Watch& watch) {
  return std::make_unique<TrainerProbe>(std::move(inner), watch);
}

std::string hash_floats(std::span<const float> values) {
  return hash_bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

void require_finite(ConstGenes genes) {
  for (std::size_t i = 0; i < genes.size(); ++i)
    if (!std::isfinite(genes[i]))
      throw Failure(fmt::format("gene {} of {} is {}", i, genes.size(),
                                std::isnan(genes[i]) ? "NaN" : "infinite"));
}

}  // namespace brood
