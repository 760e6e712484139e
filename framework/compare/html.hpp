#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace emend::host {

/// Builds a page. Tags and attributes' names are literals, and all else is escaped.
class Html {
 public:
  using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

  /// For markup written in the source.
  Html& markup(const char* literal) {
    page_ += literal;
    return *this;
  }

  Html& text(std::string_view words) {
    for (const char c : words) {
      if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
        page_ += "&#" + std::to_string(c) + ";";
      } else {
        page_ += c;
      }
    }
    return *this;
  }

  Html& open(const char* tag, Attributes attributes = {}) {
    markup("<").markup(tag);
    for (const auto& [name, value] : attributes)
      markup(" ").markup(name).markup("=\"").text(value).markup("\"");
    return markup(">");
  }

  Html& close(const char* tag) { return markup("</").markup(tag).markup(">"); }

  Html& element(const char* tag, std::string_view words, Attributes attributes = {}) {
    return open(tag, attributes).text(words).close(tag);
  }

  [[nodiscard]] std::string take() { return std::move(page_); }

 private:
  std::string page_;
};

}  // namespace emend::host
