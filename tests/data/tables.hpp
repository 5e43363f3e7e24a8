#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/data/examples.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing {

inline Table read_text(const std::string& text, const ReadOptions& options = {}) {
  const Sandbox box;
  TableReader reader(box.write("t.csv", text), options);
  return reader.read(reader.columns());
}

/// The names, then each row, with | between cells and / between rows.
inline std::string picture(const Table& table) {
  std::string text =
      table.shape.has_header ? fmt::to_string(fmt::join(table.shape.names, "|")) : "";
  for (std::size_t row = 0; row < table.rows; ++row)
    for (const Column& column : table.columns) {
      const double value = column.values[row];
      text += column.position == 0 ? '/' : '|';
      if (std::isnan(value)) continue;
      text += column.type == CellType::text ? column.texts[static_cast<std::size_t>(value)]
                                            : fmt::format("{:g}", value);
    }
  return text;
}

inline void check_refusal(const std::string& text, const std::string& message) {
  CHECK_THROWS_AS(read_text(text), InputError);
  CHECK_THROWS_WITH(read_text(text), has_text(message));
}

inline Examples load(const std::string& text, ExampleOptions options = {}) {
  const Sandbox box;
  options.data = box.write("t.csv", text);
  if (!options.test_data.empty()) options.test_data = box.write("test.csv", options.test_data);
  return Examples(options);
}

inline Json summary(const Examples& examples) {
  return parse_json(examples.dataset(1).summary, "");
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

/// A header, and what `row` makes of 0, 1, 2...
template <class Row>
std::string table_of(const std::string& header, int rows, const Row& row) {
  std::string text = header.empty() ? "" : header + '\n';
  for (int i = 0; i < rows; ++i) text += row(i) + '\n';
  return text;
}

}  // namespace brood::testing
