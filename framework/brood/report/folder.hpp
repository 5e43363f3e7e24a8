#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace brood::report {

/// The last line of a table or a figure's script, by which a later report knows whether it has been
/// edited. `comment` starts a comment in the file's language.
std::string with_checksum(const std::string& text, char comment);

/// Makes the folder ready for a report's `files` (relative paths), and removes what earlier reports
/// wrote there. Those are known by their content, so a copy under another name is the user's own.
/// A table or script that was edited moves to the subfolder `edited`; their new paths are returned.
/// Throws InputError, having changed nothing, if one of `files` is there and is not a report's.
std::vector<std::filesystem::path> clear_folder(const std::filesystem::path& folder,
                                                const std::vector<std::filesystem::path>& files);

}  // namespace brood::report
