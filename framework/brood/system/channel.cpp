// A message is its size, as 32 bits, followed by its bytes.
#include "brood/system/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstdint>

namespace brood {
namespace {

/// Repeats send() or recv() until all bytes have been moved.
template <class Byte, class Transfer>
bool transfer_all(int socket, Byte* bytes, std::size_t size, Transfer transfer) {
  while (size > 0) {
    const ssize_t moved = TEMP_FAILURE_RETRY(transfer(socket, bytes, size, MSG_NOSIGNAL));
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

}  // namespace

std::string encode_message(const Json& document) {
  std::string bytes;
  Json::to_cbor(document, bytes);
  return bytes;
}

Json decode_message(std::string_view bytes) { return Json::from_cbor(bytes); }

std::pair<Descriptor, Descriptor> Channel::make_ends() {
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  return {Descriptor(ends[0], "connect to a worker process"), Descriptor(ends[1])};
}

bool Channel::send(std::string message) {
  const auto size = static_cast<std::uint32_t>(message.size());
  message.insert(0, reinterpret_cast<const char*>(&size), sizeof size);
  return transfer_all(socket_.get(), message.data(), message.size(), ::send);
}

bool Channel::wait(std::chrono::milliseconds patience) {
  pollfd request{.fd = socket_.get(), .events = POLLIN};
  return poll(&request, 1, static_cast<int>(patience.count())) > 0;
}

std::optional<std::string> Channel::receive() {
  std::uint32_t size = 0;
  if (!transfer_all(socket_.get(), reinterpret_cast<char*>(&size), sizeof size, recv)) return {};
  std::string bytes(size, '\0');
  if (!transfer_all(socket_.get(), bytes.data(), size, recv)) return {};
  return bytes;
}

void Channel::finish() { shutdown(socket_.get(), SHUT_WR); }

}  // namespace brood
