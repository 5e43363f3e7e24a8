#include "brood/data/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <utility>

#include "brood/core/error.hpp"

namespace brood {
namespace {

constexpr std::size_t least_lines = 16;  ///< That are read ahead.
constexpr std::string_view too_long = "a row longer than 16 MB, which is the limit";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i)
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) ++count;
  return count;
}

/// With its line end.
std::size_t first_line_size(std::string_view text) {
  const std::size_t end = std::ranges::find_if(text, is_line_end) - text.begin();
  return std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

inline std::string_view trim(std::string_view cell) {
  while (!cell.empty()) {
    if (static_cast<signed char>(cell.front()) > ' ' && static_cast<signed char>(cell.back()) > ' ')
      break;
    if (is_blank(cell.front()))
      cell.remove_prefix(1);
    else if (is_blank(cell.back()))
      cell.remove_suffix(1);
    else if (cell.starts_with(no_break_space))
      cell.remove_prefix(no_break_space.size());
    else if (cell.ends_with(no_break_space))
      cell.remove_suffix(no_break_space.size());
    else
      break;
  }
  return cell;
}

/// Walks over a text that has a NUL after its end and none inside, so that no loop tests a bound.
class Splitter {
 public:
  Splitter(std::string_view text, char separator, std::size_t line)
      : at_(text.data()), end_(at_ + text.size()), separator_(separator), line_(line) {}

  /// Returns false if there is no record, or if it may continue in text that is not yet read.
  bool split(Record& record, bool text_is_whole) {
    record.cells.clear();
    record.unescaped.clear();
    record.fault = {};
    record.line = line_;
    if (at_ == end_) return false;
    const char* start = at_;
    record.starts_quoted = *at_ == '"';
    do {
      skip_blanks();
      record.cells.push_back(trim(*at_ == '"' ? quoted(record) : plain()));
      if (record.cells.size() > most_columns) record.fault = too_many_columns;
    } while (record.fault.empty() && take_separator());
    if (at_ - start > std::ptrdiff_t{most_record_bytes} && record.fault.empty())
      record.fault = too_long;
    at_ += first_line_size({at_, end_});
    ++line_;
    return at_ != end_ || text_is_whole;
  }

  const char* position() const { return at_; }
  std::size_t line() const { return line_; }

 private:
  bool ends_record(char letter) const { return is_line_end(letter) || letter == '\0'; }

  void skip_blanks() {
    while (*at_ == ' ' || (*at_ == '\t' && separator_ != '\t')) ++at_;
  }

  bool take_separator() {
    if (separator_ == ' ') skip_blanks();
    if (ends_record(*at_)) return false;
    if (separator_ != ' ') ++at_;
    return true;
  }

  std::string_view plain() {
    const char* start = at_;
    const char* end = at_;
    for (const char separator = separator_;; ++end) {
      while (static_cast<unsigned char>(*end) > '\r' && *end != separator) ++end;
      if (*end == separator_ || ends_record(*end) || (*end == '\t' && separator_ == ' ')) break;
    }
    at_ = end;
    return {start, end};
  }

  std::string_view quoted(Record& record) {
    const char* start = ++at_;
    bool doubled = false;
    while ((at_ = std::find(at_, end_, '"')) != end_ && at_[1] == '"') {
      doubled = true;
      at_ += 2;
    }
    const std::string_view cell(start, at_);
    const std::size_t line_ends = count_line_ends(cell);
    const bool closed = at_ != end_;
    if (closed) ++at_;
    const bool spaced = is_blank(*at_);
    skip_blanks();
    if (!closed || !(ends_record(*at_) || (separator_ == ' ' ? spaced : *at_ == separator_))) {
      record.line = line_;
      record.fault = closed && line_ends == 0
                         ? "text follows a closing quote: a quote is unclosed, or one inside a "
                           "cell is not doubled"
                         : "an unclosed quote: it opens here and no cell ends with its partner";
    }
    line_ += line_ends;
    if (!doubled && line_ends == 0) return cell;
    std::string& plain_text = record.unescaped.emplace_front(cell);
    boost::replace_all(plain_text, "\"\"", "\"");
    boost::replace_all(plain_text, "\r\n", "\n");
    std::ranges::replace(plain_text, '\r', '\n');
    return plain_text;
  }

  const char* at_;
  const char* end_;
  char separator_;
  std::size_t line_;
};

}  // namespace

std::string_view trimmed(std::string_view text) { return trim(text); }

void split_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  for (auto at = line.begin(); (at = std::find_if_not(at, line.end(), is_blank)) != line.end();) {
    const auto start = std::exchange(at, std::find_if(at, line.end(), is_blank));
    words.emplace_back(start, at);
  }
}

std::size_t Record::filled() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

bool Record::is_remark() const {
  const std::string_view first = cell(0);
  return first == "#" || first.starts_with("# ") || first.starts_with("```") ||
         (first.starts_with('#') && filled() == 1);
}

RecordReader::RecordReader(const std::filesystem::path& path, const std::string& encoding)
    : path_(path.string()), source_(path, encoding) {
  read_ahead();
  if (text_.starts_with(byte_order_mark)) start_ = byte_order_mark.size();
}

void RecordReader::read_more() {
  text_.erase(0, start_);
  start_ = 0;
  try {
    ended_ = !source_.append_to(text_);
  } catch (const InputError& error) {
    refuse(line_ + count_line_ends(text_), error.what());
  }
}

void RecordReader::read_ahead() {
  constexpr std::size_t least_bytes = 1 << 20;

  while (!ended_ && unread().size() < least_bytes) read_more();
  // Far enough to see that the row under a header is too long.
  for (std::size_t lines = 0, counted = 0; !ended_ && counted < most_record_bytes + least_bytes;) {
    lines += count_line_ends(unread().substr(std::exchange(counted, unread().size())));
    if (lines >= least_lines) break;
    read_more();
  }
}

void RecordReader::skip_lines(std::size_t count) {
  for (; count > 0 && !unread().empty(); --count) {
    if (first_line_size(unread()) == unread().size()) read_ahead();
    start_ += first_line_size(unread());
    ++line_;
  }
  read_ahead();
}

char RecordReader::take_separator_line() {
  std::string_view line = unread().substr(0, first_line_size(unread()));
  if (line.starts_with('"')) line.remove_prefix(1);
  constexpr std::string_view key = "sep=";
  if (line.size() <= key.size() || !boost::istarts_with(line, key)) return 0;
  const char separator = line[key.size()];
  if (line.find_first_not_of(std::string("\"\r\n ") + separator, key.size()) != line.npos) return 0;
  skip_lines(1);
  return is_line_end(separator) || separator == '"' ? '\0' : separator;
}

std::vector<Record> RecordReader::peek(char separator, std::size_t most) const {
  std::vector<Record> records;
  Splitter splitter(unread(), separator, line_);
  for (Record record; records.size() < most;) {
    // A record that the text cuts short so early is malformed, and is returned to be reported.
    const bool complete = splitter.split(record, ended_);
    if (!complete && !records.empty() && (record.fault.empty() || records.size() >= least_lines))
      break;
    if (record.cells.empty()) break;
    if (!record.fault.empty() || record.filled() > 0) records.push_back(std::exchange(record, {}));
  }
  return records;
}

bool RecordReader::next(char separator, Record& record) {
  while (true) {
    Splitter splitter(unread(), separator, line_);
    if (splitter.split(record, ended_)) {
      if (!record.fault.empty()) refuse(record.line, record.fault);
      start_ = splitter.position() - text_.data();
      line_ = splitter.line();
      if (record.filled() > 0) return true;
    } else if (ended_) {
      return false;
    } else if (unread().size() > most_record_bytes) {
      refuse(record.line, record.fault.empty() ? too_long : record.fault);
    } else {
      read_more();
    }
  }
}

std::vector<std::string_view> RecordReader::peek_lines(std::size_t most) const {
  std::vector<std::string_view> lines;
  for (std::string_view rest = unread(); !rest.empty() && lines.size() < most;) {
    const std::size_t size = std::ranges::find_if(rest, is_line_end) - rest.begin();
    if (const std::string_view line = trim(rest.substr(0, size)); !line.empty())
      lines.push_back(line);
    rest.remove_prefix(std::min(size + 1, rest.size()));
  }
  return lines;
}

bool RecordReader::next_line(std::string_view& text, std::size_t& line) {
  for (text = {}; text.empty();) {
    const std::size_t size = std::strcspn(unread().data(), "\r\n");  // the text ends in a NUL
    if (size > most_record_bytes) refuse(line_, too_long);
    if (size + 1 >= unread().size() && !ended_) {
      read_more();
      continue;
    }
    if (unread().empty()) return false;
    text = trim(unread().substr(0, size));
    start_ += size + first_line_size(unread().substr(size));
    line = line_++;
  }
  return true;
}

std::size_t RecordReader::likely_lines() const {
  std::error_code no_size;
  const double bytes = std::filesystem::file_size(path_, no_size);
  const std::string_view head = unread().substr(0, 1 << 18);
  if (no_size || head.empty()) return 0;
  return static_cast<std::size_t>(1.05 * bytes * std::ranges::count(head, '\n') / head.size()) + 16;
}

void RecordReader::refuse(std::size_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", path_, line, cause));
}

}  // namespace brood
