#include "brood/problems/task.hpp"

#include "brood/core/error.hpp"

namespace brood {

void Task::losses(std::span<LossRequest> requests) const {
  for (LossRequest& each : requests) each.loss = loss(each.genes, each.cases);
}

float Task::gradient(ConstGenes, Genes) const { throw Unsuited("this problem has no gradient"); }

void Task::activations(ConstGenes, std::size_t, std::span<float>) const {
  throw Unsuited("this problem has no rows to take activations on");
}

void Task::output_gradient(ConstGenes, std::size_t, std::size_t, Genes) const {
  throw Unsuited("this problem has no rows to take output gradients on");
}

std::unique_ptr<Descent> Task::descent(ConstGenes, const DescentSettings&, Allowance&) {
  throw Unsuited("this problem has no gradient");
}

}  // namespace brood
