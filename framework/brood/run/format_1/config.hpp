#pragma once

#include "brood/run/plan.hpp"

// A checkpoint of format 1 names its run only by the id that release 0.1 gave it, which is a hash
// of the defaults of that time.
namespace brood::format_1 {

/// The trainer that release 0.1 made of the plan's request, with every default filled in.
Spec trainer_of(const Plan& plan);
/// Whether it is built on the GA.
inline bool has_operators(const Plan& plan) {
  return plan.family == TrainerFamily::genetic && plan.trainer.find("elitism") != nullptr;
}
/// What the operators of such a trainer saw.
Facts operator_facts(const Plan& plan, const Spec& trainer);
/// The id that release 0.1 gave this trial. Empty if it cannot have run it.
std::string trial_id(const Plan& plan, std::uint64_t seed);

}  // namespace brood::format_1
