#pragma once

#include "brood/core/json.hpp"
#include "cli/command.hpp"

namespace brood::cli {

/// The options that describe a run: problem, network, trainer and budget.
void add_request_options(po::options_description& options);
/// Those of train_option_keys() that were given, for TrainCall.
Json given_train_options(const po::variables_map& given);

}  // namespace brood::cli
