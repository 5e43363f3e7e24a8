#include "bindings.hpp"
#include "brood/core/heartbeat.hpp"
#include "brood/jobs/serve.hpp"
#include "brood/plugins/listing.hpp"
#include "brood/plugins/loader.hpp"
#include "brood/problems/python_host.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"
#include "cli/program.hpp"
#include "components.hpp"

namespace brood::python {
namespace {

namespace fs = std::filesystem;

class Host final : public PythonHost {
 public:
  std::vector<std::string> worker_command() const override {
    return with_python([] { return json_from(from_package("_command", "worker_command")()); });
  }

  Snapshot read_plugin(const fs::path& path) const override {
    return with_python([&] {
      const nb::object read = from_package("_plugins", "read")(path);
      return Snapshot{text_of(read[0]), std::string(view_of(nb::bytes(read[1])))};
    });
  }

  void add_components(Registry& registry, std::string_view snapshot) const override {
    with_python([&] {
      python::add_components(registry, from_package("_plugins", "load")(bytes_object(snapshot)));
    });
  }

  BatchFitness make_fitness(const std::string& name, const Json& arguments) const override {
    const std::size_t dot = name.find('.');
    return vector_fitness(with_python([&] {
      const nb::object make = from_package(name.substr(0, dot).c_str(), name.c_str() + dot + 1);
      try {
        return hold(make(**object_of(arguments)));
      } catch (const nb::python_error& error) {
        if (error.matches(PyExc_ImportError)) throw InputError(text_of(nb::str(error.value())));
        throw;
      }
    }));
  }
};

void bind_registry(nb::module_& module) {
  nb::class_<Registry>(module, "Registry")
      .def("__init__", [](Registry* registry) { new (registry) Registry(builtin_registry()); })
      .def("load_plugin",
           [](Registry& registry, const fs::path& path) {
             without_python([&] { load_plugin(registry, path); });
           })
      .def("add",
           [](Registry& registry, nb::handle components, const fs::path& path,
              const std::string& hash, const nb::bytes& snapshot) {
             add_python_plugin(registry, {path, hash}, view_of(snapshot),
                               [&](Registry& added) { add_components(added, components); });
           })
      .def("listing", [](const Registry& registry, const std::string& kind) {
        const auto only = kind.empty() ? std::nullopt : std::optional(kind_named(kind));
        return object_of(listing(sorted_entries(registry, only)));
      });
}

}  // namespace
}  // namespace brood::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it
NB_MODULE(_core, module) {
  using namespace brood;
  using namespace brood::python;
  // A notebook's variables, and so their searches and models, may outlive the interpreter.
  nb::set_leak_warnings(false);
  translate_exceptions();
  set_python_host(*new Host);

  module.def("version", &version);
  module.def("use_simd", &use_simd);
  module.def("heartbeat", [] { heartbeat(); });
  module.def("hash_bytes", [](const nb::bytes& bytes) { return hash_bytes(view_of(bytes)); });
  module.def("run_program", [](nb::handle arguments) {
    const std::vector<std::string> words = json_from(arguments);
    return without_python([&] { return cli::run_program(words); });
  });
  module.def("serve_jobs",
             [](int descriptor) { return without_python([&] { return serve_jobs(descriptor); }); });
  bind_registry(module);
  bind_networks(module);
  bind_training(module);
  bind_search(module);
  bind_models(module);
  bind_studies(module);
}
