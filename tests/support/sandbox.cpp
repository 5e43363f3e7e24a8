#include "support/sandbox.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

#include "brood/core/error.hpp"
#include "brood/system/files.hpp"

namespace brood::testing {

Sandbox::Sandbox() {
  std::string name = std::filesystem::temp_directory_path() / "brood-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Failure("cannot make a temporary folder");
  path_ = name;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Sandbox::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  write_file(path_ / name, content);
  return path_ / name;
}

std::string Sandbox::read(const std::string& name) const { return read_file(path_ / name); }

Completed Sandbox::shell(const std::string& script) const {
  const std::string command = fmt::format(
      "cd '{0}' && export PATH='{1}':\"$PATH\" XDG_CACHE_HOME='{0}/.cache' && "
      "({2}\n) >.stdout 2>.stderr </dev/null",
      path_.string(), std::filesystem::path(BROOD_PROGRAM).parent_path().string(), script);
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), read(".stdout"), read(".stderr")};
}

}  // namespace brood::testing
