#pragma once

#include <string>
#include <vector>

#include "brood/core/parameters.hpp"

namespace brood {

/// How a file is written. What is `auto` is guessed from its first megabyte.
struct ReadOptions {
  std::vector<std::string> missing{};
  std::string encoding = "utf-8";
  std::string separator = "auto";
  std::string header = "auto";
  std::size_t skip_lines = 0;
  std::string decimal = "auto";
  std::string date_order = "auto";
  std::string format = "auto";

  void declare(Parameters& parameters);
};

/// As ReadOptions::separator spells it.
std::string separator_name(char separator);
/// Throws InputError.
char separator_named(const std::string& name);

}  // namespace brood
