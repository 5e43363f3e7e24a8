#pragma once

// All that a plugin includes. docs/operators.md is the tutorial.

#include <algorithm>
#include <cmath>

#include "brood/core/assignment.hpp"
#include "brood/core/error.hpp"
#include "brood/core/heartbeat.hpp"
#include "brood/core/vectors.hpp"
#include "brood/sdk/defaults.hpp"
#include "brood/sdk/entry_point.hpp"
#include "brood/sdk/noise.hpp"
#include "brood/sdk/probing.hpp"
#include "brood/sdk/registry.hpp"
#include "brood/sdk/requirements.hpp"
#include "brood/sdk/sampling.hpp"
#include "brood/sdk/scratch.hpp"
#include "brood/sdk/step_size.hpp"
#include "brood/sdk/survival.hpp"
