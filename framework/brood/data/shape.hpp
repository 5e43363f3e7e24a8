#pragma once

#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "brood/data/cells.hpp"
#include "brood/data/records.hpp"

namespace brood {

enum class FileFormat { delimited, arff, libsvm, fann };

/// Where the table lies in a file.
struct Shape {
  FileFormat format = FileFormat::delimited;
  char separator = ',';
  std::size_t width = 0;
  /// With the empty cells that end every row, which may be columns whose values are all missing.
  std::size_t padded_width = 0;
  bool has_header = false;
  std::size_t title_rows = 0;          ///< Records above the table.
  std::vector<std::string> names{};    ///< Unique; `column3` where the file gives none.
  bool has_row_names = false;          ///< R's first column, which the header leaves out.
  std::vector<std::size_t> targets{};  ///< Their positions, where the format states them.

  std::size_t first_row() const { return title_rows + (has_header ? 1 : 0); }
};

/// What a model knows of the files that it reads.
struct Expected {
  std::vector<std::string> names{};                   ///< A row that has them is the header.
  std::unordered_set<std::string_view> categories{};  ///< A row that has one is no title.
  char separator = ',';
  bool has_decimal_comma = false;  ///< In its only input, so that 2,5 is one cell.
};

/// Equal for the spellings of a column's name: see loose_spelling, and `# x` is NumPy's `x`.
std::string loose_name(std::string_view name);
/// With `column3` for a name that is absent, and a suffix on one that is repeated.
std::vector<std::string> unique_names(std::span<const std::string_view> given, std::size_t width);

/// The separator that gives rows of one width whose cells do not look like several cells.
char guess_separator(const RecordReader& reader, const Expected& expected);

/// `records` start the file. `header` is auto, yes or no. Throws InputError if it is `auto` and the
/// first row may be either.
Shape guess_shape(const RecordReader& reader, std::span<const Record> records, char separator,
                  const std::string& header, const MissingValues& missing,
                  const Expected& expected);

}  // namespace brood
