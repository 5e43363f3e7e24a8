#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "brood/report/wording.hpp"
#include "brood/report/writers/page_style.hpp"
#include "brood/report/writers/writers.hpp"

namespace brood::report {
namespace {

constexpr std::size_t most_bytes = 4'800'000;

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) switch (letter) {
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '&': result += "&amp;"; break;
      case '"': result += "&quot;"; break;
      case '\0': result += ' '; break;
      default: result += letter;
    }
  return result;
}

/// As an image, an SVG keeps its ids to itself and can run nothing.
std::string data_url(std::string_view svg) {
  std::string url = "data:image/svg+xml,";
  for (const unsigned char byte : svg) {
    if (byte <= ' ') {
      if (url.back() != ' ') url += ' ';
    } else if (byte > 126 || std::string_view("%#\"&<>").find(static_cast<char>(byte)) !=
                                 std::string_view::npos) {
      url += fmt::format("%{:02X}", byte);
    } else {
      url += static_cast<char>(byte);
    }
  }
  return url;
}

std::string line(const Text& text) {
  std::string result;
  for (const Span& span : text.spans) switch (span.style) {
      case Span::Style::plain: result += escaped(span.text); break;
      case Span::Style::strong: result += "<strong>" + escaped(span.text) + "</strong>"; break;
      case Span::Style::name: result += "<span class=\"name\">" + escaped(span.text) + "</span>";
    }
  return result;
}

std::string cell_html(const Cell& cell) {
  std::string result = "<td";
  if (cell.value) result += " class=\"number\"";
  if (cell.value && std::isfinite(*cell.value))
    result += fmt::format(" data-value=\"{:.7g}\"", *cell.value);
  result += cell.strong ? "><strong>" + escaped(cell.text) + "</strong>" : ">" + escaped(cell.text);
  if (!cell.note.empty()) result += " <small>" + escaped(cell.note) + "</small>";
  return result + "</td>";
}

std::string table_html(const Table& table) {
  std::string result = "<div class=\"scroll\"><table>\n<thead><tr>";
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    result += fmt::format(
        "<th{}><button>{}</button>{}</th>", table.is_numeric(i) ? " class=\"number\"" : "",
        escaped(table.columns[i]),
        table.subheadings.empty() ? "" : " <small>" + escaped(table.subheadings[i]) + "</small>");
  result += "</tr></thead>\n<tbody>\n";
  for (const auto& row : table.rows) {
    result += "<tr>";
    for (const Cell& cell : row) result += cell_html(cell);
    result += "</tr>\n";
  }
  return result + "</tbody></table></div>";
}

class Page {
 public:
  Page(const Document& document, std::set<const Figure*> embedded)
      : embedded_(std::move(embedded)) {
    // The policy has the browser refuse any request, and the icon keeps it from making its own.
    text_ = fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<link rel=\"icon\" href=\"data:,\">\n<title>{0}</title>\n<style>{2}</style>\n</head>\n"
        "<body>\n<header><h1>{0}</h1><p>{1}</p></header>\n<nav aria-label=\"Contents\">\n",
        escaped(document.title), escaped(document.subtitle), page_style);
    for (const Section& section : document.sections)
      text_ += fmt::format("<a href=\"#{}\">{}</a>\n", section.id, escaped(section.title));
    text_ += "</nav>\n<main>\n";
    for (const Section& section : document.sections) add(section);
    text_ += fmt::format("</main>\n<script>{}</script>\n</body>\n</html>\n", page_script);
  }

  const std::string& text() const { return text_; }

 private:
  void add(const Section& section) {
    text_ += fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n", section.id, escaped(section.title));
    bool among_figures = false;
    for (const Block& block : section.blocks) {
      const Figure* figure = std::get_if<Figure>(&block);
      if (figure != nullptr && figure->svg.empty()) continue;
      if (std::exchange(among_figures, figure != nullptr) != (figure != nullptr))
        text_ += among_figures ? "<div class=\"figures\">\n" : "</div>\n";
      std::visit([this](const auto& content) { this->add(content); }, block);
    }
    text_ += among_figures ? "</div>\n</section>\n" : "</section>\n";
  }

  void add(const Text& text) { text_ += "<p>" + line(text) + "</p>\n"; }
  void add(const Heading& heading) { text_ += "<h3>" + escaped(heading.text) + "</h3>\n"; }
  void add(const Code& code) { text_ += "<pre>" + escaped(code.text) + "</pre>\n"; }

  void add(const List& list) {
    text_ += list.kind == List::Kind::findings   ? "<ul class=\"findings\">\n"
             : list.kind == List::Kind::cautions ? "<ul class=\"cautions\">\n"
                                                 : "<ul>\n";
    for (const Text& item : list.items) text_ += "<li>" + line(item) + "</li>\n";
    text_ += "</ul>\n";
  }

  void add(const Table& table) {
    if (table.folded)
      text_ += fmt::format("<details class=\"table\"><summary>{}</summary>\n{}</details>\n",
                           escaped(table.caption), table_html(table));
    else
      text_ += fmt::format(
          "<div class=\"table\"><p class=\"caption\"><b>Table {}.</b> {} "
          "<a href=\"tables/{}.tex\">LaTeX</a></p>\n{}</div>\n",
          ++tables_, escaped(table.caption), table.id, table_html(table));
  }

  void add(const Figure& figure) {
    const bool embedded = embedded_.contains(&figure);
    text_ += "<figure>";
    if (embedded)
      text_ +=
          fmt::format("<img alt=\"{}\" src=\"{}\">", escaped(figure.caption), data_url(figure.svg));
    text_ += fmt::format("<figcaption><b>Figure {}.</b> {}{}", ++figures_, escaped(figure.caption),
                         embedded ? "" : " To keep this page small, it is in a file of its own:");
    for (const auto& [ending, name] : {std::pair("svg", "SVG"), {"pdf", "PDF"}, {"csv", "data"}})
      text_ += fmt::format(" <a href=\"figures/{}.{}\">{}</a>", figure.id, ending, name);
    text_ += "</figcaption></figure>\n";
  }

  std::set<const Figure*> embedded_;
  std::string text_;
  int tables_ = 0;
  int figures_ = 0;
};

}  // namespace

std::string html(const Document& document) {
  std::vector<const Figure*> figures = blocks_of<Figure>(document);
  std::ranges::stable_sort(figures, {}, &Figure::detail);
  std::size_t bytes = Page(document, {}).text().size();
  std::set<const Figure*> embedded;
  for (const Figure* figure : figures) {
    const std::size_t more = data_url(figure->svg).size() + escaped(figure->caption).size();
    if (bytes + more > most_bytes) continue;
    bytes += more;
    embedded.insert(figure);
  }
  return Page(document, std::move(embedded)).text();
}

}  // namespace brood::report
