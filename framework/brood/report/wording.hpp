#pragma once

#include "brood/store/wording.hpp"

namespace brood::report {

// A report is a view of the store's results, in the store's words.
using namespace store;

}  // namespace brood::report
