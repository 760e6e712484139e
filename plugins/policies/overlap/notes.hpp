// Plain structs into a note, and out of it.
#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "emend/writer.hpp"

namespace emend::overlap {

template <class T>
void put(Writer& note, const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::memcpy(note.extend(sizeof value), &value, sizeof value);
}

inline std::string_view take_bytes(std::string_view& note, std::size_t size) {
  const std::string_view bytes = note.substr(0, size);
  note.remove_prefix(size);
  return bytes;
}

template <class T>
T take(std::string_view& note) {
  T value;
  std::memcpy(&value, take_bytes(note, sizeof value).data(), sizeof value);
  return value;
}

}  // namespace emend::overlap
