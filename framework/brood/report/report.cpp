#include "brood/report/report.hpp"

#include "brood/core/error.hpp"
#include "brood/report/anonymous.hpp"
#include "brood/report/compose.hpp"
#include "brood/report/figures/gnuplot.hpp"
#include "brood/report/folder.hpp"
#include "brood/report/tidy.hpp"
#include "brood/report/writers/writers.hpp"
#include "brood/store/collector.hpp"
#include "brood/system/files.hpp"

namespace brood::report {
namespace {

namespace fs = std::filesystem;

void note_missing_figures(Document& document, const std::string& why) {
  document.sections.front().blocks.emplace_back(List{
      List::Kind::cautions,
      {Text("{} They need gnuplot 5.4 or later with its cairo terminals, but brood got this: {}. "
            "Their data and scripts are in the folder figures.",
            {strong("Figures are missing."), why})}});
}

std::vector<std::string> plain_items(const Document& document, List::Kind kind) {
  std::vector<std::string> items;
  for (const List* list : blocks_of<List>(document))
    if (list->kind == kind)
      for (const Text& item : list->items) items.push_back(one_line(item.plain()));
  return items;
}

}  // namespace

Written write_report(const std::vector<fs::path>& inputs, const fs::path& folder,
                     const std::vector<std::string>& focus) {
  std::vector<fs::path> folders;
  std::vector<Benchmarks> benchmarks;
  for (const fs::path& input : inputs) {
    if (fs::exists(input) && !fs::is_directory(input))
      benchmarks.push_back(read_benchmarks(input));
    else
      folders.push_back(input);
  }
  Results results = folders.empty() ? Results{} : collect(folders);
  if (!folders.empty() && results.trials == 0)
    throw InputError(folders.front().string() +
                     ": no trial has finished yet, so there is nothing to report");
  if (!focus.empty()) results.focus_on(focus);
  return write_report(std::move(results), benchmarks, folder);
}

Written write_report(Results results, const std::vector<Benchmarks>& benchmarks,
                     const fs::path& folder) {
  if (results.problems.empty() && benchmarks.empty())
    throw InputError("there is nothing to report");
  anonymise(results);
  const std::vector<Analysis> analyses = analyse(results);
  const Overall overall(analyses);
  Document document = compose(results, analyses, overall, benchmarks);

  std::map<fs::path, std::string> texts;
  if (!analyses.empty()) {
    texts["summary.csv"] = summary_csv(analyses);
    texts["comparisons.csv"] = comparisons_csv(analyses);
  }
  if (!overall.comparisons.empty()) texts["across_problems.csv"] = across_problems_csv(overall);
  if (!benchmarks.empty()) texts["speed.csv"] = speed_csv(benchmarks);
  for (const Table* table : blocks_of<Table>(document))
    if (!table->folded) texts["tables/" + table->id + ".tex"] = with_checksum(latex(*table), '%');

  std::vector<fs::path> files{"report.md", "index.html"};
  for (const auto& [file, text] : texts) files.push_back(file);
  for (Figure* figure : blocks_of<Figure>(document)) {
    figure->script = with_checksum(figure->script, '#');
    for (const char* ending : {".gp", ".csv", ".svg", ".pdf"})
      files.emplace_back("figures/" + figure->id + ending);
  }
  std::vector<fs::path> moved = clear_folder(folder, files);

  for (const auto& [file, text] : texts) write_file(folder / file, text);
  if (const std::string why = draw_figures(blocks_of<Figure>(document), folder / "figures");
      !why.empty())
    note_missing_figures(document, why);
  write_file(folder / "report.md", markdown(document));
  write_file(folder / "index.html", html(document));
  return {folder / "index.html", plain_items(document, List::Kind::findings),
          plain_items(document, List::Kind::cautions), std::move(moved)};
}

}  // namespace brood::report
