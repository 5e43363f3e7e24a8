#include "brood/report/figures/gnuplot.hpp"

#include <algorithm>
#include <future>

#include "brood/core/error.hpp"
#include "brood/report/anonymous.hpp"
#include "brood/report/wording.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"
#include "brood/system/process.hpp"

namespace brood::report {
namespace {

/// One process draws many figures, because loading fonts takes longer than drawing one.
std::string draw_batch(const std::vector<Figure*>& figures, const std::filesystem::path& folder) {
  std::vector<std::string> command = {"gnuplot", "--default-settings"};
  for (const Figure* figure : figures) {
    // The script first: it is how a later report knows the other three files.
    write_file(folder / (figure->id + ".gp"), figure->script);
    write_file(folder / (figure->id + ".csv"), figure->csv);
    command.push_back(figure->id + ".gp");
  }
  ProcessResult result;
  try {
    result = run_process(command, folder);
  } catch (const Failure& error) {
    return error.what();
  }
  if (result.status != 0) {
    result.output.erase(result.output.find_last_not_of(" \n") + 1);
    const std::string last_line = result.output.substr(result.output.rfind('\n') + 1);
    return "gnuplot ended with status " + std::to_string(result.status) + " " +
           abridged(without_folders(last_line), 200);
  }
  for (Figure* figure : figures) figure->svg = read_file(folder / (figure->id + ".svg"));
  return {};
}

}  // namespace

std::string draw_figures(const std::vector<Figure*>& figures, const std::filesystem::path& folder) {
  constexpr std::size_t least_in_batch = 8;
  const std::size_t count =
      std::min(default_threads(), (figures.size() + least_in_batch - 1) / least_in_batch);
  std::vector<std::vector<Figure*>> batches(count);
  for (std::size_t i = 0; i < figures.size(); ++i)
    batches[i * count / figures.size()].push_back(figures[i]);
  std::vector<std::future<std::string>> running;
  running.reserve(count);
  for (const auto& batch : batches)
    running.push_back(std::async(std::launch::async, draw_batch, batch, folder));
  std::string trouble;
  for (auto& batch : running)
    if (std::string own = batch.get(); trouble.empty()) trouble = std::move(own);
  return trouble;
}

}  // namespace brood::report
