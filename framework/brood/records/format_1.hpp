#pragma once

#include "brood/records/record.hpp"

namespace brood::records {

/// Fills in what a record of format 1 does not state, from what was true of brood 0.1: the metrics'
/// directions, the trainer's family, the user's components and how the rows were split.
void upgrade_format_1(Record& record);

}  // namespace brood::records
