#include "brood/data/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/data/column_filler.hpp"
#include "brood/data/limits.hpp"

namespace brood {
namespace {

/// By content, since pipes and the LIBSVM collection's files have no extension.
std::string guess_format(const RecordReader& reader, const ReadOptions& options) {
  if (options.separator != "auto" && separator_named(options.separator) != ' ') return "delimited";
  const std::vector<std::string_view> lines = reader.peek_lines(2000);
  for (const auto& [name, likeness] : {std::pair("arff", likeness_to_arff(lines)),
                                       {"libsvm", likeness_to_libsvm(lines)},
                                       {"fann", likeness_to_fann(lines)}}) {
    if (likeness == Likeness::yes) return name;
    if (likeness == Likeness::maybe && options.separator == "auto" && options.header == "auto")
      throw InputError(
          fmt::format("{0}: it reads both as {1} and as columns between spaces; give "
                      "--format {1} or --format delimited",
                      reader.path(), name));
  }
  return "delimited";
}

}  // namespace

TableReader::TableReader(const std::filesystem::path& path, const ReadOptions& options,
                         const Expected& expected)
    : records_(path, options.encoding), missing_(options.missing) {
  records_.skip_lines(options.skip_lines);
  const std::string format =
      options.format == "auto" ? guess_format(records_, options) : options.format;
  if (format == "arff")
    source_ = open_arff(records_);
  else if (format == "libsvm")
    source_ = open_libsvm(records_);
  else if (format == "fann")
    source_ = open_fann(records_);
  else
    source_ = open_delimited(records_, options, expected);

  for (Column& column : source_->columns) {
    if (options.decimal != "auto" && format == "delimited")
      column.decimal_comma = {options.decimal == "comma", Basis::given};
    if (options.date_order != "auto" && format == "delimited")
      column.month_first = {options.date_order == "month_first", Basis::given};
  }
}

std::size_t TableReader::find(const std::string& name_or_position) const {
  const std::vector<std::string>& names = shape().names;
  const auto exact = std::ranges::find(names, trimmed(name_or_position));
  if (exact != names.end()) return exact - names.begin();
  if (const auto position = parse_number(trimmed(name_or_position))) {
    if (*position >= 1 && *position <= names.size() && *position == std::floor(*position))
      return static_cast<std::size_t>(*position) - 1;
    throw InputError(fmt::format("{}: there is no column {}; positions run from 1 to {}", path(),
                                 name_or_position, names.size()));
  }
  const std::string loose = loose_name(name_or_position);
  if (std::ranges::count(names, loose, loose_name) == 1)
    return std::ranges::find(names, loose, loose_name) - names.begin();
  if (shape().has_header || shape().format != FileFormat::delimited)
    throw InputError(path() + ": " + unknown_name("column", name_or_position, names));
  throw InputError(fmt::format(
      "{}: no header was found, so there is no column {}; give a position from 1 to {}, or "
      "--header yes",
      path(), quote_cell(name_or_position), names.size()));
}

Table TableReader::read(std::vector<Column> columns) {
  Table table{path(), shape(), std::move(columns)};
  const TableLimit limit(records_);
  Record record;
  try {
    std::vector<ColumnFiller> fillers;
    fillers.reserve(table.columns.size());
    for (Column& column : table.columns) {
      column.values.reserve(std::min(source_->likely_rows, limit.most_rows(table.columns.size())));
      fillers.emplace_back(column, missing_, records_);
    }
    while (source_->next(record)) {
      limit.check(record.line, ++table.rows, fillers.size());
      for (ColumnFiller& filler : fillers) filler.add(record);
      table.last_line = record.line;
    }
    ColumnFiller::refuse_doubts(fillers);
  } catch (const std::bad_alloc&) {
    table.columns.clear();
    records_.refuse(record.line, "the rows down to here fill all the memory that brood may use");
  }
  if (table.rows == 0) throw InputError(path() + ": it has no rows");
  return table;
}

}  // namespace brood
