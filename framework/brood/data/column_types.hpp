#pragma once

#include <span>
#include <vector>

#include "brood/data/column.hpp"
#include "brood/data/shape.hpp"

namespace brood {

/// Every column with its type and conventions, as the table's first rows show them.
std::vector<Column> guess_columns(std::span<const Record> rows, const Shape& shape,
                                  const MissingValues& missing);

/// Types a column by the one cell that is known of it.
void guess_type(Column& column, std::string_view cell);

}  // namespace brood
