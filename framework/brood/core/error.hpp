#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace brood {

/// The call or its input is wrong; the program exits with 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, std::string setting = "")
      : std::runtime_error(message), setting_(std::move(setting)) {}

  /// The dotted path of the setting at fault ("trainer.mutation.sigma"), if there is one, from
  /// which a caller finds the line or the option to name.
  const std::string& setting() const { return setting_; }
  /// Puts `key` in front of that path.
  InputError& under(const std::string& key) {
    setting_ = setting_.empty() ? key : key + "." + setting_;
    return *this;
  }

 private:
  std::string setting_;
};

/// A component cannot work on this problem, as Adam cannot without a gradient. Sweeps skip the
/// pair.
class Unsuited : public InputError {
 public:
  using InputError::InputError;
};

/// The work failed (a trial, a check, a write); the program exits with 1.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message) : std::runtime_error(message) {}
};

/// `unknown crossover "unifrom"; did you mean "uniform"?`, or with the choices if none is near.
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known);

}  // namespace brood
