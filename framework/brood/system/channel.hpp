#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "brood/core/json.hpp"
#include "brood/system/descriptor.hpp"

namespace brood {

/// A document as a message between processes. It is CBOR, because a path need not be UTF-8.
std::string encode_message(const Json& document);
Json decode_message(std::string_view bytes);

/// One end of a socket that carries whole messages between two processes.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
  /// Two connected ends. Throws Failure.
  static std::pair<Descriptor, Descriptor> make_ends();

  /// Returns false if the other end is closed.
  bool send(std::string message);
  /// Whether receive() has something to read, after waiting this long at most.
  bool wait(std::chrono::milliseconds patience);
  /// Waits for a message. Returns nothing if the other end is closed.
  std::optional<std::string> receive();
  /// Tells the other end that nothing more will be sent.
  void finish();

 private:
  Descriptor socket_;
};

}  // namespace brood
