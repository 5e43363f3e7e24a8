#include "brood/problems/python_host.hpp"

#include "brood/core/error.hpp"

namespace brood {
namespace {

const PythonHost* host_of_process = nullptr;

}  // namespace

void set_python_host(const PythonHost& host) { host_of_process = &host; }

bool has_python_host() { return host_of_process != nullptr; }

const PythonHost& python_host(const std::string& subject) {
  if (!has_python_host())
    throw InputError(subject +
                     " needs Python, which this program lacks; use the brood command that `pip "
                     "install` gives (see docs/python.md)");
  return *host_of_process;
}

}  // namespace brood
