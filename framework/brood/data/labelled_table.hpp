#pragma once

#include <optional>
#include <string>
#include <vector>

#include "brood/data/encoding.hpp"
#include "brood/data/target.hpp"

namespace brood {

/// Which file to learn from, and how. Columns are given by name, or by position from 1.
struct ExampleOptions {
  std::string data{};
  std::string target{};  ///< Several have commas between them.
  std::string task = "auto";
  std::vector<std::string> ignore{};
  std::vector<std::string> keep{};
  std::vector<std::string> categorical{};
  std::vector<std::string> numeric{};
  std::vector<double> split{60, 20, 20};
  std::string group{};
  bool ordered = false;
  std::string test_data{};
  ReadOptions read{};
  std::string whiten = "auto";

  void declare(Parameters& parameters);
};

/// A file's columns, by the part that each plays.
struct LabelledTable {
  Table table;  ///< The columns that may be inputs.
  Target target{};
  std::optional<Column> group{};
  /// By position in the file: used even if it looks like a row id, free text or a constant.
  std::vector<bool> kept{};
};

/// As the options and the file's cells say. Throws InputError.
LabelledTable read_labelled_table(const ExampleOptions& options);
/// As the encoding says, with the options' group. Throws InputError if the file or the options do
/// not fit it.
LabelledTable read_labelled_table(const ExampleOptions& options, const Encoding& encoding);

}  // namespace brood
