#include "framework/export/compress.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <cstdint>
#include <new>
#include <string>
#include <vector>

#include "framework/base/errors.hpp"

namespace emend::host {
namespace {

constexpr std::uint32_t kPiece = 1U << 20;

class Gzip : public Compressor {
 public:
  Gzip() {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.level = 2;
    stream_.level_buf = workspace_.data();
    stream_.level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  }

  void compress(std::string_view bytes, bool is_last, Buffer& packed) override {
    while (!bytes.empty() || (is_last && stream_.internal_state.state != ZSTATE_END)) {
      const std::string_view piece = bytes.substr(0, kPiece);
      stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece.data()));
      stream_.avail_in = static_cast<std::uint32_t>(piece.size());
      stream_.end_of_stream = is_last && piece.size() == bytes.size() ? 1 : 0;
      stream_.next_out = reinterpret_cast<std::uint8_t*>(packed.writer().extend(kPiece));
      stream_.avail_out = kPiece;
      if (isal_deflate(&stream_) != COMP_OK) throw DataError("gzip compression failed");
      packed.size -= stream_.avail_out;
      bytes.remove_prefix(piece.size() - stream_.avail_in);
    }
  }

 private:
  isal_zstream stream_{};
  std::vector<std::uint8_t> workspace_ = std::vector<std::uint8_t>(ISAL_DEF_LVL2_DEFAULT);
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

  void compress(std::string_view bytes, bool is_last, Buffer& packed) override {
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

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<Compressor> Compressor::for_path(std::string_view path) {
  if (path.ends_with(".gz")) return std::make_unique<Gzip>();
  if (path.ends_with(".zst")) return std::make_unique<Zstd>();
  return nullptr;
}

}  // namespace emend::host
