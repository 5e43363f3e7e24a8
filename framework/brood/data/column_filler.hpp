#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>

#include "brood/data/cells.hpp"
#include "brood/data/column.hpp"
#include "brood/data/records.hpp"

namespace brood {

/// Turns cells into the values of a column. Throws InputError with the file, the line and the
/// cause.
class ColumnFiller {
 public:
  ColumnFiller(Column& column, const MissingValues& missing, const RecordReader& reader);

  void add(const Record& record) {
    const std::string_view cell = record.cell(position_);
    const bool is_quick = quick_mark_ != 0 && !(is_watching_ && ends_in_a_group(cell));
    const double number = is_quick ? parse_short_number(cell, quick_mark_) : absent;
    if (std::isnan(number))
      column_.values.push_back(value(cell, record.line));
    else
      column_.values.push_back(missing_.has(number) ? absent : number);
  }

  /// After the last row: refuses a cell that reads in two ways, if nothing has settled which.
  static void refuse_doubts(std::span<const ColumnFiller> fillers);

 private:
  static constexpr double absent = std::numeric_limits<double>::quiet_NaN();
  using Parser = std::optional<double> (*)(std::string_view, bool);
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  /// As 1.234 does, but not 0.234.
  bool ends_in_a_group(std::string_view cell) const {
    return cell.size() > 4 && cell[cell.size() - 4] == quick_mark_ &&
           cell[cell.front() == '-' ? 1 : 0] != '0';
  }
  void choose_quick_path();
  double value(std::string_view cell, std::size_t line);
  std::optional<double> number(std::string_view cell, std::size_t line);
  std::optional<double> date(std::string_view cell, std::size_t line);
  std::optional<double> read_either_way(Convention& convention, Parser parse, std::string_view cell,
                                        std::size_t line);
  double code(std::string_view cell, std::size_t line);
  const Convention& convention() const;
  [[noreturn]] void refuse_word(std::string_view cell, std::size_t line) const;
  [[noreturn]] void refuse_doubt(std::string_view cell, std::size_t line,
                                 std::string_view why) const;

  Column& column_;
  std::size_t position_;
  char quick_mark_ = 0;       ///< For parse_short_number, or 0 if the column holds no numbers.
  bool is_watching_ = false;  ///< For the first number that reads in two ways.
  const MissingValues& missing_;
  const RecordReader& reader_;
  std::string doubtful_cell_;  ///< The first that reads in two ways.
  std::size_t doubtful_line_ = 0;
  /// By each spelling met, and by its composed form.
  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> codes_;
};

}  // namespace brood
