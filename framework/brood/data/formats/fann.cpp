// FANN's training files: the counts of examples, inputs and outputs, then each example's inputs and
// outputs, usually on a line each.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "brood/data/formats/row_source.hpp"
#include "brood/data/limits.hpp"

namespace brood {
namespace {

/// Examples, inputs and outputs.
std::optional<std::array<double, 3>> counts_of(std::string_view line) {
  std::vector<std::string_view> words;
  split_words(line.substr(0, 100), words);
  std::array<double, 3> counts{};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (words.size() != counts.size() || words[i].find_first_not_of("0123456789") != line.npos)
      return std::nullopt;
    counts[i] = parse_number(words[i]).value_or(0);
  }
  return counts[1] > 0 && counts[2] > 0 ? std::optional(counts) : std::nullopt;
}

class FannRows final : public RowSource {
 public:
  explicit FannRows(RecordReader& reader) : reader_(reader) {
    std::string_view text;
    const auto counts = reader.next_line(text, line_) ? counts_of(text) : std::nullopt;
    if (!counts)
      reader.refuse(line_, "a FANN file starts with its counts of examples, inputs and outputs");
    const auto [examples, inputs, outputs] = *counts;
    if (inputs + outputs > most_columns) reader.refuse(line_, too_many_columns);
    TableLimit(reader).check(line_, examples, inputs + outputs);
    examples_ = static_cast<std::size_t>(examples);
    inputs_ = static_cast<std::size_t>(inputs);

    std::vector<std::string> names;
    while (names.size() < inputs_) names.push_back(fmt::format("x{}", names.size() + 1));
    while (shape.targets.size() < static_cast<std::size_t>(outputs)) {
      shape.targets.push_back(names.size());
      names.push_back(outputs == 1 ? "y" : fmt::format("y{}", shape.targets.size()));
    }
    declare(names, CellType::number);
    shape.format = FileFormat::fann;
  }

  bool next(Record& record) override {
    // Reading a line invalidates the one before, so an example's lines are joined.
    example_.clear();
    std::size_t numbers = 0;
    for (std::string_view text; numbers < shape.width && reader_.next_line(text, line_);) {
      if (read_ == examples_)
        refuse(fmt::format("the first line counts {} examples, but more follow", examples_));
      if (text.find(',') != text.npos) refuse("a FANN file has decimal points and no commas");
      if (numbers == 0) record.line = line_;
      split_words(text, record.cells);
      const std::size_t before = std::exchange(numbers, numbers + record.cells.size());
      if (numbers > shape.width ||
          (before < inputs_ && numbers > inputs_ && numbers < shape.width) ||
          (before > 0 && before < inputs_ && numbers > inputs_))
        refuse(fmt::format(
            "the example that starts on line {} does not have the {} inputs and {} outputs that "
            "the first line counts",
            record.line, inputs_, shape.targets.size()));
      (example_ += text) += ' ';
    }
    if (numbers < shape.width && read_ < examples_)
      refuse(fmt::format("the file ends after {} of the {} examples that its first line counts",
                         read_, examples_));
    if (numbers == 0) return false;
    split_words(example_, record.cells);
    ++read_;
    return true;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const { reader_.refuse(line_, cause); }

  RecordReader& reader_;
  std::size_t examples_ = 0;
  std::size_t inputs_ = 0;
  std::size_t read_ = 0;
  std::size_t line_ = 1;
  std::string example_;
};

}  // namespace

Likeness likeness_to_fann(Lines lines) {
  const auto counts = lines.size() > 1 ? counts_of(lines[0]) : std::nullopt;
  if (!counts) return Likeness::no;
  // In a table of three columns, nearly every line is as wide as the first.
  std::size_t other_widths = 0;
  std::vector<std::string_view> words;
  for (const std::string_view line : lines.subspan(1)) {
    if (line.find("\t\t") != line.npos) return Likeness::no;  // a table's empty cell
    split_words(line, words);
    if (words.size() != 3 && parse_any_number(words[0])) ++other_widths;
  }
  const auto rest = static_cast<double>(lines.size() - 1);
  if (3.0 * other_widths >= rest) return Likeness::yes;
  const auto [examples, inputs, outputs] = *counts;
  const bool may_fit = (inputs == 3 && outputs == 3) || inputs + outputs == 3;
  // `lines` may be only the start of a long file.
  const double needed = examples * (inputs + outputs) / 3;
  return may_fit && (needed == rest || (needed > rest && rest >= 1000)) ? Likeness::maybe
                                                                        : Likeness::no;
}

std::unique_ptr<RowSource> open_fann(RecordReader& reader) {
  return std::make_unique<FannRows>(reader);
}

}  // namespace brood
