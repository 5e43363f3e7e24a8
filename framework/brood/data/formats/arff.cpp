// Weka's ARFF: a declaration for each column, then rows that are dense, or sparse as {1 x,3 y}.

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <set>
#include <utility>

#include "brood/data/formats/row_source.hpp"
#include "brood/data/limits.hpp"

namespace brood {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

class ArffRows final : public RowSource {
 public:
  explicit ArffRows(RecordReader& reader) : reader_(reader) {
    shape.format = FileFormat::arff;
    shape.has_header = true;
    std::vector<std::string> names;
    for (Record held;; held.unescaped.clear()) {
      if (!next_line()) refuse("the ARFF header ends without @data");
      const std::string keyword = boost::to_lower_copy(std::string(word(held)));
      if (keyword == "@data") break;
      if (keyword == "@relation") continue;
      if (keyword != "@attribute")
        refuse(fmt::format("an ARFF header has @relation, @attribute, @data and % comments, not {}",
                           quote_cell(keyword)));
      if (names.size() == most_columns) refuse(too_many_columns);
      names.emplace_back(word(held));
      attributes_.push_back(attribute(held));
    }
    if (names.empty()) refuse("no @attribute comes before @data");
    if (!at_end()) refuse("the rows must start on the line after @data");
    // A few kilobytes of sparse rows can stand for more cells than the limit.
    const auto rows = std::ranges::count_if(
        reader.peek_lines(1 << 20), [](std::string_view line) { return line.starts_with('{'); });
    TableLimit(reader).check(line_, rows, names.size());
    declare(names, CellType::number);
    for (Column& column : columns) {
      column.type = attributes_[column.position].type;
      column.is_declared = true;
      column.month_first = {attributes_[column.position].month_first, Basis::given};
    }
  }

  bool next(Record& record) override {
    if (!next_line()) return false;
    record.line = line_;
    record.cells.clear();
    record.unescaped.clear();
    if (take('{'))
      read_sparse(record);
    else
      read_dense(record);
    if (take(',') || !at_end())
      refuse(take('{') ? "this row has a weight, and brood weighs all rows alike; remove it"
                       : fmt::format("this row has more than the {} values that are declared",
                                     shape.width));
    return true;
  }

 private:
  struct Attribute {
    CellType type = CellType::text;
    bool month_first = false;
    std::set<std::string, std::less<>> categories{};  ///< None unless it is nominal.
    std::string omitted{};                            ///< What a sparse row leaves out.
  };

  Attribute attribute(Record& held) {
    Attribute result;
    if (take('{')) {
      while (!take('}')) {
        const std::string_view category = word(held);
        if (result.categories.empty()) result.omitted = category;
        result.categories.insert(composed(category));
        take(',');
      }
      return result;
    }
    const std::string type = boost::to_lower_copy(std::string(word(held)));
    if (type == "numeric" || type == "real" || type == "integer")
      return {.type = CellType::number, .omitted = "0"};
    if (type == "date") {
      const std::string_view pattern = at_end() ? "yyyy-MM-dd" : word(held);
      const std::size_t day = pattern.find('d');
      if (day != pattern.npos && pattern.find('y') < day && !pattern.starts_with("yyyy"))
        refuse(fmt::format("dates such as {} cannot be read; write the year in full",
                           quote_cell(pattern)));
      const bool has_date = pattern.find_first_of("yMd") != pattern.npos;
      return {has_date ? CellType::date : CellType::time, pattern.find('M') < day};
    }
    if (type != "string")
      refuse(
          fmt::format("the type {} is not numeric, real, integer, string, date or a list in "
                      "braces; put a name with spaces in quotes",
                      quote_cell(type)));
    return result;
  }

  void read_dense(Record& record) {
    for (std::size_t i = 0; i < shape.width; ++i) {
      const bool follows_comma = i > 0 && take(',');
      if (at_end() && !follows_comma)
        refuse(fmt::format("this row has {} values, but {} are declared", i, shape.width));
      record.cells.push_back(cell(i, record));
    }
    if (const std::string_view ahead = rest_; take(',') && !at_end())
      rest_ = ahead;  // a trailing comma does no harm
  }

  void read_sparse(Record& record) {
    for (const Attribute& each : attributes_) record.cells.emplace_back(each.omitted);
    for (std::size_t least = 0; !take('}'); take(',')) {
      const std::string_view text = word(record);
      std::size_t index = shape.width;
      const char* end = std::from_chars(text.data(), text.data() + text.size(), index).ptr;
      if (end != text.data() + text.size() || index < least || index >= shape.width)
        refuse(fmt::format("the indices of a sparse row rise from 0 to at most {}, so {} is wrong",
                           shape.width - 1, quote_cell(text)));
      record.cells[index] = cell(index, record);
      least = index + 1;
    }
  }

  /// Empty if it is missing.
  std::string_view cell(std::size_t position, Record& record) {
    if (at_end() || rest_.front() == ',') return {};
    const bool is_bare = rest_.front() == '?';
    const std::string_view text = word(record);
    if (is_bare && text == "?") return {};
    const auto& categories = attributes_[position].categories;
    if (!categories.empty() && !categories.contains(text) && !categories.contains(composed(text)))
      refuse(fmt::format("{} is not among the values that are declared for {}", quote_cell(text),
                         quote_cell(shape.names[position])));
    return text;
  }

  /// Bare, or in either kind of quotes with backslash escapes.
  std::string_view word(Record& held) {
    if (at_end()) refuse("the line ends too early");
    const char quote = rest_.front();
    std::size_t size = 0;
    if (quote != '\'' && quote != '"') {
      for (char letter = 0; size < rest_.size(); ++size)
        if (letter = rest_[size];
            letter == ',' || letter == '{' || letter == '}' || is_blank(letter))
          break;
      if (size == 0)
        refuse(fmt::format("a name or a value is expected before {}", quote_cell(rest_)));
      return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }
    std::string& text = held.unescaped.emplace_front();
    for (size = 1; size < rest_.size() && rest_[size] != quote; ++size) {
      const bool escaped = rest_[size] == '\\' && size + 1 < rest_.size();
      const char letter = rest_[escaped ? ++size : size];
      const std::size_t control = escaped ? std::string_view("nrt").find(letter) : text.npos;
      text += control == text.npos ? letter : "\n\r\t"[control];
    }
    if (size == rest_.size()) refuse("an unclosed quote");
    rest_.remove_prefix(size + 1);
    return trimmed(text);
  }

  bool next_line() {
    while (reader_.next_line(rest_, line_))
      if (!at_end()) return true;
    return false;
  }
  /// Passes over blanks.
  bool at_end() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
    return rest_.empty() || rest_.front() == '%';
  }
  bool take(char letter) {
    const bool found = !at_end() && rest_.front() == letter;
    if (found) rest_.remove_prefix(1);
    return found;
  }
  [[noreturn]] void refuse(std::string_view cause) const { reader_.refuse(line_, cause); }

  RecordReader& reader_;
  std::vector<Attribute> attributes_;
  std::string_view rest_;  ///< Of the current line.
  std::size_t line_ = 1;
};

}  // namespace

Likeness likeness_to_arff(Lines lines) {
  const auto declares = [](std::string_view line) {
    return line.starts_with('@') &&
           (boost::istarts_with(line, "@attribute ") || boost::istarts_with(line, "@attribute\t"));
  };
  return std::ranges::any_of(lines, declares) ? Likeness::yes : Likeness::no;
}

std::unique_ptr<RowSource> open_arff(RecordReader& reader) {
  return std::make_unique<ArffRows>(reader);
}

}  // namespace brood
