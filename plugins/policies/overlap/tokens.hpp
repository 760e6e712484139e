#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "emend/escapes.hpp"
#include "policies/overlap/characters.hpp"
#include "policies/overlap/hashing.hpp"

namespace emend::overlap {

struct Token {
  enum Kind : std::uint8_t {
    kWord,
    kCode,  // Letters and digits, such as "A320".
    kNumber,
    kOperator,
    kSymbol,
    kNothing
  };

  Hash hash;
  Kind kind;

  [[nodiscard]] bool counts_as_word() const { return kind <= kNumber; }
};

/// Cuts a text into words, numbers and signs, without decoding it first. Letter case, spacing and
/// the punctuation of sentences leave no trace.
class Tokens {
 public:
  explicit Tokens(Text text) : start_(text.data), end_(text.data + text.size) {}

  template <class Visit>
  void for_each(Visit visit) const {
    for (const char* at = start_; at != end_;) {
      const Letters letters = letters_at(at);
      const char* after = at + letters.size;
      if (letters.size > 0 && after != end_ && *after == ' ') [[likely]] {
        visit(Token{letters.hash, Token::kWord});
        at = after + 1;
        continue;
      }
      std::string_view rest(at, end_);
      const Token token = take(rest, letters);
      if (token.kind != Token::kNothing) visit(token);
      at = rest.data();
    }
  }

 private:
  /// Up to 15 ASCII letters, which is what most words are.
  struct Letters {
    Hash hash;
    std::size_t size;
  };

  using Bytes = std::array<char, 16>;
  static constexpr std::size_t kMostLetters = 15;

  static bool is_ascii_letter(char c) { return static_cast<unsigned char>((c | 0x20) - 'a') < 26; }

  static std::size_t count_letters(const Bytes& bytes) {
#if defined(__SSE2__)
    const __m128i lower = _mm_or_si128(std::bit_cast<__m128i>(bytes), _mm_set1_epi8(0x20));
    const __m128i others =
        _mm_cmpgt_epi8(_mm_add_epi8(lower, _mm_set1_epi8(128 - 'a')), _mm_set1_epi8(25 - 128));
    return std::countr_zero(static_cast<unsigned>(_mm_movemask_epi8(others)) | 1U << kMostLetters);
#else
    std::size_t count = 0;
    while (count < kMostLetters && is_ascii_letter(bytes[count])) ++count;
    return count;
#endif
  }

  [[nodiscard]] Letters letters_at(const char* at) const {
    // Each keeps its first bytes, without the bit that tells their case.
    static constexpr auto kMasks = [] {
      std::array<Bytes, kMostLetters + 1> masks{};
      for (std::size_t size = 0; size < masks.size(); ++size)
        std::fill_n(masks[size].begin(), size, 0x5F);
      return masks;
    }();
    Bytes bytes{};
    if (end_ - at >= std::ssize(bytes)) [[likely]] {
      std::memcpy(bytes.data(), at, bytes.size());
    } else {
      bytes = padded(at);
    }
    const std::size_t size = count_letters(bytes);
    const auto halves = std::bit_cast<std::array<Hash, 2>>(bytes);
    const auto mask = std::bit_cast<std::array<Hash, 2>>(kMasks[size]);
    return {mix(halves[0] & mask[0], halves[1] & mask[1]), size};
  }

  [[nodiscard, gnu::noinline]] Bytes padded(const char* at) const {
    Bytes bytes{};
    std::copy(at, end_, bytes.begin());
    return bytes;
  }

  [[nodiscard]] Class class_of(char32_t c) const {
    return c < 0x10000 ? classes_[c] : class_by_block(c);
  }

  /// Takes one token, or one character that is none, and the spaces after it.
  Token take(std::string_view& rest, Letters letters) const {
    rest.remove_prefix(letters.size);
    const Token token = letters.size > 0 ? finish_word(rest, letters.hash, true, false)
                                         : take_from_first_character(rest);
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    return token;
  }

  Token take_from_first_character(std::string_view& rest) const {
    const bool follows_letter = rest.data() != start_ && is_ascii_letter(*(rest.data() - 1));
    const char32_t c = folded(take_character(rest));
    const char next = rest.empty() ? ' ' : rest.front();
    const Hash hash = mix(0, c);
    switch (class_of(c)) {
      case Class::kSpace: return {hash, Token::kNothing};
      case Class::kPunctuation: {  // As in "3.5", "1:2" and "!=".
        const bool is_arithmetic =
            next == '=' || (next >= '0' && next <= '9' && (c == '.' || c == ',' || c == ':'));
        return {hash, is_arithmetic ? Token::kOperator : Token::kNothing};
      }
      case Class::kSymbol: return {hash, Token::kSymbol};
      case Class::kOperator: {
        const bool is_hyphen = c == '-' && follows_letter && is_ascii_letter(next);
        return {hash, is_hyphen ? Token::kSymbol : Token::kOperator};
      }
      case Class::kLetter: return finish_word(rest, hash, true, false);
      case Class::kDigit: return finish_word(rest, hash, false, true);
      case Class::kUnspacedLetter: return finish_syllable(rest, c);
      case Class::kIdeograph: return {hash, Token::kWord};
      default: return {hash, Token::kNumber};
    }
  }

  Token finish_word(std::string_view& rest, Hash hash, bool has_letter, bool has_digit) const {
    for (std::string_view ahead = rest; !ahead.empty(); rest = ahead) {
      const char32_t c = folded(take_character(ahead));
      const Class of_c = class_of(c);
      if (of_c != Class::kLetter && of_c != Class::kDigit) break;
      has_letter |= of_c == Class::kLetter;
      has_digit |= of_c == Class::kDigit;
      hash = mix(hash, c);
    }
    return {hash, !has_digit ? Token::kWord : has_letter ? Token::kCode : Token::kNumber};
  }

  /// Ends at one letter in four, so that a change moves only the cuts next to it.
  Token finish_syllable(std::string_view& rest, char32_t c) const {
    Hash hash = mix(0, c);
    for (std::string_view ahead = rest; c % 4 != 0 && !ahead.empty(); rest = ahead) {
      c = take_character(ahead);
      if (class_of(c) != Class::kUnspacedLetter) break;
      hash = mix(hash, c);
    }
    return {hash, Token::kWord};
  }

  const char* start_;
  const char* end_;
  const Class* classes_ = class_table();
};

}  // namespace emend::overlap
