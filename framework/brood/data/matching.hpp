#pragma once

#include <filesystem>

#include "brood/data/encoding.hpp"

namespace brood {

/// Reads another file as the encoding's training file was read. Everything throws InputError.
class MatchingReader : public TableReader {
 public:
  MatchingReader(const std::filesystem::path& path, ReadOptions options, const Encoding& encoding);

  /// For read(): the columns of the features, in their order and under their names, and then the
  /// targets if they are wanted. They are found by name, or by position if either file lacks a
  /// header.
  std::vector<Column> matched_columns(bool with_targets) const;

 private:
  std::vector<std::size_t> by_name(const std::vector<Feature>& wanted) const;
  std::vector<std::size_t> by_position(const std::vector<Feature>& wanted, bool with_targets) const;

  const Encoding& encoding_;
};

}  // namespace brood
