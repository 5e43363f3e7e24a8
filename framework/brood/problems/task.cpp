#include "brood/problems/task.hpp"

#include "brood/core/error.hpp"

namespace brood {

double Task::gradient(ConstGenes, Genes) const { throw Unsuited("this problem has no gradient"); }

void Task::activations(ConstGenes, std::size_t, std::span<float>) const {
  throw Unsuited("this problem has no rows to take activations on");
}

void Task::output_gradient(ConstGenes, std::size_t, std::size_t, Genes) const {
  throw Unsuited("this problem has no rows to take output gradients on");
}

std::unique_ptr<Descent> Task::descent(ConstGenes, const DescentSettings&, BudgetCounter&) {
  throw Unsuited("this problem has no gradient");
}

}  // namespace brood
