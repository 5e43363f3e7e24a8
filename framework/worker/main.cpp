// brood-worker LIBRARY DESCRIPTOR is the process in which the library runs plugins. It loads the
// library instead of linking to it, so that building the library can build this too.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("brood-worker is started by brood, and not by hand\n", stderr);
    return 2;
  }
  void* library = dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL);
  void* serve = library != nullptr ? dlsym(library, "brood_serve_jobs") : nullptr;
  if (serve == nullptr) {
    std::fprintf(stderr, "brood-worker: %s\n", dlerror());
    return 1;
  }
  return reinterpret_cast<int (*)(int)>(serve)(std::atoi(argv[2]));
}
