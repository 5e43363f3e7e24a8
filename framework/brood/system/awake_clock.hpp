#pragma once

namespace brood {

/// Wall time in seconds, less the time in which this process was suspended (by Ctrl-Z, a batch
/// system or a frozen container). The first call starts a thread that notices such gaps.
double awake_seconds();

}  // namespace brood
