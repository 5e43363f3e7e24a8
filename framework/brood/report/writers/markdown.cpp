#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "brood/report/wording.hpp"
#include "brood/report/writers/writers.hpp"

namespace brood::report {
namespace {

std::string escaped(const std::string& raw) {
  const std::string text = one_line(raw);
  const auto is_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    const bool inside_word = letter == '_' && is_word(i - 1) && is_word(i + 1);
    if (letter == '<' || letter == '>' || letter == '&') {
      result += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (!inside_word && std::string_view("\\`*_[]|#~$").find(letter) != std::string_view::npos)
      result += '\\';
    result += letter;
  }
  return result;
}

std::string emphasised(const std::string& text, const char* mark) {
  const bool can_be = !text.empty() && text.front() != ' ' && text.back() != ' ';
  return can_be ? mark + escaped(text) + mark : escaped(text);
}

std::string line(const Text& text) {
  std::string result;
  for (const Span& span : text.spans)
    result += span.style == Span::Style::plain
                  ? escaped(span.text)
                  : emphasised(span.text, span.style == Span::Style::strong ? "**" : "*");
  return result;
}

std::string block(const Text& text) { return line(text) + "\n\n"; }
std::string block(const Heading& heading) { return "### " + escaped(heading.text) + "\n\n"; }

std::string block(const List& list) {
  std::string result;
  for (const Text& item : list.items) result += "- " + line(item) + "\n";
  return result + "\n";
}

std::string block(const Table& table) {
  std::string result = "|";
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const std::string below = table.subheadings.empty() ? "" : table.subheadings[i];
    result += " " + escaped(table.columns[i] + (below.empty() ? "" : " (" + below + ")")) + " |";
  }
  result += "\n|";
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    result += table.is_numeric(i) ? "--:|" : "---|";
  for (const auto& row : table.rows) {
    result += "\n|";
    for (const Cell& cell : row) {
      result += " " + (cell.strong ? emphasised(cell.text, "**") : escaped(cell.text));
      if (!cell.note.empty())
        result += cell.value ? " " + cell.note : " (" + escaped(cell.note) + ")";
      result += " |";
    }
  }
  if (!table.folded) return fmt::format("{}\n\n{}\n\n", escaped(table.caption), result);
  return fmt::format("<details>\n\n{}\n\n{}\n\n</details>\n\n", escaped(table.caption), result);
}

std::string block(const Figure& figure) {
  if (figure.svg.empty()) return {};
  return fmt::format(
      "![{0}](figures/{0}.svg)\n\n{1} ([PDF](figures/{0}.pdf), "
      "[data](figures/{0}.csv))\n\n",
      figure.id, escaped(figure.caption));
}

std::string block(const Code& code) {
  std::string fence = "```";
  while (code.text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n\n", fence, code.language, code.text);
}

}  // namespace

std::string markdown(const Document& document) {
  std::string result = "# " + escaped(document.title) + "\n\n";
  if (!document.subtitle.empty()) result += escaped(document.subtitle) + "\n\n";
  for (const Section& section : document.sections) {
    result += "## " + escaped(section.title) + "\n\n";
    for (const Block& own : section.blocks)
      result += std::visit([](const auto& content) { return block(content); }, own);
  }
  result.pop_back();
  return result;
}

}  // namespace brood::report
