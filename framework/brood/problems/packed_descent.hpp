#pragma once

#include "brood/network/backprop.hpp"
#include "brood/problems/task.hpp"

namespace brood {

/// The part of a Descent that does not depend on where the gradients come from.
class PackedDescent : public Descent {
 public:
  PackedDescent(const Layout& layout, ConstGenes start, const DescentSettings& settings)
      : genes_(start.size()) {
    net_.load(layout, start);
    net_.start_descent(settings);
  }

  ConstGenes weights() override {
    net_.unpack(net_.weights, genes_);
    return genes_;
  }

  void archive(Archive& archive) override { net_.archive(archive); }

 protected:
  Backprop net_;

 private:
  Floats genes_;
};

/// This thread's Backprop, as it was last loaded.
inline Backprop& thread_backprop() {
  thread_local Backprop net;
  return net;
}

/// The same, loaded with the genes.
inline Backprop& thread_backprop(const Layout& layout, ConstGenes genes) {
  Backprop& net = thread_backprop();
  net.load(layout, genes);
  return net;
}

}  // namespace brood
