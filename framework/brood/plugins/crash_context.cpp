#include "brood/plugins/crash_context.hpp"

namespace brood {

const std::string*& CrashContext::innermost() {
  thread_local const std::string* text = nullptr;
  return text;
}

}  // namespace brood
