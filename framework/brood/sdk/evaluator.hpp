#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "brood/core/descent.hpp"
#include "brood/core/genes.hpp"
#include "brood/core/layout.hpp"
#include "brood/core/loss_request.hpp"
#include "brood/core/random.hpp"
#include "brood/core/workers.hpp"
#include "brood/sdk/candidates.hpp"
#include "brood/sdk/facts.hpp"

namespace brood {

/// A trainer's or an operator's only way to the problem. It reaches training data alone, and
/// charges every call to the budget: one evaluation for a forward pass over all training rows or
/// for an episode, pro rata for a batch, and three times that with gradients. Genes that are out of
/// bounds are scored at the nearest point inside. The const calls may be made in parallel.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  virtual const Facts& facts() const = 0;
  virtual const Layout& layout() const = 0;
  /// Draws a network as the run's `init` setting says, or a point within the bounds. Free.
  /// While a run starts from a saved model, member 0 is that model, and the others are its saved
  /// population or lie near it.
  virtual void initialise_member(Genes genes, Random& random, std::size_t member) const = 0;
  /// How many members initialise_member() now takes from a saved run.
  virtual std::size_t saved_members() const { return 0; }
  void initialise(Genes genes, Random& random) const { initialise_member(genes, random, 0); }

  /// Makes `size` rows or episodes (0: all rows, or the usual episodes) the batch of all later
  /// calls. The same size and number give the same batch.
  virtual void draw_batch(std::size_t size, std::uint64_t number) = 0;
  /// Rows or episodes in the batch.
  virtual std::size_t batch_size() const = 0;

  /// Draws the candidates' batch, and writes and scores as many of them as the budget allows.
  virtual void evaluate(const Candidates& candidates, WriteCandidates write, Scores& scores) = 0;

  /// Gives each request its mean loss on the batch. Small networks on few rows go through the
  /// vector lanes together, which can be several times as fast as one by one.
  virtual void score(std::span<LossRequest> requests) const = 0;
  /// The same for one genome. A non-empty `cases` (batch_size() long) receives the loss of each row
  /// or episode.
  double exact_loss(ConstGenes genes, std::span<float> cases = {}) const {
    LossRequest only{genes, cases};
    score({&only, 1});
    return only.exact_loss;
  }
  /// Rounded to 32 bits, for arithmetic with genes.
  float loss(ConstGenes genes, std::span<float> cases = {}) const {
    return static_cast<float>(exact_loss(genes, cases));
  }
  /// The loss on the batch, and its gradient. Needs facts().differentiable.
  virtual float gradient(ConstGenes genes, Genes gradient) const = 0;

  // These two use the batch's first `rows` rows (at most batch_size()), and need facts().rows.
  /// out[neuron * rows + row], for the neurons of every layer in order.
  virtual void activations(ConstGenes genes, std::size_t rows, std::span<float> out) const = 0;
  /// The gradient of one output (the logit, under softmax) summed over the rows.
  virtual void output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                               Genes gradient) const = 0;

  /// Whole epochs of SGD or Adam from `start`, on fused kernels. Needs facts().differentiable.
  virtual std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings) = 0;

  /// Evaluations charged so far. Not to be called in parallel work.
  virtual double spent() const = 0;
  /// How many of `calls` further loss() calls fit in the budget; at least one while any is left.
  virtual std::size_t affordable(std::size_t calls) const = 0;

  /// Calls work(i) for i in [0, count), on several threads if that pays. `cost` is roughly the
  /// multiply-adds of one call.
  template <class Work>
  void for_each(std::size_t count, std::size_t cost, const Work& work) const {
    workers().for_each(count, cost, work);
  }
  /// The same for items that each end in a loss: calls work(begin, end) on groups of the size that
  /// suits score(), which is at most largest_group. Items that turn out to take much longer than
  /// `cost` says are shared among the threads all the same.
  virtual void for_each_group(std::size_t count, std::size_t cost, RangeWork work) const = 0;
  /// The `cost` of a loss() call.
  std::size_t loss_cost() const { return layout().size() * batch_size() * facts().steps; }
  virtual Workers workers() const = 0;
};

}  // namespace brood
