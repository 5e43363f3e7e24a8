#pragma once

#include <string>
#include <vector>

#include "brood/core/genes.hpp"
#include "brood/data/table.hpp"

namespace brood {

inline constexpr std::size_t most_classes = 1000;

/// What to predict.
struct Target {
  /// One column of indices into `classes`, or any number that hold the user's numbers.
  std::vector<Column> columns;
  /// As the file spells them, sorted by value if all are numbers. None for regression.
  std::vector<std::string> classes{};
  /// The rows of each class; for regression, one list of the rows that have every target.
  std::vector<std::vector<Index>> strata{};

  std::size_t rows() const;
};

/// `texts` and `typed` are one column of `table`, read as text and by its own type. `task` is auto,
/// classification or regression. Throws InputError if there is nothing to learn.
Target make_target(const Table& table, Column texts, Column typed, const std::string& task);

/// `columns` hold numbers. Throws InputError if there is nothing to learn.
Target make_regression_target(const Table& table, std::vector<Column> columns);

/// For the target columns of a file that was read to match a model. Throws InputError for a label
/// that is not among `classes`, and if no row has a target.
Target match_target(const Table& table, std::vector<Column> columns,
                    const std::vector<std::string>& classes);

}  // namespace brood
