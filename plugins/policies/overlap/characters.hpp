// What a character is to the comparison of texts. Blocks stand in for Unicode's properties.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace emend::overlap {

enum class Class : std::uint8_t {
  kSpace,
  kPunctuation,  // Of sentences: it can come and go without changing what is said.
  kSymbol,
  kOperator,
  kLetter,
  kDigit,
  kUnspacedLetter,  // Of an alphabet that is written without spaces.
  kIdeograph,       // A word by itself.
  kNumeral          // An ideograph that is a number.
};

inline constexpr auto kAsciiClasses = [] {
  std::array<Class, 128> classes{};
  std::fill(&classes['!'], &classes[127], Class::kSymbol);
  std::fill_n(&classes['a'], 26, Class::kLetter);
  std::fill_n(&classes['A'], 26, Class::kLetter);
  std::fill_n(&classes['0'], 10, Class::kDigit);
  for (const unsigned char c : std::string_view(".,;:!?'\"")) classes[c] = Class::kPunctuation;
  for (const unsigned char c : std::string_view("+-*/=<>%^&|~$")) classes[c] = Class::kOperator;
  return classes;
}();

inline Class class_by_block(char32_t c) {
  struct Block {
    char32_t first;
    Class of_all;
  };
  using enum Class;
  static constexpr auto kBlocks =
      std::to_array<Block>({{0x80, kSpace},         {0xA1, kPunctuation},
                            {0xA2, kOperator},      {0xAB, kPunctuation},
                            {0xAC, kOperator},      {0xBB, kPunctuation},
                            {0xBC, kOperator},      {0xBF, kPunctuation},
                            {0xC0, kLetter},        {0xD7, kOperator},
                            {0xD8, kLetter},        {0xF7, kOperator},
                            {0xF8, kLetter},        {0x60C, kPunctuation},
                            {0x60D, kLetter},       {0x61B, kPunctuation},
                            {0x620, kLetter},       {0x660, kDigit},
                            {0x66D, kLetter},       {0x6F0, kDigit},
                            {0x6FA, kLetter},       {0x964, kPunctuation},
                            {0x966, kLetter},       {0xE00, kUnspacedLetter},
                            {0xE50, kDigit},        {0xE5A, kUnspacedLetter},
                            {0xED0, kDigit},        {0xEDA, kUnspacedLetter},
                            {0xF20, kDigit},        {0xF34, kUnspacedLetter},
                            {0x1040, kDigit},       {0x104A, kUnspacedLetter},
                            {0x10A0, kLetter},      {0x1780, kUnspacedLetter},
                            {0x17E0, kDigit},       {0x17EA, kLetter},
                            {0x2000, kSpace},       {0x2010, kSymbol},
                            {0x2018, kPunctuation}, {0x2020, kSymbol},
                            {0x2026, kPunctuation}, {0x2028, kSpace},
                            {0x2030, kSymbol},      {0x2070, kOperator},
                            {0x2300, kSymbol},      {0x2C00, kLetter},
                            {0x2E80, kIdeograph},   {0x3000, kSpace},
                            {0x3001, kPunctuation}, {0x3003, kIdeograph},
                            {0x3008, kPunctuation}, {0x3020, kIdeograph},
                            {0xA4D0, kLetter},      {0xE000, kSymbol},
                            {0xF900, kIdeograph},   {0xFB00, kLetter},
                            {0xFE00, kSpace},       {0xFE10, kSymbol},
                            {0xFE70, kLetter},      {0xFEFF, kSpace},
                            {0xFF5F, kIdeograph},   {0xFFE0, kSymbol},
                            {0x10000, kLetter},     {0x1F000, kSymbol},
                            {0x20000, kIdeograph}});
  return std::prev(std::ranges::upper_bound(kBlocks, c, {}, &Block::first))->of_all;
}

/// The class of each character below U+10000, which is faster to look up than to search for.
inline const Class* class_table() {
  static const auto kTable = [] {
    std::array<Class, 0x10000> table{};
    std::ranges::copy(kAsciiClasses, table.begin());
    for (char32_t c = 0x80; c < table.size(); ++c) table[c] = class_by_block(c);
    // The scripts of India have their digits at one place in each block.
    for (char32_t zero = 0x966; zero < 0xE00; zero += 0x80)
      std::fill_n(&table[zero], 10, Class::kDigit);
    for (const char32_t c : std::u32string_view(U"〇零一二两三四五六七八九十百千万萬亿億"))
      table[c] = Class::kNumeral;
    return table;
  }();
  return kTable.data();
}

/// Lower case, for the Latin, Greek and Russian alphabets; and ASCII for its full-width forms.
constexpr char32_t folded(char32_t c) {
  if (c - 0xFF01 < 0x5E) c -= 0xFEE0;
  const bool is_capital =
      c - 'A' < 26 || (c - 0xC0 < 31 && c != 0xD7) || c - 0x391 < 27 || c - 0x410 < 32;
  return c + (is_capital ? 0x20 : 0) + (c - 0x400 < 16 ? 0x50 : 0);
}

}  // namespace emend::overlap
