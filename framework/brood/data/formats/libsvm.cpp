// LIBSVM's and SVMlight's sparse rows: a label, then index:value for each feature that is not 0.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "brood/data/formats/row_source.hpp"
#include "brood/data/limits.hpp"

namespace brood {
namespace {

struct Pair {
  std::size_t index = 0;
  std::string_view value;  ///< Empty if the word is no pair.
};

Pair pair_of(std::string_view word) {
  // An index too long to read keeps this value, which is past every limit.
  Pair pair{.index = std::numeric_limits<std::size_t>::max()};
  const char* end = word.data() + word.size();
  const char* colon = std::from_chars(word.data(), end, pair.index).ptr;
  if (colon != word.data() && colon != end && *colon == ':') pair.value = {colon + 1, end};
  return pair;
}

std::string_view without_comment(std::string_view line) { return line.substr(0, line.find('#')); }

/// The last line may hold the highest index, so the text is kept and gone through twice.
class LibsvmRows final : public RowSource {
 public:
  explicit LibsvmRows(RecordReader& reader) : reader_(reader) {
    const TableLimit limit(reader);
    std::size_t highest = 1;
    std::string_view text;
    for (std::size_t line = 0; reader.next_line(text, line);) {
      text = without_comment(text);
      if (text.empty()) continue;
      read_row(text, line, [&](const Pair& pair) {
        lowest_ = std::min(lowest_, pair.index);
        highest = std::max(highest, pair.index);
      });
      text_ += text;
      rows_.push_back({text_.size(), line});
      limit.check(line, rows_.size(), highest + 1, text_.size());
    }
    std::vector<std::string> names{"label"};
    for (std::size_t i = lowest_; i <= highest; ++i) names.push_back(fmt::format("x{}", i));
    declare(names, CellType::number);
    shape.format = FileFormat::libsvm;
    shape.has_header = true;
    shape.targets = {0};
    likely_rows = rows_.size();
  }

  bool next(Record& record) override {
    if (next_ == rows_.size()) return false;
    const std::size_t start = next_ == 0 ? 0 : rows_[next_ - 1].end;
    const std::size_t end = rows_[next_].end;
    const std::size_t line = rows_[next_++].line;
    record.line = line;
    record.cells.assign(shape.width + 1, zero);
    record.cells[0] =
        read_row(std::string_view(text_).substr(start, end - start), line, [&](const Pair& pair) {
          std::string_view& cell = record.cells[1 + pair.index - lowest_];
          if (cell.data() != zero.data())
            reader_.refuse(line, fmt::format("the index {} comes twice", pair.index));
          cell = pair.value;
        });
    return true;
  }

 private:
  static constexpr std::string_view zero = "0";
  struct Row {
    std::size_t end = 0;  ///< In text_.
    std::size_t line = 0;
  };

  /// Returns the label, which a row to predict may lack.
  template <class Use>
  std::string_view read_row(std::string_view text, std::size_t line, const Use& use) {
    if (text.find(',') != text.npos)
      reader_.refuse(line, "a LIBSVM row has one label, decimal points and no commas");
    split_words(text, words_);
    const bool has_label = words_[0].find(':') == text.npos;
    for (const std::string_view word : std::span(words_).subspan(has_label ? 1 : 0)) {
      const Pair pair = pair_of(word);
      if (pair.value.empty())
        reader_.refuse(
            line, fmt::format("{} is not index:value{}", quote_cell(word),
                              word.starts_with("qid:") ? "; brood does not learn rankings" : ""));
      if (pair.index >= most_columns)
        reader_.refuse(line,
                       fmt::format("the index of {} makes {}", quote_cell(word), too_many_columns));
      use(pair);
    }
    return has_label ? words_[0] : std::string_view();
  }

  RecordReader& reader_;
  std::string text_;
  std::vector<Row> rows_;
  std::vector<std::string_view> words_;
  std::size_t lowest_ = 1;  ///< 0 in the files that scikit-learn writes.
  std::size_t next_ = 0;
};

}  // namespace

Likeness likeness_to_libsvm(Lines lines) {
  constexpr std::size_t lines_examined = 50;
  std::size_t with_pairs = 0;
  std::size_t others = 0;
  // 3 10:25 11:40 may also be a number and two times of day.
  bool all_times = true;
  bool all_count_up = true;
  std::size_t width = 0;
  std::vector<std::string_view> words;
  for (const std::string_view line : lines.first(std::min(lines.size(), lines_examined))) {
    split_words(without_comment(line).substr(0, 1000), words);
    if (line.size() > 1000 && words.size() > 2) words.pop_back();
    if (words.empty()) continue;
    const auto pairs = std::span(words).subspan(pair_of(words[0]).value.empty() ? 1 : 0);
    const bool labelled = pairs.size() < words.size();
    const bool fits =
        (!labelled || parse_any_number(words[0]) ||
         words[0].find_first_not_of("0123456789,") == line.npos) &&
        std::ranges::all_of(pairs, [&](std::string_view word) {
          return word.starts_with("qid:") || ((labelled || word.find(',') == line.npos) &&
                                              parse_any_number(pair_of(word).value));
        });
    if (!fits) ++others;
    if (!fits) continue;
    if (!pairs.empty()) ++with_pairs;
    all_times &=
        std::ranges::all_of(pairs, [](auto word) { return parse_time(word).has_value(); }) &&
        (width == 0 || width == words.size());
    width = words.size();
    for (std::size_t i = 0; i < pairs.size(); ++i) all_count_up &= pair_of(pairs[i]).index == i + 1;
  }
  if (with_pairs <= others) return Likeness::no;
  if (!all_times || all_count_up) return Likeness::yes;
  return others > 0 || width == 1 ? Likeness::no : Likeness::maybe;  // a header, or one column
}

std::unique_ptr<RowSource> open_libsvm(RecordReader& reader) {
  return std::make_unique<LibsvmRows>(reader);
}

}  // namespace brood
