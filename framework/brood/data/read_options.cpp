#include "brood/data/read_options.hpp"

#include <fmt/format.h>

#include <array>

#include "brood/core/error.hpp"
#include "brood/data/cells.hpp"

namespace brood {
namespace {

constexpr std::array<std::pair<char, std::string_view>, 5> separators{
    {{',', "comma"}, {';', "semicolon"}, {'\t', "tab"}, {' ', "space"}, {'|', "bar"}}};

}  // namespace

void ReadOptions::declare(Parameters& parameters) {
  parameters.add("missing", missing, "cells that mark a missing value, besides empty, NA and ?");
  parameters.add("encoding", encoding, "the file's text encoding, such as windows-1252 or utf-16");
  parameters.add("separator", separator, "auto, comma, semicolon, tab, space, or one character");
  parameters.add_choice("header", header, {"auto", "yes", "no"},
                        "whether the table starts with column names");
  parameters.add("skip_lines", skip_lines, {0, 1e9}, "lines to pass over at the top of the file");
  parameters.add_choice("decimal", decimal, {"auto", "point", "comma"}, "the decimal mark");
  parameters.add_choice("date_order", date_order, {"auto", "day_first", "month_first"},
                        "how to read a date such as 01/02/2024");
  parameters
      .add_choice("format", format, {"auto", "delimited", "arff", "libsvm", "fann"},
                  "the kind of file")
      .neutral = std::string("auto");
}

std::string separator_name(char separator) {
  for (const auto& [known, name] : separators)
    if (separator == known) return std::string(name);
  return {separator};
}

char separator_named(const std::string& name) {
  for (const auto& [separator, known] : separators)
    if (name == known) return separator;
  if (name == "\\t") return '\t';
  if (name.size() == 1 && name.find_first_of("\"\r\n") == name.npos && name[0] != 0) return name[0];
  throw InputError(
      fmt::format("the separator must be auto, comma, semicolon, tab, space, bar or one "
                  "character, not {}",
                  quote_cell(name)),
      "separator");
}

}  // namespace brood
