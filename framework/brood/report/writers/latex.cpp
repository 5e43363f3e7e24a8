#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "brood/report/wording.hpp"
#include "brood/report/writers/writers.hpp"

namespace brood::report {
namespace {

/// The letters of small type that fit across a page of the standard classes, and a column's gap.
constexpr double line_letters = 74;
constexpr double gap_letters = 1.8;

const std::map<std::string_view, std::string_view> commands = {{"\\", "\\textbackslash{}"},
                                                               {"{", "\\{"},
                                                               {"}", "\\}"},
                                                               {"$", "\\$"},
                                                               {"&", "\\&"},
                                                               {"#", "\\#"},
                                                               {"%", "\\%"},
                                                               {"_", "\\_"},
                                                               {"~", "\\textasciitilde{}"},
                                                               {"^", "\\textasciicircum{}"},
                                                               {"<", "\\textless{}"},
                                                               {">", "\\textgreater{}"},
                                                               {"|", "\\textbar{}"},
                                                               {"\"", "\\texttt{\\char34}"},
                                                               {"`", "\\`{}"},
                                                               {"[", "{[}"},
                                                               {"]", "{]}"},
                                                               {"*", "{*}"},
                                                               {"–", "--"},
                                                               {"…", "\\dots{}"},
                                                               {"∞", "$\\infty$"},
                                                               {"µ", "$\\mu$"},
                                                               {"²", "$^2$"}};

const std::map<std::string_view, std::string_view> greek = {
    {"α", "alpha"}, {"β", "beta"},  {"γ", "gamma"}, {"δ", "delta"},  {"ε", "epsilon"},
    {"η", "eta"},   {"θ", "theta"}, {"κ", "kappa"}, {"λ", "lambda"}, {"μ", "mu"},
    {"π", "pi"},    {"ρ", "rho"},   {"σ", "sigma"}, {"τ", "tau"},    {"φ", "phi"},
    {"χ", "chi"},   {"ω", "omega"}, {"Δ", "Delta"}, {"Σ", "Sigma"}};

/// With `breakable`, a long setting may break after its punctuation.
std::string escaped(const std::string& raw, bool breakable = false) {
  const std::string text = one_line(raw);
  std::string result;
  std::string_view previous;
  std::size_t unbroken = 0;
  for (const std::string_view letter : characters(text)) {
    // Doubled, these would become a dash or a quotation mark.
    if (letter == previous && (letter == "-" || letter == "'" || letter == ",")) result += "{}";
    if (breakable && letter != " " && unbroken >= 8 &&
        (previous == "=" || previous == "," || previous == ":" || previous == "/")) {
      result += "\\allowbreak{}";
      unbroken = 0;
    }
    const auto command = commands.find(letter);
    result += command == commands.end() ? letter : command->second;
    unbroken = letter == " " ? 0 : unbroken + 1;
    previous = letter;
  }
  return result;
}

std::string number(const std::string& text) {
  std::string result;
  for (const char letter : escaped(text))
    result += letter == '-' && text != no_value ? "$-$" : std::string(1, letter);
  return result;
}

char32_t code_point(std::string_view letter) {
  char32_t code = static_cast<unsigned char>(letter[0]) & (0x7F >> letter.size());
  for (const char byte : letter.substr(1)) code = code << 6 | (byte & 0x3F);
  return code;
}

/// pdfLaTeX stops at a character that the document has not set up. These lines give each one a
/// stand-in unless it has been; XeLaTeX and LuaLaTeX never look at them.
std::string stand_ins(const std::string& body) {
  std::set<std::string_view> letters;
  for (const std::string_view letter : characters(body))
    if (letter.size() > 1) letters.insert(letter);
  // Some accented letters and quotation marks do not exist in LaTeX's default font encoding.
  const auto is_latin = [](std::string_view letter) {
    return code_point(letter) < 0x2E0 || (code_point(letter) >> 6) == (0x2018 >> 6);
  };
  std::string lines;
  if (std::ranges::any_of(letters, is_latin))
    lines =
        "\\ifdefined\\Umathcode\\else\\def\\encodingdefault{T1}\\fontencoding{T1}"
        "\\selectfont\\fi\n";
  for (const std::string_view letter : letters) {
    const auto name = greek.find(letter);
    lines += fmt::format(
        "\\expandafter\\providecommand\\csname u8:\\detokenize{{{}}}\\endcsname{{{}}}\n", letter,
        name != greek.end() ? fmt::format("\\ensuremath{{\\{}}}", name->second)
                            : fmt::format("[U+{:04X}]", static_cast<unsigned>(code_point(letter))));
  }
  return lines;
}

double letters_in(const std::string& text) { return static_cast<double>(characters(text).size()); }

/// A heading of several words goes on two lines if it is wider than its numbers.
std::vector<std::string> heading_lines(const Table& table, std::size_t column) {
  const std::string& heading = table.columns[column];
  if (!table.subheadings.empty() && !table.subheadings[column].empty())
    return {heading, table.subheadings[column]};
  const std::size_t space = heading.find(' ', heading.size() / 4);
  if (!table.is_numeric(column) || space == std::string::npos) return {heading};
  return {heading.substr(0, space), heading.substr(space + 1)};
}

std::string stacked(const std::string& upper, const std::string& lower, char anchor) {
  return fmt::format("\\begin{{tabular}}[{}]{{@{{}}r@{{}}}}{}\\\\{}\\end{{tabular}}", anchor, upper,
                     lower);
}

/// How the table fits the line: intervals go under their numbers if they must, and then the widest
/// text columns wrap.
struct Layout {
  explicit Layout(const Table& table) {
    std::vector<double> widths = measure(table);
    stack_notes = total(widths) > line_letters;
    widths = measure(table);
    double limit = line_letters;
    const auto limited = [&] {
      std::vector<double> cut = widths;
      for (std::size_t i = 0; i < cut.size(); ++i)
        if (!table.is_numeric(i)) cut[i] = std::min(cut[i], limit);
      return cut;
    };
    while (limit > 17 && total(limited()) > line_letters) --limit;
    const double overrun = total(limited()) / line_letters;
    size = overrun <= 1 ? "small" : overrun <= 1.07 ? "footnotesize" : "scriptsize";
    if (overrun > 1.07) padding = 2;
    for (std::size_t i = 0; i < widths.size(); ++i)
      wraps.push_back(!table.is_numeric(i) && widths[i] > limit);
    wrapped_em = limit * 0.5;
  }

  static double total(const std::vector<double>& widths) {
    return std::accumulate(widths.begin(), widths.end(),
                           gap_letters * static_cast<double>(widths.size() - 1));
  }

  std::vector<double> measure(const Table& table) const {
    std::vector<double> widths(table.columns.size());
    for (std::size_t i = 0; i < widths.size(); ++i) {
      for (const std::string& line : heading_lines(table, i))
        widths[i] = std::max(widths[i], letters_in(line));
      for (const auto& row : table.rows) {
        const double text = letters_in(row[i].text) * (row[i].strong ? 1.2 : 1.05);
        const double note = letters_in(row[i].note) * (row[i].value ? 0.8 : 1.1);
        widths[i] =
            std::max(widths[i], stack_notes && row[i].value ? std::max(text, note) : text + note);
      }
    }
    return widths;
  }

  bool stack_notes = false;
  const char* size = "small";
  int padding = 4;  ///< Points on each side of a column.
  std::vector<bool> wraps;
  double wrapped_em = 0;
};

std::string cell_text(const Cell& cell, const Layout& layout, bool wraps) {
  std::string text = cell.value ? number(cell.text) : escaped(cell.text, wraps);
  if (cell.strong) text = "\\textbf{" + text + "}";
  if (cell.note.empty()) return text;
  if (!cell.value) return text + " (" + escaped(cell.note) + ")";
  const std::string note = "{\\scriptsize " + number(cell.note) + "}";
  return layout.stack_notes ? stacked(text, note, 't') : text + " " + note;
}

std::string tabular(const Table& table, const Layout& layout) {
  std::string alignment;
  std::vector<std::string> headings;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const bool numeric = table.is_numeric(i);
    alignment += layout.wraps[i] ? fmt::format("p{{{:.1f}em}}", layout.wrapped_em)
                 : numeric       ? "r"
                                 : "l";
    const auto lines = heading_lines(table, i);
    headings.push_back(lines.size() == 1 ? escaped(lines[0])
                                         : stacked(escaped(lines[0]), escaped(lines[1]), 'b'));
  }
  std::string result =
      fmt::format("\\begin{{tabular}}{{@{{}}{}@{{}}}}\n\\toprule\n{} \\\\\n\\midrule\n", alignment,
                  fmt::join(headings, " & "));
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string text = cell_text(row[i], layout, layout.wraps[i]);
      if (i > 0) result += " & ";
      // The braces keep a row that starts with "(" from being read as a rule's argument.
      result += layout.wraps[i]         ? "\\raggedright " + text
                : text.starts_with('(') ? "{}" + text
                                        : text;
    }
    result += layout.wraps.back() ? " \\tabularnewline\n" : " \\\\\n";
    const bool is_tall = layout.stack_notes && std::ranges::any_of(row, [](const Cell& cell) {
                           return !cell.note.empty();
                         });
    if (is_tall && &row != &table.rows.back()) result += "\\addlinespace[2pt]\n";
  }
  return result + "\\bottomrule\n\\end{tabular}\n";
}

}  // namespace

std::string latex(const Table& table) {
  const Layout layout(table);
  // The list of tables is set without the stand-ins, so its entry is the ASCII id.
  const std::string body = fmt::format(
      "\\caption[{0}]{{{1}}}\n\\label{{tab:{0}}}\n\\smallskip\n\\{2}\n\\setlength{{\\tabcolsep}}{{"
      "{4}pt}}\n{3}",
      table.id, escaped(table.caption), layout.size, tabular(table, layout), layout.padding);
  return fmt::format(
      "% Needs \\usepackage{{booktabs}}. In two columns, change table to table*.\n"
      "\\begin{{table}}[htbp]\n\\centering\n{}{}\\end{{table}}\n",
      stand_ins(body), body);
}

}  // namespace brood::report
