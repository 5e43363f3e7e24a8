#pragma once

#include <cstddef>
#include <span>

#include "brood/sdk/scratch.hpp"
#include "brood/sdk/trainer.hpp"

namespace brood {

/// A trainer that never scores anything itself: it asks for candidates to be scored, and is told
/// their scores. So threads, or the caller of a Run, can do the scoring.
class Optimizer : public Trainer {
 public:
  /// The struct's `start`: allocates, and scores nothing.
  virtual void begin(Session& session) = 0;
  virtual Candidates ask(Session& session) = 0;
  /// See WriteCandidates.
  virtual void write(const Session& session, std::size_t first, std::span<Genes> group) = 0;
  virtual void tell(Session& session, const Scores& scores) = 0;
  /// Optional: whether this generation has more to ask. A GA asks for its children, and then for
  /// some parents again. After begin(), true asks for a first population, as generation 0.
  virtual bool asks_again() const = 0;

  void start(Session& session) final {
    begin(session);
    if (asks_again()) step(session);
  }

  /// The generation loop of every population method.
  void step(Session& session) final {
    do {
      const Candidates candidates = ask(session);
      const auto write_group = [&](std::size_t first, std::span<Genes> group) {
        write(session, first, group);
      };
      session.evaluator.evaluate(candidates, write_group, scores_);
      tell(session, scores_);
    } while (asks_again());
  }

  Optimizer* optimizer() final { return this; }

 private:
  Scores scores_;
};

namespace detail {

/// The struct's `write` is one of:
/// - `void write(const Session&, std::size_t i, Genes genes) const`, which fills borrowed memory;
/// - `Genes write(std::size_t i)`, which fills and returns memory of its own.
template <class T>
struct WrappedOptimizer final : WrappedTrainerBase<Optimizer, T> {
  void begin(Session& session) override { this->self.start(session); }
  Candidates ask(Session& session) override { return this->self.ask(session); }
  void tell(Session& session, const Scores& scores) override { this->self.tell(session, scores); }
  bool asks_again() const override {
    if constexpr (requires { &T::asks_again; }) return this->self.asks_again();
    return false;
  }

  void write(const Session& session, std::size_t first, std::span<Genes> group) override {
    if constexpr (requires(T & own) { own.write(first); }) {
      for (Genes& genes : group) genes = this->self.write(first++);
    } else {
      const std::size_t size = session.evaluator.layout().size();
      const Genes memory = scratch<Optimizer>(group.size() * round_up_to_line(size));
      for (std::size_t i = 0; i < group.size(); ++i) {
        group[i] = memory.subspan(i * round_up_to_line(size), size);
        this->self.write(session, first + i, group[i]);
      }
    }
  }
};

}  // namespace detail
}  // namespace brood
