#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "brood/core/function_ref.hpp"
#include "brood/core/genes.hpp"
#include "brood/core/low_rank.hpp"

// What an optimizer asks to have scored, and what it is told.

namespace brood {

/// The rows or episodes that a loss is taken on. Equal values give the same batch.
struct Batch {
  std::size_t size = 0;  ///< 0 for all rows, or the problem's usual episodes.
  std::uint64_t number = 0;
};

/// Genomes that are to be scored on one batch. They are not written yet, so that a back end can
/// write each one just before it scores it, while it is in cache.
struct Candidates {
  std::size_t count = 0;
  Batch batch{};
  bool cases = false;  ///< Whether Scores::cases is wanted.
  /// Roughly the multiply-adds of writing one.
  std::size_t cost = 0;
  /// The mean number of fitness calls that writing one makes itself.
  double extra_calls = 0;
  /// Optional: the same candidates, as changes of one base. A back end that can score them in that
  /// form, and finds it quicker, does not write them.
  const LowRankChildren* low_rank = nullptr;
};

/// write(first, group) writes the candidates from `first` on, and points `group` at their genes.
/// Groups have at most largest_group candidates, and are written in parallel, each once.
using WriteCandidates = FunctionRef<void(std::size_t, std::span<Genes>)>;

/// A row for each candidate.
class Scores {
 public:
  /// The first `scored` rows are to be filled. The others are NaN.
  void reset(std::size_t count, std::size_t scored, std::size_t metrics, std::size_t cases) {
    scored_ = scored;
    metric_count_ = metrics;
    case_count_ = cases;
    pad(losses_, count, 1);
    pad(metrics_, count, metrics);
    pad(cases_, count, cases);
  }

  std::size_t size() const { return losses_.size(); }
  /// Less than size() only where the budget ended. The other candidates were never written.
  std::size_t scored() const { return scored_; }

  /// Lower is better, down to minus infinity. NaN marks a broken candidate.
  std::span<const double> losses() const { return losses_; }
  std::span<double> losses() { return losses_; }
  /// The values of Facts::metrics, which include any further objectives and descriptors.
  std::span<const double> metrics(std::size_t i) const { return row(metrics_, i, metric_count_); }
  std::span<double> metrics(std::size_t i) { return row(metrics_, i, metric_count_); }
  /// The loss on each row or episode, if Candidates::cases asked for it.
  std::span<const float> cases(std::size_t i) const { return row(cases_, i, case_count_); }
  std::span<float> cases(std::size_t i) { return row(cases_, i, case_count_); }
  /// Those of all candidates, one after another.
  std::span<float> cases() { return cases_; }

 private:
  template <class T>
  void pad(std::vector<T>& values, std::size_t count, std::size_t width) const {
    values.resize(scored_ * width);
    values.resize(count * width, std::numeric_limits<T>::quiet_NaN());
  }
  template <class Vector>
  static auto row(Vector& values, std::size_t i, std::size_t width) -> decltype(std::span(values)) {
    return {values.data() + i * width, width};
  }

  std::vector<double> losses_, metrics_;
  std::vector<float> cases_;
  std::size_t scored_ = 0, metric_count_ = 0, case_count_ = 0;
};

}  // namespace brood
