// One run: brood.train and brood.Search.

#include "bindings.hpp"
#include "brood/model/model.hpp"
#include "brood/run/checkpoint.hpp"
#include "brood/run/describe.hpp"
#include "brood/run/search.hpp"
#include "brood/run/train_options.hpp"
#include "brood/system/machine.hpp"

namespace brood::python {
namespace {

namespace fs = std::filesystem;

/// The fields of brood.Progress. The population is empty unless it is asked for.
nb::dict fields_of(const Progress& progress, std::size_t genes, bool with_population) {
  const Population population = with_population ? progress.population : Population();
  nb::dict fields;
  fields["generation"] = progress.iterations;
  fields["evaluations"] = progress.evaluations;
  fields["fraction"] = progress.fraction;
  fields["loss"] = progress.loss;
  fields["genes"] = array_of<double>(progress.best);
  fields["population"] = matrix_of<float>(population, population.size(),
                                          population.size() > 0 ? population[0].size() : genes);
  fields["losses"] = array_of<double>(population.exact_losses());
  return fields;
}

/// A finished run.
struct Trained {
  Outcome outcome;
  std::string summary;
};

class Training {
 public:
  Training(Registry registry, const Json& options, bool has_plugins)
      : registry_(std::move(registry)), call_(options, has_plugins), plan_(call_.plan(registry_)) {}

  std::string description() const { return describe(plan_); }
  std::vector<std::string> warnings() const { return call_.warnings(plan_); }

  /// `how` has the options of `brood train` that change no result. `tick`, `watch` and `warn` are
  /// called on this thread, and `watch` may be None.
  Trained run(const Json& how, nb::handle tick, nb::handle watch, nb::handle warn) const {
    Interruptions python;
    std::atomic<bool> enough = false;
    RunOptions options = options_of(how);
    options.stop = &python.stop();
    options.finish_early = &enough;
    options.warn = [&](const std::string& text) { python.call([&] { warn(text_object(text)); }); };
    options.observer = [&](const Progress& now) {
      python.poll([&] { tick(now.fraction, now.loss); });
      if (watch.is_none() || enough) return;
      python.call(
          [&] { enough = nb::cast<bool>(watch(fields_of(now, plan_.facts.weights, true))); });
    };

    Trained trained{without_python([&] { return brood::run(plan_, call_.seed, options); })};
    python.rethrow();
    if (trained.outcome.exception) std::rethrow_exception(trained.outcome.exception);
    release_checkpoint(options.checkpoint);
    trained.summary = describe(plan_, trained.outcome);
    if (const std::string text = call_.difference(trained.outcome); !text.empty())
      warn(text_object(text));
    return trained;
  }

 private:
  RunOptions options_of(const Json& how) const {
    const fs::path checkpoint = how.value("checkpoint", "");
    RunOptions options{
        .threads = how.contains("threads") ? checked_threads(how["threads"]) : default_threads(),
        .checkpoint = checkpoint,
        .checkpoint_seconds = how.at("checkpoint_seconds"),
        .survive_edits = true,
        .keep_population = how.at("keep_population"),
        .final_checkpoint = checkpoint};
    if (options.keep_population) require_population(plan_);
    std::vector<fs::path> in_use = call_.inputs(plan_);
    in_use.push_back(checkpoint);
    if (how.contains("out")) check_model_output(how["out"].get<std::string>(), in_use);
    return options;
  }

  Registry registry_;
  TrainCall call_;
  Plan plan_;
};

/// A Search that refuses a call from a second thread, or from one of its own operators.
class LockedSearch {
 public:
  LockedSearch(const Bounds& bounds, const TrainCall& call, Registry registry, std::size_t threads)
      : search_(bounds, call.request, call.seed, std::move(registry), threads) {}

  /// Returns convert(work(search)). Only `convert` has the GIL.
  template <class Work, class Convert>
  auto use(const Work& work, const Convert& convert) {
    if (std::exchange(in_use_, true)) throw InputError("this search is busy with another call");
    const std::unique_ptr<bool, void (*)(bool*)> freed(&in_use_, [](bool* flag) { *flag = false; });
    return convert(without_python([&] { return work(search_); }));
  }
  const Plan& plan() const { return search_.plan(); }

 private:
  Search search_;
  bool in_use_ = false;  ///< The GIL guards it.
};

void make_search(LockedSearch* place, const Registry& registry, const std::vector<double>& lower,
                 const std::vector<double>& upper, nb::handle options, std::int64_t threads) {
  Json given = json_from(options);
  given["problem"] = "scored_by_caller";
  without_python([&] {
    new (place) LockedSearch({lower, upper}, {given, true}, registry, checked_threads(threads));
  });
}

nb::object ask(LockedSearch& locked, bool as_floats) {
  return locked.use([](Search& search) { return &search.ask(); },
                    [&](const Matrix* genes) {
                      return as_floats ? matrix_of<float>(*genes, genes->rows(), genes->columns())
                                       : matrix_of<double>(*genes, genes->rows(), genes->columns());
                    });
}

void tell(LockedSearch& locked, nb::handle losses) {
  const Buffer<const double> buffer(losses);
  locked.use([&](Search& search) { return search.tell(buffer.items()), true; }, std::identity());
}

nb::dict progress(LockedSearch& locked, bool with_population) {
  return locked.use([](Search& search) { return search.progress(); },
                    [&](const Progress& now) {
                      return fields_of(now, locked.plan().facts.weights, with_population);
                    });
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<Trained>(module, "Trained")
      .def("record", [](const Trained& run) { return object_of(run.outcome.record); })
      .def("summary", [](const Trained& run) { return text_object(run.summary); })
      .def("genes", [](const Trained& run) { return array_of<double>(run.outcome.weights); })
      .def("model_text", [](const Trained& run, nb::handle record) {
        const Outcome& outcome = run.outcome;
        return bytes_object(model_text("the run", outcome.layout, outcome.weights, outcome.encoding,
                                       json_from(record),
                                       {outcome.population, outcome.population_losses}));
      });

  nb::class_<Training>(module, "Training")
      .def("__init__",
           [](Training* place, const Registry& registry, nb::handle options, bool has_plugins) {
             const Json given = json_from(options);
             without_python([&] { new (place) Training(registry, given, has_plugins); });
           })
      .def("description", [](const Training& own) { return text_object(own.description()); })
      .def("warnings", [](const Training& own) { return object_of(own.warnings()); })
      .def(
          "run",
          [](const Training& own, nb::handle how, nb::handle tick, nb::handle watch,
             nb::handle warn) { return own.run(json_from(how), tick, watch, warn); },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

void bind_search(nb::module_& module) {
  nb::class_<LockedSearch>(module, "Search")
      .def("__init__", make_search)
      .def("ask", ask)
      .def("tell", tell)
      .def("progress", progress)
      .def("evaluations",
           [](LockedSearch& locked) {
             return locked.use([](Search& search) { return search.progress(); },
                               [](const Progress& now) { return now.evaluations; });
           })
      .def("config", [](const LockedSearch& locked) { return object_of(locked.plan().config); })
      .def("over",
           [](LockedSearch& locked) {
             return locked.use([](Search& search) { return search.over(); },
                               [](bool over) { return over; });
           })
      .def("save",
           [](LockedSearch& locked) {
             return locked.use([](Search& search) { return search.save(); }, bytes_object);
           })
      .def("restore", [](LockedSearch& locked, const nb::bytes& state) {
        const std::string_view bytes = view_of(state);
        locked.use([&](Search& search) { return search.restore(bytes), true; }, std::identity());
      });
}

}  // namespace brood::python
