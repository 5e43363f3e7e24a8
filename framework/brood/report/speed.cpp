#include "brood/report/speed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "brood/core/error.hpp"
#include "brood/records/fields.hpp"
#include "brood/report/anonymous.hpp"
#include "brood/report/wording.hpp"
#include "brood/report/writers/csv.hpp"
#include "brood/statistics/summary.hpp"
#include "brood/system/files.hpp"

namespace brood::report {
namespace {

using records::member;

double number_or(const Json& json, double fallback) {
  return json.is_number() && std::isfinite(json.get<double>()) ? json.get<double>() : fallback;
}

std::string text_or(const Json& json, const std::string& fallback) {
  return json.is_string() ? json.get<std::string>() : fallback;
}

bool is_counter(const std::string& key) {
  static const std::set<std::string> others = {"family_index", "per_family_instance_index",
                                               "repetitions",  "repetition_index",
                                               "threads",      "iterations",
                                               "real_time",    "cpu_time"};
  return !others.contains(key);
}

Timing timing_of(const std::string& name, const std::vector<const Json*>& runs,
                 const std::string& place) {
  static const std::map<std::string, double> units = {
      {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const Json& first = *runs.front();
  Timing timing{name,
                std::max(runs.size(), static_cast<std::size_t>(std::clamp(
                                          number_or(member(first, "repetitions"), 1), 1.0, 1e9)))};
  timing.error = without_folders(
      text_or(member(first, "error_message"), text_or(member(first, "skip_message"), "")));
  const auto median = [&](const std::string& key) {
    std::vector<double> values;
    for (const Json* run : runs)
      if (const double value = number_or(member(*run, key), NAN); !std::isnan(value))
        values.push_back(value);
    return timing.error.empty() ? statistics::median(values) : NAN;
  };
  const auto unit = units.find(text_or(member(first, "time_unit"), ""));
  if (unit == units.end() || (timing.error.empty() && std::isnan(median("real_time"))))
    throw InputError(fmt::format("{}: the benchmark \"{}\" has no real_time or no known time_unit",
                                 place, name));
  timing.seconds = median("real_time") * unit->second;
  timing.cpu_seconds = median("cpu_time") * unit->second;
  for (const auto& item : first.items())
    if (item.value().is_number() && is_counter(item.key()))
      timing.counters.emplace_back(item.key(), median(item.key()));
  return timing;
}

/// 1.23 G for 1,230,000,000.
std::string with_prefix(double value) {
  for (const auto& [size, prefix] : {std::pair(1e12, "T"), {1e9, "G"}, {1e6, "M"}})
    if (value >= size) return rounded(value / size) + prefix;
  return brief(value);
}

/// Google Benchmark writes NaN and Infinity, which JSON lacks.
std::string with_nulls(std::string text) {
  for (const std::string_view word : {"\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"})
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;)
      text.replace(at, word.size(), "\":null");
  return text;
}

/// Repetitions if the file has them; otherwise their median or, failing that, their mean.
int preference(const Json& run) {
  if (member(run, "run_type") != "aggregate") return 3;
  const Json& aggregate = member(run, "aggregate_name");
  return aggregate == "median" ? 2 : aggregate == "mean" ? 1 : 0;
}

}  // namespace

Benchmarks read_benchmarks(const std::filesystem::path& file) {
  const std::string text = with_nulls(read_file(file));
  const Json document =
      text.find("\"benchmarks\"") == std::string::npos ? Json() : parse_json(text, file.string());
  const Json& all = member(document, "benchmarks");
  if (!all.is_array())
    throw InputError(file.string() +
                     ": is neither a folder of results nor Google Benchmark's JSON");

  std::vector<std::string> order;
  std::map<std::string, std::map<int, std::vector<const Json*>>> runs;
  for (const Json& run : all) {
    if (preference(run) == 0) continue;
    const std::string name = text_or(member(run, "run_name"), text_or(member(run, "name"), ""));
    if (!runs.contains(name)) order.push_back(name);
    runs[name][preference(run)].push_back(&run);
  }
  if (order.empty()) throw InputError(file.string() + ": holds no benchmarks");

  Benchmarks benchmarks{file.filename()};
  const Json& context = member(document, "context");
  if (const double cpus = number_or(member(context, "num_cpus"), 0); cpus > 0)
    benchmarks.machine = fmt::format(" on {} CPUs at {} MHz", cpus,
                                     grouped(number_or(member(context, "mhz_per_cpu"), NAN)));
  for (const std::string& name : order)
    benchmarks.timings.push_back(timing_of(name, runs[name].rbegin()->second, file.string()));
  return benchmarks;
}

Section speed_section(const std::vector<Benchmarks>& files) {
  Section section{"speed", "Speed"};
  std::set<std::string> slugs;
  for (const Benchmarks& file : files) {
    Table table{
        "speed-" + unused_slug(std::filesystem::path(file.file_name).stem().string(), slugs),
        fmt::format("The benchmarks in {}{}. Times are for one iteration, and are medians "
                    "over the runs.",
                    file.file_name, file.machine),
        {"Benchmark", "Time", "CPU time", "Runs", "Rates"}};
    for (const Timing& timing : file.timings) {
      std::string rates = timing.error;
      for (const auto& [name, value] : timing.counters) {
        std::string words = name;
        std::ranges::replace(words, '_', ' ');
        if (std::isfinite(value))
          rates += fmt::format("{}{} {}", rates.empty() ? "" : "; ", with_prefix(value), words);
      }
      table.rows.push_back(
          {timing.name, Cell(duration(timing.seconds), timing.seconds),
           Cell(duration(timing.cpu_seconds), timing.cpu_seconds),
           Cell(std::to_string(timing.repetitions), static_cast<double>(timing.repetitions)),
           rates});
    }
    section.blocks.emplace_back(std::move(table));
  }
  return section;
}

std::string speed_csv(const std::vector<Benchmarks>& files) {
  Csv csv{"file", "benchmark", "measure", "value"};
  for (const Benchmarks& file : files)
    for (const Timing& timing : file.timings) {
      csv.add({file.file_name, timing.name, "seconds", timing.seconds});
      csv.add({file.file_name, timing.name, "cpu_seconds", timing.cpu_seconds});
      for (const auto& [name, value] : timing.counters)
        csv.add({file.file_name, timing.name, name, value});
    }
  return csv.text();
}

}  // namespace brood::report
