#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "brood/sweep/experiment/space.hpp"

namespace brood::sweep {

/// The configurations that a sampler has proposed, by number, with their results. All of them take
/// the same seeds in the same order.
class CandidateSet {
 public:
  virtual ~CandidateSet() = default;

  /// Adds a configuration that has no seeds yet, and returns its number; or nothing if it is there
  /// already or suits no problem. Throws InputError if its settings are impossible.
  virtual std::optional<std::size_t> add(const Point& point) = 0;
  /// As add(), but impossible settings give nothing too.
  std::optional<std::size_t> try_add(const Point& point);
  /// Orders a trial on the candidate's next seed.
  virtual void add_seed(std::size_t candidate) = 0;

  virtual const Point& point(std::size_t candidate) const = 0;
  virtual std::size_t seed_count(std::size_t candidate) const = 0;
  /// Ranks some candidates, from 1 for the best, on their seeds `first` to `last - 1`.
  virtual std::vector<double> ranks(std::span<const std::size_t> candidates, std::size_t first,
                                    std::size_t last) = 0;
};

/// Chooses which configurations are tried, and on how many seeds. Its choices may depend on the
/// results alone, so that replaying the stored ones resumes it.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// Orders the next round of trials, once all earlier ones have results. Returns false when it has
  /// ended; then at least one candidate, if there is any, has had every seed.
  virtual bool propose(CandidateSet& candidates) = 0;
  /// The most seeds that later rounds may still order.
  virtual std::size_t unspent() const = 0;
};

struct SamplerSetup;

struct SamplerType {
  std::string name;
  bool exhaustive;  ///< It tries every combination, so ranges need steps.
  bool adaptive;    ///< What it tries depends on results, so one process must have them all.
  std::unique_ptr<Sampler> (*make)(const SamplerSetup&);
};

/// The default comes first.
const std::vector<SamplerType>& sampler_types();

struct SamplerSettings {
  const SamplerType* type = &sampler_types().front();
  std::size_t samples = 32;
  std::uint64_t seed = 0;

  bool tries_all(const Space& space) const {
    return type->exhaustive || space.size() <= static_cast<double>(samples);
  }
  /// The tuning budget, in configurations that get every seed.
  double configurations(const Space& space) const {
    return tries_all(space) ? space.size() : static_cast<double>(samples);
  }
};

/// What a sampler is made from. The references outlive it.
struct SamplerSetup {
  const SamplerSettings& settings;
  const Space& space;
  const std::vector<Axis>& axes;
  std::size_t seeds;
};

}  // namespace brood::sweep
