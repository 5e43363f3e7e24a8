#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The one model that every format is written from. Its strings are plain text: each writer escapes
// them in its own way, so nothing that a user names can become markup.
namespace brood::report {

struct Span {
  enum class Style { plain, strong, name };

  Span(std::string content, Style look = Style::plain) : text(std::move(content)), style(look) {}
  Span(const char* content) : text(content) {}

  std::string text;
  Style style = Style::plain;
};

inline Span strong(std::string text) { return {std::move(text), Span::Style::strong}; }
/// A configuration, a method or a setting, set off from the sentence around it.
inline Span named(std::string text) { return {std::move(text), Span::Style::name}; }

struct Text {
  Text() = default;
  explicit Text(std::string_view pattern, std::initializer_list<Span> parts = {}) {
    add(pattern, parts);
  }
  /// Appends the pattern, with the next part in place of each {}.
  Text& add(std::string_view pattern, std::initializer_list<Span> parts = {});
  std::string plain() const;

  std::vector<Span> spans;
};

struct List {
  enum class Kind { plain, findings, cautions };

  Kind kind = Kind::plain;
  std::vector<Text> items;
};

struct Cell {
  Cell(std::string content) : text(std::move(content)) {}
  Cell(const char* content) : text(content) {}
  Cell(std::string content, double number, std::string aside = {})
      : text(std::move(content)), value(number), note(std::move(aside)) {}

  std::string text;
  std::optional<double> value;  ///< Makes the cell a number: set to the right, and sorted by this.
  std::string note;             ///< In smaller print, such as an interval.
  bool strong = false;
};

struct Table {
  std::string id;  ///< The stem of its files.
  std::string caption;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
  bool folded = false;                   ///< For look-up: closed until the reader opens it.
  std::vector<std::string> subheadings;  ///< None, or a second line for each column's heading.

  bool is_numeric(std::size_t column) const;
};

struct Figure {
  std::string id;  ///< The stem of its files.
  std::string caption;
  std::string script;  ///< For gnuplot, with its data inside.
  std::string csv;
  bool detail = false;  ///< Among the first to be linked, not embedded, when the page grows large.
  std::string svg;      ///< Empty until it has been drawn.
};

struct Code {
  std::string language;
  std::string text;
};

struct Heading {
  std::string text;
};

using Block = std::variant<Text, List, Table, Figure, Code, Heading>;

struct Section {
  std::string id;
  std::string title;
  std::vector<Block> blocks;
};

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Section> sections;  ///< The first is the summary.
};

/// The blocks of one kind in a Document, const or not, in reading order.
template <class Kind, class AnyDocument>
auto blocks_of(AnyDocument& document) {
  std::vector<decltype(std::get_if<Kind>(document.sections.front().blocks.data()))> found;
  for (auto& section : document.sections)
    for (auto& block : section.blocks)
      if (auto* match = std::get_if<Kind>(&block)) found.push_back(match);
  return found;
}

}  // namespace brood::report
