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

template <class T>
T take(std::string_view& note) {
  T value;
  std::memcpy(&value, note.data(), sizeof value);
  note.remove_prefix(sizeof value);
  return value;
}

}  // namespace emend::overlap
