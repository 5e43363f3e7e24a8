#pragma once

#include <string>
#include <string_view>

#include "brood/store/results_model.hpp"

// A report goes to blind review, and folders and comments are where names hide.
namespace brood::report {

/// Takes the folders out of every text in the results, and the comments out of their experiment
/// files. Names that become equal are numbered.
void anonymise(store::Results& results);

/// Cuts down to its file name each path that starts with /, ~ or .., and each word such as
/// folder/name.csv. A path that seems to end in a folder goes altogether.
std::string without_folders(std::string_view text);

/// An experiment file without its comments and without the folders of such paths.
std::string anonymous_toml(std::string_view text);

}  // namespace brood::report
