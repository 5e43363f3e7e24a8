#include "brood/data/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "brood/data/description.hpp"

namespace brood {
namespace {

using Names = std::vector<std::string>;
using Pairs = std::vector<std::pair<Index, Index>>;

/// A whole number at one end of the column that lies far from all the others: repeated and
/// negative, or all nines.
std::optional<double> likely_sentinel(const Column& column) {
  double min = INFINITY;
  double max = -INFINITY;
  for (const double value : column.values) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  for (const double end : {min, max}) {
    const bool is_nines =
        std::abs(end) >= 99 &&
        fmt::to_string(std::abs(end)).find_first_not_of("9.") == std::string::npos;
    if (!is_nines && !(end <= -9 && end == std::trunc(end) && end == min)) continue;
    double low = INFINITY;
    double high = -INFINITY;
    std::size_t count = 0;
    for (const double value : column.values) {
      count += value == end ? 1 : 0;
      low = value == end ? low : std::min(low, value);
      high = value == end ? high : std::max(high, value);
    }
    const double gap = end == min ? low - end : end - high;
    // A single 99 above the rest is as likely an outlier.
    const bool apart = gap > (high - low) * (count > 1 ? 0.5 : 3) || (end < 0 && low >= 0);
    if (low < high && apart && (count > 1 || is_nines)) return end;
  }
  return std::nullopt;
}

/// Points out the first two texts that differ only in case or in a final full stop.
void note_alike_texts(const std::string& name, const Names& texts, Names& notes) {
  std::map<std::string, std::string> seen;
  for (const std::string& text : texts) {
    const auto [first, is_new] = seen.emplace(
        loose_spelling(text.substr(0, text.size() - (text.ends_with('.') ? 1 : 0))), text);
    if (is_new) continue;
    return notes.push_back(fmt::format("{} and {} in {} count as different values.",
                                       quote_cell(first->second), quote_cell(text), shown(name)));
  }
}

/// Numbers that share a unit or two, such as 12.5 kg. Codes such as 3705-FB end in many ways.
void note_units(const Column& column, Names& notes) {
  constexpr std::size_t fewest = 6;
  std::set<std::string_view> units;
  for (const std::string_view text : column.texts) {
    const std::size_t size = text.find_last_of("0123456789") + 1;
    if (size < text.size()) units.insert(trimmed(text.substr(size)));
    if (units.size() > 2 || !parse_any_number(text.substr(0, size))) return;
  }
  const auto word = std::ranges::find_if_not(column.texts, is_value);
  if (column.texts.size() >= fewest && word != column.texts.end())
    notes.push_back(
        fmt::format("{} is read as text because of cells such as {}; write bare numbers to use it "
                    "as an amount.",
                    shown(column.name), quote_cell(*word)));
}

/// Looks for dependence among the first few thousand rows that have a target.
class LeakFinder {
 public:
  LeakFinder(const Table& table, const Target& target, const std::vector<Fit>& fits)
      : target_(target.columns[0]), has_classes_(!target.classes.empty()) {
    for (Index row = 0; row < table.rows && rows_.size() < most_rows; ++row)
      if (!std::isnan(target_.values[row])) rows_.push_back(row);
    for (std::size_t i = 0; i < std::min(fits.size(), most_examined); ++i)
      if (fits[i].why_left_out.empty() || fits[i].why_left_out == "free text")
        inputs_.push_back(&table.columns[i]);
    std::map<double, double> shares;
    for (std::size_t i = 0; has_classes_ && i < rows_.size(); ++i)
      shares[target_.values[rows_[i]]] += 1.0 / rows_.size();
    for (const auto& [label, share] : shares) at_random_ += share * (1 - share);
    if (!has_classes_) at_random_ = 2 * std::pow(spread_of(target_, rows_).deviation, 2);
  }

  /// A column with many values, each on several rows with like targets. A number must also be
  /// named as an id or fix another input, since a measurement may predict the target as well.
  std::string groups() const {
    constexpr std::size_t fewest = 8;
    const Column* best = nullptr;
    std::size_t most_groups = 0;
    for (const Column* column : inputs_) {
      if (column->type == CellType::date || column->type == CellType::time) continue;
      std::unordered_map<double, Index> firsts;
      Pairs pairs;
      for (const Index row : rows_) {
        const double value = column->values[row];
        if (std::isnan(value)) continue;
        if (value != std::trunc(value)) break;
        if (const auto [first, is_new] = firsts.emplace(value, row); !is_new)
          pairs.emplace_back(first->second, row);
      }
      if (firsts.size() < fewest || 4 * pairs.size() < rows_.size() || likeness(pairs) < 0.5)
        continue;
      const auto is_fixed = [&](const Column* other) {
        return other != column && varies(*other) &&
               std::ranges::all_of(pairs, [&](const auto& pair) {
                 return other->values[pair.first] == other->values[pair.second];
               });
      };
      const bool is_name = column->type == CellType::text || is_named_as_id(column->name);
      if (firsts.size() > most_groups && (is_name || std::ranges::any_of(inputs_, is_fixed))) {
        best = column;
        most_groups = firsts.size();
      }
    }
    if (best == nullptr) return {};
    return fmt::format(
        "Rows with the same {0} have like targets, and the split puts them on both sides. If the "
        "model is for new values of {0}, the scores are too high: give --group {0}.",
        shown(best->name));
  }

  /// Neighbouring rows with like targets, unless the file is merely sorted by its target.
  std::string order() const {
    Pairs neighbours;
    std::set<double> labels;
    std::size_t changes = 0;
    for (std::size_t i = 1; i < rows_.size(); ++i) {
      neighbours.emplace_back(rows_[i - 1], rows_[i]);
      if (has_classes_) labels.insert(target_.values[rows_[i]]);
      changes += target_.values[rows_[i - 1]] != target_.values[rows_[i]] ? 1 : 0;
    }
    const auto is_sorted = [&](const Column* column) {
      std::size_t rises = 0;
      std::size_t falls = 0;
      for (const auto& [above, below] : neighbours) {
        rises += column->values[below] > column->values[above] ? 1 : 0;
        falls += column->values[below] < column->values[above] ? 1 : 0;
      }
      return rises + falls > 0 && 10 * std::min(rises, falls) < rises + falls;
    };
    const bool is_dated = std::ranges::any_of(inputs_, [&](const Column* column) {
      return (column->type == CellType::date || column->type == CellType::time) &&
             is_sorted(column);
    });
    const bool by_target = has_classes_ ? changes < 3 * labels.size() : is_sorted(&target_);
    if (likeness(neighbours) < (is_dated ? 0.4 : 0.7) || (by_target && !is_dated)) return {};
    return "Neighbouring rows have like targets, as rows in time order do, and the split mixes "
           "them. If the model is for later rows, the scores are too high: give --ordered.";
  }

 private:
  static constexpr std::size_t most_rows = 4000;
  static constexpr std::size_t most_examined = 32;

  /// 1 if each pair has one target, and about 0 for pairs drawn at random.
  double likeness(const Pairs& pairs) const {
    double sum = 0;
    for (const auto& [first, second] : pairs) {
      const double gap = target_.values[first] - target_.values[second];
      sum += has_classes_ ? static_cast<double>(gap != 0) : gap * gap;
    }
    return at_random_ > 1e-300 && pairs.size() >= 20 ? 1 - sum / pairs.size() / at_random_ : 0;
  }

  bool varies(const Column& column) const {
    const Spread spread = spread_of(column, rows_);
    return 10 * spread.unusual > spread.count;
  }

  const Column& target_;
  bool has_classes_;
  std::vector<Index> rows_;
  std::vector<const Column*> inputs_;
  double at_random_ = 0;  ///< The mean squared gap between two targets; 1 for different classes.
};

}  // namespace

Names notes_on_cells(const Table& table, const Target& target, const std::vector<Fit>& fits) {
  Names notes;
  note_alike_texts(target.columns[0].name, target.classes, notes);
  std::map<double, Names> sentinels;
  const auto look_for_sentinel = [&](const Column& column) {
    if (column.type != CellType::number) return;
    if (const auto value = likely_sentinel(column)) sentinels[*value].push_back(shown(column.name));
  };
  std::ranges::for_each(target.columns, look_for_sentinel);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const Column& column = table.columns[i];
    note_units(column, notes);
    if (!fits[i].why_left_out.empty()) continue;
    look_for_sentinel(column);
    note_alike_texts(column.name, column.texts, notes);
  }
  for (const auto& [value, names] : sentinels)
    notes.push_back(fmt::format(
        "{0} in {1} looks like a mark for a missing value; if it is, give --missing {0}.", value,
        listed(names, 4)));
  return notes;
}

std::string note_on_leaks(const Table& table, const Target& target, const std::vector<Fit>& fits) {
  const LeakFinder finder(table, target, fits);
  const std::string groups = finder.groups();
  return groups.empty() ? finder.order() : groups;
}

}  // namespace brood
