#pragma once

#include <filesystem>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "brood/data/text_source.hpp"

namespace brood {

inline constexpr std::size_t most_columns = 100'000;
inline constexpr std::size_t most_record_bytes = 16 << 20;
inline constexpr std::string_view too_many_columns =
    "more than 100,000 columns, which is the limit";

/// Without the spaces, tabs and no-break spaces around it.
std::string_view trimmed(std::string_view text);

/// One row of a file. Its cells are unquoted and trimmed, and point into the file's text.
struct Record {
  std::vector<std::string_view> cells;
  std::size_t line = 0;
  std::string_view fault;                    ///< Why the row is malformed, if it is.
  std::forward_list<std::string> unescaped;  ///< Holds the cells that had doubled quotes.
  bool starts_quoted = false;

  /// The cells up to the last one that is not empty.
  std::size_t filled() const;
  /// Whether it can be a row of a table this wide: any further cells are empty.
  bool fits(std::size_t width) const { return cells.size() >= width && filled() <= width; }
  /// Whether it starts as a comment or a Markdown code fence does.
  bool is_remark() const;
  std::string_view cell(std::size_t position) const {
    return position < cells.size() ? cells[position] : std::string_view();
  }
};

/// The pieces of a line between runs of spaces and tabs.
void split_words(std::string_view line, std::vector<std::string_view>& words);

/// Splits a file into records as RFC 4180 does, with any line ending. The separator ' ' stands for
/// any run of spaces and tabs. Records without any content are passed over.
class RecordReader {
 public:
  RecordReader(const std::filesystem::path& path, const std::string& encoding);

  /// Consumes whole lines, whatever they hold.
  void skip_lines(std::size_t count);
  /// Consumes a spreadsheet's `sep=;` line and returns its separator, or 0 if there is none.
  char take_separator_line();
  /// The records in the next megabyte or so, malformed ones too, without consuming them.
  std::vector<Record> peek(char separator, std::size_t most) const;
  /// Invalidates all earlier records. Throws InputError for a malformed one.
  bool next(char separator, Record& record);

  /// The same for formats of their own: trimmed lines, without the empty ones.
  std::vector<std::string_view> peek_lines(std::size_t most) const;
  bool next_line(std::string_view& text, std::size_t& line);

  /// From the file's size and its first lines. Too few for a gzip file, and 0 for a pipe.
  std::size_t likely_lines() const;

  /// Throws an InputError that starts with the file and the line.
  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;
  const std::string& path() const { return path_; }

 private:
  void read_more();
  void read_ahead();
  std::string_view unread() const { return std::string_view(text_).substr(start_); }

  std::string path_;
  TextSource source_;
  std::string text_;
  std::size_t start_ = 0;
  std::size_t line_ = 1;  ///< Of text_[start_].
  bool ended_ = false;
};

}  // namespace brood
