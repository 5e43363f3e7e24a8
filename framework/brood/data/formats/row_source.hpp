#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "brood/data/column.hpp"
#include "brood/data/read_options.hpp"
#include "brood/data/shape.hpp"

namespace brood {

/// A file's rows as cells, whatever its format. It throws InputError with the line and the cause.
class RowSource {
 public:
  virtual ~RowSource() = default;
  /// The record has at least `shape.width` cells, which are valid until the next call.
  virtual bool next(Record& record) = 0;

  Shape shape;
  std::vector<Column> columns;  ///< With their types and conventions, and no values.
  std::size_t likely_rows = 0;  ///< To reserve memory for.

 protected:
  /// For a format that states its columns, and writes its numbers with decimal points.
  void declare(std::span<const std::string> names, CellType type) {
    shape.width = shape.padded_width = names.size();
    shape.names =
        unique_names(std::vector<std::string_view>(names.begin(), names.end()), names.size());
    for (const std::string& name : shape.names)
      columns.push_back({.name = name,
                         .position = columns.size(),
                         .type = type,
                         .decimal_comma = {false, Basis::given}});
  }
};

/// What the first lines of a file say about its being in a format.
enum class Likeness { no, maybe, yes };
using Lines = std::span<const std::string_view>;
Likeness likeness_to_arff(Lines lines);
Likeness likeness_to_libsvm(Lines lines);
Likeness likeness_to_fann(Lines lines);

std::unique_ptr<RowSource> open_delimited(RecordReader& reader, const ReadOptions& options,
                                          const Expected& expected);
std::unique_ptr<RowSource> open_arff(RecordReader& reader);
/// Its records have one more cell, 0, for the features that the file never mentions.
std::unique_ptr<RowSource> open_libsvm(RecordReader& reader);
std::unique_ptr<RowSource> open_fann(RecordReader& reader);

}  // namespace brood
