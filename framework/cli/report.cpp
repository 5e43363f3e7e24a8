#include "brood/report/report.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"

namespace brood::cli {
namespace {

int report_main(const Arguments& arguments) {
  po::options_description options("Options", 100);
  options.add_options()(
      "out", po::value<std::string>()->value_name("DIR")->default_value("report"),
      "the folder to write; an earlier report there is replaced, and other files are left alone")(
      "focus", po::value<std::vector<std::string>>()->value_name("METHOD"),
      "test this method, label or operator against every other, and lead with it; may be repeated "
      "(default: whatever uses a plugin)");
  po::variables_map given;
  const Arguments inputs =
      parse(arguments,
            "Usage: brood report RESULTS... [--out DIR] [--focus METHOD]\n\n"
            "Writes a page, Markdown, LaTeX tables, figures and CSV. Each of RESULTS is a folder\n"
            "that brood sweep wrote, or a JSON file from Google Benchmark.",
            options, given, 1, arguments.size());
  const report::Written written = report::write_report(
      {inputs.begin(), inputs.end()}, given["out"].as<std::string>(),
      given.count("focus") != 0 ? given["focus"].as<Arguments>() : Arguments());
  for (const std::string& finding : written.findings) fmt::print("{}\n\n", finding);
  std::fflush(stdout);
  for (const std::string& caution : written.cautions)
    fmt::print(stderr, "Caution: {}\n\n", caution);
  for (const std::filesystem::path& file : written.moved)
    fmt::print(stderr, "Your edited version is now at {}\n", file.string());
  fmt::print("The report is at {}\n", written.page.string());
  return 0;
}

const Command command(30, "report", "turn results into a page, tables and figures", report_main);

}  // namespace
}  // namespace brood::cli
