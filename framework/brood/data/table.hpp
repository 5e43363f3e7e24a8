#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "brood/data/formats/row_source.hpp"

namespace brood {

/// The chosen columns of a file.
struct Table {
  std::string path;
  Shape shape;
  std::vector<Column> columns;
  std::size_t rows = 0;
  std::size_t last_line = 0;
};

/// Reads in two steps, so that the caller chooses columns and types once it knows what there is.
/// Everything throws InputError with the file, the line and the cause.
class TableReader {
 public:
  TableReader(const std::filesystem::path& path, const ReadOptions& options,
              const Expected& expected = {});

  const std::string& path() const { return records_.path(); }
  const Shape& shape() const { return source_->shape; }
  /// Every column with its guessed type, and no values.
  const std::vector<Column>& columns() const { return source_->columns; }
  /// The position of the column with this name, else with this position from 1.
  std::size_t find(const std::string& name_or_position) const;

  /// Fills `columns`, whose texts keep their indices. Call it once.
  Table read(std::vector<Column> columns);

 private:
  RecordReader records_;
  MissingValues missing_;
  std::unique_ptr<RowSource> source_;
};

}  // namespace brood
