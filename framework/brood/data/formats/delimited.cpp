// CSV and its kin, whose layout and types must be guessed.

#include <fmt/format.h>

#include <algorithm>

#include "brood/data/column_types.hpp"
#include "brood/data/formats/row_source.hpp"

namespace brood {
namespace {

class DelimitedRows final : public RowSource {
 public:
  DelimitedRows(RecordReader& reader, const ReadOptions& options, const Expected& expected)
      : reader_(reader) {
    constexpr std::size_t most_sample_rows = 20'000;
    char separator = reader.take_separator_line();
    if (options.separator != "auto") separator = separator_named(options.separator);
    if (separator == 0) separator = guess_separator(reader, expected);

    const std::vector<Record> sample = reader.peek(separator, most_sample_rows);
    if (sample.empty()) reader.refuse(options.skip_lines + 1, "the file is empty");
    for (const Record& record : sample)
      if (!record.fault.empty()) reader.refuse(record.line, record.fault);
    const MissingValues missing(options.missing);
    shape = guess_shape(reader, sample, separator, options.header, missing, expected);
    columns = guess_columns(std::span(sample).subspan(shape.first_row()), shape, missing);
    const bool names_alone = sample.size() == 1 && options.header != "no" &&
                             expected.names.empty() && expected.categories.empty() &&
                             std::ranges::none_of(sample[0].cells, is_value);
    if (shape.first_row() == sample.size() || names_alone)
      reader.refuse(sample.back().line, "there are no rows under this header");
    likely_rows = reader.likely_lines();
    Record above;
    for (std::size_t i = 0; i < shape.first_row(); ++i) reader.next(separator, above);
  }

  bool next(Record& record) override {
    while (reader_.next(shape.separator, record)) {
      if (record.fits(shape.width)) return true;
      if (record.is_remark()) continue;
      const std::size_t cells =
          std::min(record.cells.size(), std::max(record.filled(), shape.width));
      // Tabs that were typed twice to line the columns up.
      if (shape.separator == '\t' && std::erase(record.cells, "") > 0 && record.fits(shape.width))
        return true;
      reader_.refuse(record.line,
                     fmt::format("this row has {} {}, but {} {} (separator: {})", cells,
                                 cells == 1 ? "cell" : "cells",
                                 shape.has_header ? "the header has" : "the other rows have",
                                 shape.width, separator_name(shape.separator)));
    }
    return false;
  }

 private:
  RecordReader& reader_;
};

}  // namespace

std::unique_ptr<RowSource> open_delimited(RecordReader& reader, const ReadOptions& options,
                                          const Expected& expected) {
  return std::make_unique<DelimitedRows>(reader, options, expected);
}

}  // namespace brood
