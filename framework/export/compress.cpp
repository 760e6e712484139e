#include "framework/export/compress.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <array>
#include <cstdint>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "framework/base/errors.hpp"

namespace emend::host {
namespace {

constexpr std::uint32_t kPiece = 1U << 20;

/// One member, as some readers stop after the first.
class Gzip : public Compressor {
 public:
  void compress(std::string_view bytes, std::string_view piece, Buffer& packed) override {
    crc_ =
        crc32_gzip_refl(crc_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    size_ += static_cast<std::uint32_t>(bytes.size());
    if (piece.empty()) unpacked_.writer().raw(bytes);
    if (!piece.empty() || unpacked_.size >= kPiece) flush(packed).raw(piece);
  }

  void finish(Buffer& packed) override {
    constexpr std::string_view kEmptyLastBlock("\x03\0", 2);
    const std::array trailer{crc_, size_};
    flush(packed)
        .raw(kEmptyLastBlock)
        .raw({reinterpret_cast<const char*>(trailer.data()), sizeof trailer});
  }

 private:
  Writer flush(Buffer& packed) {
    packed.writer().raw(std::exchange(header_, {})).raw(packer_.pack(unpacked_.bytes()));
    unpacked_.clear();
    return packed.writer();
  }

  std::string_view header_{"\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10};
  PiecePacker packer_;
  Buffer unpacked_;
  std::uint32_t crc_ = 0;
  std::uint32_t size_ = 0;
};

class Zstd : public Compressor {
 public:
  Zstd() {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
    // With its own threads, zstd gives the same bytes for any number of them.
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_nbWorkers, 2);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_jobSize, 2 * kPiece);
  }

  void compress(std::string_view bytes, std::string_view, Buffer& packed) override {
    feed(bytes, false, packed);
  }
  void finish(Buffer& packed) override { feed({}, true, packed); }

 private:
  void feed(std::string_view bytes, bool is_last, Buffer& packed) {
    ZSTD_inBuffer source{bytes.data(), bytes.size(), 0};
    for (bool done = false; !done;) {
      ZSTD_outBuffer target{packed.writer().extend(kPiece), kPiece, 0};
      const std::size_t left = ZSTD_compressStream2(context_.get(), &target, &source,
                                                    is_last ? ZSTD_e_end : ZSTD_e_continue);
      if (ZSTD_isError(left) != 0)
        throw DataError(std::string("zstd compression failed: ") + ZSTD_getErrorName(left));
      packed.size -= kPiece - target.pos;
      done = is_last ? left == 0 : source.pos == source.size;
    }
  }

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<PiecePacker> PiecePacker::for_path(std::string_view path) {
  return path.ends_with(".gz") ? std::make_unique<PiecePacker>() : nullptr;
}

std::string_view PiecePacker::pack(std::string_view bytes) {
  workspace_.resize(ISAL_DEF_LVL2_DEFAULT);
  packed_.clear();
  for (std::string_view part; !bytes.empty(); bytes.remove_prefix(part.size())) {
    part = bytes.substr(0, kPiece);
    constexpr std::uint32_t kRoom = 2 * kPiece;
    isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.flush = FULL_FLUSH;
    stream.level = 2;
    stream.level_buf = workspace_.data();
    stream.level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(part.data()));
    stream.avail_in = static_cast<std::uint32_t>(part.size());
    stream.next_out = reinterpret_cast<std::uint8_t*>(packed_.writer().extend(kRoom));
    stream.avail_out = kRoom;
    if (isal_deflate_stateless(&stream) != COMP_OK) throw DataError("gzip compression failed");
    packed_.size -= stream.avail_out;
  }
  return packed_.bytes();
}

std::unique_ptr<Compressor> Compressor::for_path(std::string_view path) {
  if (path.ends_with(".gz")) return std::make_unique<Gzip>();
  if (path.ends_with(".zst")) return std::make_unique<Zstd>();
  return nullptr;
}

}  // namespace emend::host
