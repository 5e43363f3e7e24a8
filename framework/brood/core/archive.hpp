#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace brood {

/// Saves state to bytes or restores it from them, so one list of members serves both ways:
/// `void archive(brood::Archive& archive) { archive(best, best_loss); }`
class Archive {
 public:
  /// For saving.
  Archive() = default;
  /// For restoring. Throws InputError if the bytes run out.
  explicit Archive(std::string_view bytes) : input_(bytes), restoring_(true) {}

  /// Takes numbers, structs of numbers without pointers, and vectors of those.
  template <class... Members>
  void operator()(Members&... members) {
    (transfer(members), ...);
  }

  /// Floats whose number the caller knows.
  void floats(std::span<float> values) { transfer_bytes(values.data(), values.size_bytes()); }

  bool restoring() const { return restoring_; }
  const std::string& bytes() const { return output_; }
  /// What has not been restored yet.
  std::string_view unread() const { return input_; }

 private:
  template <class T>
  requires std::is_trivially_copyable_v<T>
  void transfer(T& member) { transfer_bytes(&member, sizeof member); }

  template <class T, class Allocator>
  requires std::is_trivially_copyable_v<T>
  void transfer(std::vector<T, Allocator>& member) {
    member.resize(transfer_size(member.size(), sizeof(T)));
    transfer_bytes(member.data(), member.size() * sizeof(T));
  }

  template <class T, std::size_t extent>
  void transfer(std::span<T, extent>&) = delete;

  std::size_t transfer_size(std::uint64_t size, std::size_t item_size);
  void transfer_bytes(void* data, std::size_t size);

  std::string_view input_;
  std::string output_;
  bool restoring_ = false;
};

}  // namespace brood
