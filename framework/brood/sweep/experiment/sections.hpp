#pragma once

#include <vector>

#include "brood/sweep/experiment/experiment.hpp"
#include "brood/sweep/experiment/space_reader.hpp"

// The [[problem]] and [[trainer]] sections of an experiment file. Both functions throw LineError.
namespace brood::sweep {

std::vector<StudyProblem> read_problems(const Toml& file, const SpaceReader& reader);
std::vector<Method> read_methods(const Toml& file, const SpaceReader& reader);

}  // namespace brood::sweep
