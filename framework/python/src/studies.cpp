// Sweeps, their results and reports, and the commands for plugins.

#include "bindings.hpp"
#include "brood/plugins/check.hpp"
#include "brood/plugins/components_to_check.hpp"
#include "brood/plugins/scaffold.hpp"
#include "brood/report/report.hpp"
#include "brood/run/train_options.hpp"
#include "brood/store/record_table.hpp"
#include "brood/store/status.hpp"
#include "brood/sweep/sweep.hpp"

namespace brood::python {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

SweepOptions options_of(const Json& how) {
  SweepOptions options{.out = how.value("out", ""),
                       .threads = how.contains("threads") ? checked_threads(how["threads"]) : 0,
                       .retry_failed = how.at("retry_failed"),
                       .keep_models = how.at("keep_models"),
                       .checkpoint_seconds = how.at("checkpoint_seconds"),
                       .stall_seconds = how.value("stall_seconds", 0.0),
                       .follow_launcher = !how.contains("shard"),
                       .keep_states = how.at("keep_states"),
                       .text = how.value("text", "")};
  if (how.contains("shard")) options.shard = parse_shard(how["shard"]);
  return options;
}

nb::object sweep(const Registry& registry, const fs::path& experiment, nb::handle how,
                 nb::handle tick, nb::handle announce) {
  Interruptions python;
  SweepOptions options = options_of(json_from(how));
  options.stop = &python.stop();
  options.announce = [&](const std::string& text) {
    python.call([&] { announce(text_object(text)); });
  };
  options.observer = [&](const SweepProgress& now) {
    python.poll([&] { tick(now.fraction, now.done, now.total, now.failed); });
  };
  const SweepResult result =
      without_python([&] { return run_sweep(experiment, options, registry); });
  python.rethrow();
  Json json = result.json();
  json.update(
      {{"leader", result.leader}, {"summary", result.summary()}, {"warnings", result.warnings()}});
  return object_of(json);
}

nb::object forecast(const Registry& registry, const fs::path& experiment, nb::handle how) {
  const SweepOptions options = options_of(json_from(how));
  const SweepForecast result =
      without_python([&] { return forecast_sweep(experiment, options, registry); });
  return nb::make_tuple(object_of(result.json()), text_object(result.summary()));
}

nb::object records(const Folders& folders) {
  nb::list all;
  read_results(folders, [&](const Json& record) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    all.append(object_of(record));
  });
  return all;
}

nb::object write_report(const Folders& inputs, const fs::path& out,
                        const std::vector<std::string>& focus) {
  const report::Written written =
      without_python([&] { return report::write_report(inputs, out, focus); });
  return nb::make_tuple(written.page, object_of(written.findings), object_of(written.cautions),
                        written.moved);
}

nb::object check(Registry& registry, nb::handle given) {
  const std::vector<std::string> words = json_from(given);
  Json findings = Json::array();
  without_python([&] {
    for (const auto& [kind, spec] : components_to_check(registry, words)) {
      const std::string title = name_of(kind) + " " + spec.name;
      check_component(registry, kind, spec, [&](const Finding& finding) {
        const bool kept = finding.verdict != Finding::Verdict::broken;
        findings.push_back({title, finding.rule, kept, finding.detail});
        with_python([] {
          if (PyErr_CheckSignals() != 0) throw nb::python_error();
        });
      });
    }
  });
  return object_of(findings);
}

}  // namespace

void bind_studies(nb::module_& module) {
  module.def("sweep", sweep);
  module.def("forecast", forecast);
  module.def("records", records);
  module.def("results_table", [](const Folders& folders) {
    return object_of(without_python([&] { return results_table(folders); }));
  });
  module.def("status", [](const Folders& folders) {
    const Status status = without_python([&] { return read_status(folders); });
    return nb::make_tuple(object_of(status.json()), text_object(status.text()));
  });
  module.def("write_report", write_report);
  module.def("check", check);
  module.def("write_scaffold", [](const std::string& kind, const std::string& name,
                                  const fs::path& folder, const std::string& extension) {
    const Scaffold scaffold = write_scaffold(kind, name, folder, extension);
    return nb::make_tuple(scaffold.source, scaffold.experiment);
  });
}

}  // namespace brood::python
