#include "brood/report/report.hpp"

#include "brood/core/error.hpp"
#include "brood/report/collector.hpp"
#include "brood/report/compose.hpp"
#include "brood/report/figures/gnuplot.hpp"
#include "brood/report/tidy.hpp"
#include "brood/report/writers/writers.hpp"
#include "brood/system/files.hpp"

namespace brood::report {
namespace {

namespace fs = std::filesystem;

Study read_study(const std::vector<fs::path>& folders) {
  Collector collector;
  const auto infos = read_results(folders, [&](const Json& record) { collector.add(record); });
  Study study = std::move(collector).finish(infos);
  if (study.trials == 0)
    throw InputError(folders.front().string() +
                     ": no trial has finished yet, so there is nothing to report");
  return study;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder, error) && !fs::is_directory(folder, error))
    throw InputError(folder.string() + ": is a file, but the report needs a folder there");
  fs::create_directories(folder, error);
  if (error) throw Failure(folder.string() + ": cannot make the folder: " + error.message());
}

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

Written write_report(const std::vector<fs::path>& inputs, const fs::path& folder) {
  std::vector<fs::path> folders;
  std::vector<Benchmarks> benchmarks;
  for (const fs::path& input : inputs) {
    if (fs::exists(input) && !fs::is_directory(input))
      benchmarks.push_back(read_benchmarks(input));
    else
      folders.push_back(input);
  }
  return write_report(folders.empty() ? Study{} : read_study(folders), benchmarks, folder);
}

Written write_report(const Study& study, const std::vector<Benchmarks>& benchmarks,
                     const fs::path& folder) {
  if (study.problems.empty() && benchmarks.empty()) throw InputError("there is nothing to report");
  for (const fs::path& needed : {folder, folder / "tables", folder / "figures"})
    make_folder(needed);
  std::vector<Analysis> analyses;
  analyses.reserve(study.problems.size());
  for (const ProblemResults& problem : study.problems) analyses.emplace_back(problem, study);
  Document document = compose(study, analyses, benchmarks);

  if (!analyses.empty()) {
    write_file(folder / "summary.csv", summary_csv(analyses));
    write_file(folder / "comparisons.csv", comparisons_csv(analyses));
  }
  if (!benchmarks.empty()) write_file(folder / "speed.csv", speed_csv(benchmarks));
  for (const Table* table : blocks_of<Table>(document))
    if (!table->folded) write_file(folder / "tables" / (table->id + ".tex"), latex(*table));
  if (const std::string why = draw_figures(blocks_of<Figure>(document), folder / "figures");
      !why.empty())
    note_missing_figures(document, why);
  write_file(folder / "report.md", markdown(document));
  write_file(folder / "index.html", html(document));
  return {folder / "index.html", plain_items(document, List::Kind::findings),
          plain_items(document, List::Kind::cautions)};
}

}  // namespace brood::report
