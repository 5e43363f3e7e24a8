#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/problems/functions/batch_task.hpp"

namespace brood {

class Registry;

/// What the library asks of Python, which it never links to. The Python package provides it to the
/// process that imports it. Any thread may call it. A Python exception becomes a Failure.
class PythonHost {
 public:
  virtual ~PythonHost() = default;

  /// Starts a worker process that has a host too. See WorkerProcess.
  virtual std::vector<std::string> worker_command() const = 0;

  /// A plugin's code as it was at one moment, in a form that a worker can load.
  struct Snapshot {
    std::string hash;
    std::string bytes;
  };
  /// Of a .py file, and of the modules of the user's that it imports. It runs none of them.
  virtual Snapshot read_plugin(const std::filesystem::path& path) const = 0;
  virtual void add_components(Registry& registry, std::string_view snapshot) const = 0;

  /// What the package's function `name` ("module.function") returns for these keyword arguments.
  virtual BatchFitness make_fitness(const std::string& name, const Json& arguments) const = 0;
};

/// Call it once, before any other thread uses the library. The host must outlive all such use.
void set_python_host(const PythonHost& host);
bool has_python_host();
/// Throws an InputError, which starts with `subject`, if the process has none.
const PythonHost& python_host(const std::string& subject);

}  // namespace brood
