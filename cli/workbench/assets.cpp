#include "cli/workbench/assets.hpp"

#include <utility>

namespace emend::cli {
namespace {

constexpr std::pair<std::string_view, std::string_view> kAssets[] = {
#include "assets.inc"
};

constexpr std::pair<std::string_view, const char*> kTypes[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"}};

}  // namespace

std::optional<Response> find_asset(std::string_view name) {
  for (const auto& [known, content] : kAssets) {
    if (known != name) continue;
    Response response{200, std::string(content)};
    for (const auto& [ending, type] : kTypes) {
      if (name.ends_with(ending)) response.type = type;
    }
    return response;
  }
  return std::nullopt;
}

}  // namespace emend::cli
