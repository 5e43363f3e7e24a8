#pragma once

#include <span>
#include <string>

#include "brood/core/genes.hpp"
#include "brood/data/encoding.hpp"

namespace brood {

inline constexpr std::size_t most_categories = 1000;

/// What becomes of a column.
struct Fit {
  Feature feature;
  std::string why_left_out{};  ///< Empty if the column is used.
  bool is_row_id = false;
};

/// Looks at `rows` of the column, which ascend, and at no others. With `keep`, it is used even if
/// it looks like a row id or free text. Throws InputError past the limit on categories.
Fit fit_column(const Table& table, const Column& column, std::span<const Index> rows, bool keep);

/// Whether most of these rows' texts differ, as names and remarks do.
bool is_free_text(const Column& column, std::span<const Index> rows);

bool is_named_as_id(const std::string& name);

/// Whether six digits write every value, so that floats keep them all apart. NaN counts as fitting.
bool fit_floats(std::span<const double> values);

/// The mean and standard deviation of the values that are not missing, and more.
struct Spread {
  std::size_t count = 0;
  double min = 0;
  double max = 0;
  double origin = 0;  ///< See Feature::origin.
  double mean = 0;    ///< From the origin.
  double deviation = 0;
  /// How many differ from the value that most rows hold; at least half if there is none.
  std::size_t unusual = 0;
  bool whole = true;
};
Spread spread_of(const Column& column, std::span<const Index> rows);

}  // namespace brood
