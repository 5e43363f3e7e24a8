#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "brood/core/dataset.hpp"
#include "brood/data/fitting.hpp"
#include "brood/data/labelled_table.hpp"
#include "brood/data/split.hpp"

namespace brood {

/// A user's table, loaded once, from which each seed makes its own splits. All that is learned from
/// the inputs' values, even which columns and categories to use, comes from that seed's training
/// rows.
class Examples {
 public:
  /// A saved model's encoding, if there is one, is used under every seed. Throws InputError.
  explicit Examples(ExampleOptions options, std::optional<Encoding> adopted = {});

  /// With the guesses filled in.
  const ExampleOptions& options() const { return options_; }
  const Target& target() const { return data_.target; }
  /// Training, validation and test rows. Only a split by groups gives other seeds than 1 other
  /// sizes.
  std::array<std::size_t, 3> sizes() const { return sizes_; }
  /// Roughly a dataset's inputs. Defaults follow this figure whatever the seed, so it comes from
  /// the columns' types and not from their values, some of which are in test rows.
  std::size_t nominal_inputs() const;
  /// For trial ids: 1 if the datasets are surely those that brood 0.1 made of this file, else 2.
  int revision() const;

  /// Safe to call from many threads.
  Dataset dataset(std::uint64_t seed) const;
  /// What was understood, in a few lines.
  std::string describe() const;

 private:
  void choose_split();
  void load_test_data();
  void add_notes();
  void resolve_options();
  void resolve_whitening();
  std::vector<Fit> fit_columns(std::span<const Index> training) const;
  Encoding fit_encoding(const std::vector<Fit>& fits, std::span<const Index> training) const;
  std::string summary(const Encoding& encoding, const SplitRows& split) const;

  ExampleOptions options_;
  std::optional<Encoding> adopted_;
  LabelledTable data_;
  std::optional<LabelledTable> test_;
  std::vector<Index> test_rows_;
  std::vector<bool> in_test_data_;  ///< For each input column, if there is a test file.
  Splitter splitter_;
  SplitRows typical_split_;        ///< Of seed 1.
  std::vector<Fit> typical_fits_;  ///< Of seed 1.
  std::array<std::size_t, 3> sizes_{};
  std::vector<std::string> notes_;
};

}  // namespace brood
