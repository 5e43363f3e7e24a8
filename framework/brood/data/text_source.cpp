#include "brood/data/text_source.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "brood/core/error.hpp"
#include "brood/data/cells.hpp"

namespace brood {
namespace {

constexpr unsigned piece_bytes = 1 << 18;
// Tables of measurements unpack to 3 to 30 times their size, and repeated bytes to 1,000 times.
constexpr std::uint64_t most_expansion = 200;
constexpr std::uint64_t always_unpacked = 32 << 20;
constexpr auto binary_advice =
    "this is not plain text; save a spreadsheet or other binary file as CSV, and read UTF-16 text "
    "with --encoding utf-16";

}  // namespace

struct TextSource::State {
  std::string encoding;
  bool is_utf8 = boost::iequals(encoding, "utf-8");
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file{nullptr, gzclose};
  std::unique_ptr<void, decltype(&iconv_close)> converter{nullptr, iconv_close};
  std::string bytes{};  ///< Read and not yet converted: between calls, part of a character.
  std::uint64_t unpacked = 0;

  bool read() {
    const std::size_t kept = bytes.size();
    bytes.resize(kept + piece_bytes);
    const int count = gzread(file.get(), bytes.data() + kept, piece_bytes);
    bytes.resize(kept + std::max(count, 0));
    int status = Z_OK;  // Asked after every read: in zlib 1.3.2 the next read forgets a truncation.
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) throw InputError(fmt::format("cannot read it: {}", strerror(errno)));
    if (status == Z_BUF_ERROR) throw InputError("the gzip file is truncated: it ends too early");
    if (status != Z_OK) throw InputError("the gzip file is damaged");
    unpacked += std::max(count, 0);
    if (unpacked > always_unpacked && gzdirect(file.get()) == 0 &&
        unpacked > most_expansion * static_cast<std::uint64_t>(gzoffset(file.get())))
      throw InputError(
          "the gzip file unpacks to more than 200 times its size, which is the limit; if it really "
          "is a table, unpack it with gunzip");
    if (count <= 0 && kept > 0) throw InputError(not_text());
    return count > 0;
  }

  void convert(std::string& text) {
    constexpr std::size_t most_growth = 4;
    const std::size_t start = text.size();
    char* input = bytes.data();
    std::size_t unread = bytes.size();
    std::size_t room = (unread + 1) * most_growth;
    text.resize(start + room);
    char* output = text.data() + start;
    const bool failed =
        iconv(converter.get(), &input, &unread, &output, &room) == std::size_t(-1) &&
        errno == EILSEQ;
    text.resize(text.size() - room);
    if (failed) throw InputError(not_text());
    bytes.erase(0, bytes.size() - unread);
  }

  /// Some encodings hold a letter back until they know that no accent follows it.
  void flush(std::string& text) const {
    std::array<char, 16> held{};
    char* output = held.data();
    std::size_t room = held.size();
    iconv(converter.get(), nullptr, nullptr, &output, &room);
    text.append(held.data(), output);
  }

  std::string not_text() const {
    if (is_utf8 && bytes.find('\0') != std::string::npos) return binary_advice;
    return fmt::format(
        "this is not {} text; name its encoding, as in --encoding windows-1252, or save it as "
        "UTF-8",
        encoding);
  }
};

TextSource::TextSource(const std::filesystem::path& path, const std::string& encoding)
    : state_(new State{encoding}) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError(fmt::format("unknown encoding \"{}\" (iconv -l lists them)", encoding),
                     "encoding");
  state_->converter.reset(converter);
  state_->file.reset(gzopen(path.c_str(), "rb"));
  if (!state_->file)
    throw InputError(fmt::format("{}: cannot read it: {}", path.string(), std::strerror(errno)));
}

TextSource::~TextSource() = default;

bool TextSource::append_to(std::string& text) {
  if (!state_->read()) {
    state_->flush(text);
    return false;
  }
  const std::size_t start = text.size();
  if (state_->is_utf8 && is_ascii(state_->bytes)) {
    text += state_->bytes;
    state_->bytes.clear();
  } else {
    state_->convert(text);
  }
  if (const std::size_t zero = text.find('\0', start); zero != std::string::npos) {
    text.resize(zero);
    throw InputError(fmt::format("a NUL byte: {}", binary_advice));
  }
  return true;
}

}  // namespace brood
