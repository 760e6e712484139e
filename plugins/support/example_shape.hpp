// The keys under which an example's JSON holds an input's texts, by input type.
#pragma once

#include <array>
#include <string_view>

namespace emend::support {

struct InputKeys {
  std::string_view text;
  std::string_view supplement;
};

inline constexpr std::array<InputKeys, 5> kInputKeys{
    {{}, {"instruction", "context"}, {"prompt", "system"}, {"text", {}}, {}}};

}  // namespace emend::support
