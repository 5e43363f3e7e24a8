#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace brood {

/// `unknown` is a column in which no value has been seen.
enum class CellType { unknown, number, date, time, text };

/// Why a convention is believed, which decides what becomes of a cell that reads in two ways.
enum class Basis {
  open,        ///< Nothing has shown it. Such a cell is refused, unless a later one shows it.
  shown,       ///< By the file's cells.
  given,       ///< By an option, or by the file's format.
  remembered,  ///< By a model. Such a cell is refused if the file also has the other convention.
};

/// One of two ways to write a cell: 1.234 may have a decimal comma, 01/02/2024 the month first.
struct Convention {
  bool value = false;
  Basis basis = Basis::open;
  bool is_contradicted = false;  ///< It is remembered, and this file has the other one.
};

/// How a column's cells are written and, once it is read, what they hold.
struct Column {
  std::string name;
  std::size_t position = 0;  ///< In the file, from 0.
  CellType type = CellType::unknown;
  bool is_declared = false;  ///< The file states the type, so a text such as NA is a category.
  bool is_label = false;     ///< Its texts past `most_texts` need not be told apart.
  Convention decimal_comma{};
  Convention month_first{};
  bool has_thousands = false;  ///< Marked by points or commas.
  bool fits_floats = false;    ///< Known to pass fit_floats(), as any part of it then does.

  /// One for each row, NaN where it is missing: a number, days since 1970, hours, or an index into
  /// `texts`. Texts past the first `most_texts` are not kept, and get a hash above that index.
  std::vector<double> values{};
  std::vector<std::string> texts{};        ///< Each in the Unicode form that it first had.
  std::vector<std::size_t> first_lines{};  ///< Where each text first stands.

  bool shows_decimal_comma() const {
    return type == CellType::number && decimal_comma.value && decimal_comma.basis != Basis::open;
  }

  static constexpr std::size_t most_texts = 8192;
};

}  // namespace brood
