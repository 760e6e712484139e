#include "framework/input/decompress.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <vector>

namespace emend::host {
namespace {

/// Reads frames, or gzip's members, one after another.
class Unpacker : public Stream {
 public:
  Unpacker(Stream& packed, std::string_view method)
      : Stream(packed.name()), packed_(&packed), method_(method) {}

 protected:
  /// Takes from the front of `in`, gives the count put in `out`, and sets `in_frame_`.
  virtual std::size_t unpack(std::span<char>& in, std::span<char> out) = 0;

  [[noreturn]] void fail(std::string_view problem) const {
    throw DataError(name() + ": the " + std::string(method_) + " data is " + std::string(problem));
  }

  bool in_frame_ = false;

 private:
  static constexpr std::size_t kPiece = std::size_t{128} << 10;

  std::size_t read_some(std::span<char> bytes) override {
    for (;;) {
      if (pending_.empty()) pending_ = {buffer_.get(), packed_->read({buffer_.get(), kPiece})};
      const bool at_end = pending_.empty();
      if (at_end && !in_frame_) return 0;
      if (const std::size_t count = unpack(pending_, bytes); count > 0) return count;
      if (at_end && in_frame_) fail("cut short");
    }
  }

  Stream* packed_;
  std::string_view method_;
  std::unique_ptr<char[]> buffer_{new char[kPiece]};
  std::span<char> pending_;
};

class GzipReader : public Unpacker {
 public:
  explicit GzipReader(Stream& packed) : Unpacker(packed, "gzip") {}

 protected:
  GzipReader(Stream& packed, std::string_view method) : Unpacker(packed, method) {}

  void start_frame(std::uint32_t wrapper) {
    isal_inflate_init(&state_);
    state_.crc_flag = wrapper;
    in_frame_ = true;
  }
  std::size_t unpack(std::span<char>& in, std::span<char> out) override {
    if (!in_frame_) {
      in = {std::ranges::find_if(in, [](char byte) { return byte != 0; }),
            in.end()};  // Tape padding.
      if (in.empty()) return 0;
      start_frame(ISAL_GZIP);
    }
    const auto room = static_cast<std::uint32_t>(std::min<std::size_t>(out.size(), UINT32_MAX));
    state_.next_in = reinterpret_cast<std::uint8_t*>(in.data());
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = room;
    if (isal_inflate(&state_) != ISAL_DECOMP_OK) fail("damaged");
    in_frame_ = state_.block_state != ISAL_BLOCK_FINISH;
    in = in.last(state_.avail_in);
    return room - state_.avail_out;
  }

  inflate_state state_;
};

class DeflateReader : public GzipReader {
 public:
  DeflateReader(std::unique_ptr<Stream> packed, std::uint32_t crc)
      : GzipReader(*packed, "zip"), packed_(std::move(packed)), crc_(crc) {
    start_frame(ISAL_GZIP_NO_HDR);
  }

 private:
  std::size_t unpack(std::span<char>& in, std::span<char> out) override {
    const std::size_t count = GzipReader::unpack(in, out);
    if (!in_frame_ && state_.crc != crc_) fail("damaged");
    return count;
  }

  std::unique_ptr<Stream> packed_;
  std::uint32_t crc_;
};

class ZstdReader : public Unpacker {
 public:
  explicit ZstdReader(Stream& packed) : Unpacker(packed, "zstd") {
    if (!context_) throw std::bad_alloc();
  }

 private:
  std::size_t unpack(std::span<char>& in, std::span<char> out) override {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &target, &source);
    if (ZSTD_isError(result) != 0) fail(std::string("unreadable: ") + ZSTD_getErrorName(result));
    in_frame_ = result != 0;
    in = in.subspan(source.pos);
    return target.pos;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<Stream> inflate_member(std::unique_ptr<Stream> packed, std::uint32_t crc) {
  return std::make_unique<DeflateReader>(std::move(packed), crc);
}

std::unique_ptr<Stream> decompress(Stream& packed) {
  const std::string_view magic = packed.peek(4);
  if (magic.starts_with("\x1F\x8B")) return std::make_unique<GzipReader>(packed);
  // Parallel zstd starts its files with a skippable frame.
  if (magic == "\x28\xB5\x2F\xFD" || magic == "\x50\x2A\x4D\x18")
    return std::make_unique<ZstdReader>(packed);
  return nullptr;
}

}  // namespace emend::host
