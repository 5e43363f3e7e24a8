#pragma once

#include <optional>
#include <span>
#include <string>

#include "brood/core/dataset.hpp"
#include "brood/core/workers.hpp"
#include "brood/network/low_rank_forward.hpp"

namespace brood {

/// Every measure of a network on some rows, on the network's scale.
struct Tally {
  double loss = 0;
  double accuracy = 0;
  double balanced_accuracy = 0;  ///< The mean recall of the classes that occur.
  /// Of the second class if there are two; otherwise the mean over the classes that occur or are
  /// predicted.
  double f1 = 0;
  double absolute_error = 0;  ///< Summed over outputs, like the loss.

  double value(Objective objective) const;
  /// The value as something to minimise; NaN for a broken network.
  double as_loss(Objective objective) const;
};

/// A non-empty `cases` receives each row's absolute error or, under softmax, 1 if it is wrong.
Tally tally(const Layout& layout, ConstGenes genes, const Tiles& tiles, float tolerance,
            std::span<float> cases = {}, Workers workers = {});

/// The accuracy on `rows` of always giving the commonest answer of the training rows. Nothing if
/// the dataset has no accuracy, or there are no rows.
std::optional<double> guessing_accuracy(const Dataset& data, const Rows& rows);

const std::string& name_of(Objective objective);

/// Tally::as_loss for the first losses.size() children, and their cases unless those are empty.
void low_rank_objectives(const LowRankChildren& children, TilesOfThread tiles, std::size_t rows,
                         Objective objective, float tolerance, std::span<double> losses,
                         std::span<float> cases, Workers workers);

}  // namespace brood
