#include "brood/store/record_table.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "brood/store/plain_text.hpp"
#include "brood/store/results.hpp"

namespace brood {
namespace {

using Cells = std::map<std::string, const Json*>;

void flatten(const Json& object, const std::string& prefix, Cells& cells) {
  for (const auto& [key, value] : object.items()) {
    if (prefix.empty() && (key == "curve" || key == "format" || key == "directions")) continue;
    if (prefix == "config." && key == "sources") continue;
    if (value.is_object())
      flatten(value, prefix + key + ".", cells);
    else if (!value.is_null())
      cells[prefix + key] = &value;
  }
}

Cells cells_of(const Json& record) {
  Cells cells;
  flatten(record, "", cells);
  return cells;
}

/// What identifies a trial comes first, then its scores, then its settings.
std::vector<std::string> arrange(std::set<std::string> found) {
  std::vector<std::string> columns{
      "trial", "problem",     "label",      "method",    "stage",   "seed",        "status",
      "error", "evaluations", "iterations", "solved_at", "seconds", "cpu_seconds", "fingerprint"};
  for (const std::string& column : columns) found.erase(column);
  for (const char* prefix : {"train.", "validation.", "test.", "varied.", "config.", ""}) {
    const auto matches = [&](const std::string& column) { return column.starts_with(prefix); };
    std::ranges::copy_if(found, std::back_inserter(columns), matches);
    std::erase_if(found, matches);
  }
  return columns;
}

/// A pass of its own, so that memory does not grow with the records.
std::vector<std::string> columns_of(const std::vector<std::filesystem::path>& folders) {
  std::set<std::string> found;
  read_results(folders, [&](const Json& record) {
    for (const auto& cell : cells_of(record)) found.insert(cell.first);
  });
  return arrange(std::move(found));
}

}  // namespace

Json results_table(const std::vector<std::filesystem::path>& folders) {
  Json table = Json::array();
  for (const std::string& column : columns_of(folders))
    table.push_back(Json::array({column, Json::array()}));
  read_results(folders, [&](const Json& record) {
    const Cells cells = cells_of(record);
    for (Json& column : table) {
      const auto cell = cells.find(column[0].get_ref<const std::string&>());
      column[1].push_back(cell == cells.end() ? Json() : *cell->second);
    }
  });
  return table;
}

void write_results_csv(const std::vector<std::filesystem::path>& folders, std::ostream& out) {
  const std::vector<std::string> columns = columns_of(folders);
  for (const std::string& column : columns)
    out << csv_text(column) << (&column == &columns.back() ? '\n' : ',');
  read_results(folders, [&](const Json& record) {
    const Cells cells = cells_of(record);
    for (const std::string& column : columns) {
      if (const auto cell = cells.find(column); cell != cells.end()) {
        const Json& value = *cell->second;
        out << (value.is_number() ? value.dump() : csv_text(to_text(value_of(value))));
      }
      out << (&column == &columns.back() ? '\n' : ',');
    }
  });
}

}  // namespace brood
