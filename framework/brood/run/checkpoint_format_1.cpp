// Continues from a checkpoint that release 0.1 wrote.

#include "brood/run/trial.hpp"

namespace brood {

void Trial::restore_format_1(const Checkpoint& checkpoint) {
  trainer_->start(session_);
  Archive archive(checkpoint.sections.at("all"));
  archive(session_.iteration);
  wall_.archive(archive);
  cpu_.archive(archive);
  std::uint64_t passes = 0;
  Batch batch;
  archive(passes, batch);
  evaluator_.restore(passes, batch);
  selector_.restore_format_1(archive);
  trainer_->archive(archive);
}

}  // namespace brood
