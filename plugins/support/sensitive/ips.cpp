#include <arpa/inet.h>

#include <array>
#include <string>
#include <string_view>

#include "support/sensitive/cues.hpp"
#include "support/sensitive/matchers.hpp"

namespace emend::sensitive {
namespace {

/// `begin` if no four numbers up to 255 start there.
std::size_t end_of_quad(const Passage& in, std::size_t begin) {
  std::size_t end = begin;
  for (int part = 0; part < 4; ++part) {
    if (part > 0 && in[end++] != '.') return begin;
    const std::size_t first = end;
    end = in.skip(first, is_digit, 4);
    const std::size_t size = end - first;
    if (size == 0 || size > 3 || (size > 1 && in[first] == '0') ||
        (size == 3 && in.between(first, end) > "255"))
      return begin;
  }
  return end;
}

/// "2.14.3.1", "Chrome/120.0.0.0", "lib==24.1.0.12" or "30.0.5.130-beta".
bool is_like_version(const Passage& in, std::size_t begin, std::size_t end) {
  const std::string_view quad = in.between(begin, end);
  const bool is_small =
      quad[1] == '.' && quad.size() <= 9 && quad != "8.8.8.8" && quad != "1.1.1.1";
  const bool follows_name =
      is_letter(in[begin - 2]) &&
      (in[begin - 1] == '-' || (in[begin - 1] == '/' && quad.ends_with(".0")));
  const bool is_pinned = in[begin - 1] == '=' && is_one_of(in[begin - 2], "=<>~");
  const bool has_suffix = in[end] == '-' && is_letter(in[in.skip(end + 1, is_digit, 4)]);
  return is_small || follows_name || is_pinned || has_suffix;
}

/// The same on every machine, or a whole network. Code needs these, and they point at nobody.
bool is_nobodys(const Passage& in, std::size_t begin, std::size_t end) {
  const std::string_view address = in.between(begin, end);
  const bool is_network = in[end] == '/' && is_digit(in[end + 1]) &&
                          (address.ends_with(".0") || address.ends_with("::"));
  return is_network || address == "127.0.0.1" || address.starts_with("0.") ||
         address.starts_with("255.255.") || address.ends_with(".0.0.0");
}

bool match_ipv4(const Passage& in, std::size_t begin, Findings& found) {
  const std::size_t end = end_of_quad(in, begin);
  if (end == begin || !in.starts_word(begin) || (in[begin - 1] == '.' && is_digit(in[begin - 2])))
    return false;
  if (is_alnum(in[end]) || (in[end] == '.' && is_digit(in[end + 1]))) return false;
  const Cue cue = cue_before(in, begin);
  const bool is_called_version = cue.topic == Topic::kVersion && !in.has_at(begin, "192.168.") &&
                                 cue.distance <= (end - begin <= 10 ? 2 : 0);
  const bool is_address =
      cue.topic == Topic::kHost || (!is_called_version && !is_like_version(in, begin, end));
  found.push_back({begin, end, kIp, std::string(in.between(begin, end)),
                   sure_if(is_address && !is_nobodys(in, begin, end))});
  return true;
}

/// Slices in Python and names in C++ have "::" too, and hardware addresses have short groups.
bool is_like_ipv6(const Passage& in, std::size_t begin, std::string_view written) {
  constexpr std::size_t kHardwareAddressSize = 23;
  const auto colons = std::ranges::count(written, ':');
  const bool is_slice = colons == 2 && in[begin - 1] == '[' && is_alnum(in[begin - 2]);
  if (written.find(':') == 4 && is_one_of(written[0], "23fF") && !is_slice) return true;
  return written.starts_with("::ffff:") ||
         (colons >= 4 && (colons < 7 || written.size() != kHardwareAddressSize));
}

bool match_ipv6(const Passage& in, std::size_t at, Findings& found) {
  if (in[in.skip(at, is_hex, 4)] != ':' && in[in.skip_back(at, is_hex, 4) - 1] != ':') return false;
  const auto is_part = [](char c) { return is_hex(c) || c == ':'; };
  std::size_t begin = in.skip_back(at, is_part, INET6_ADDRSTRLEN);
  std::size_t end = in.skip(at, is_part, INET6_ADDRSTRLEN);
  if (std::ranges::count(in.between(begin, end), ':') < 2 || end - begin > INET6_ADDRSTRLEN + 8)
    return false;
  // A label such as "IPv6:" or "source:" can end in what looks like a group.
  if (is_alnum(in[begin - 1]) || (in[begin] == ':' && in[begin + 1] != ':'))
    begin = in.skip(begin, is_hex, INET6_ADDRSTRLEN) + 1;
  if (begin > at) return false;
  const std::size_t last = in.skip_back(end, is_digit, 3);
  if (in[end] == '.') end = std::max(end, end_of_quad(in, last));
  if (is_alnum(in[end])) return false;
  if (in[end - 1] == ':' && in[end - 2] != ':') --end;
  const std::string written(in.between(begin, end));
  in6_addr address{};
  if (!is_like_ipv6(in, begin, written) || inet_pton(AF_INET6, written.c_str(), &address) != 1)
    return false;
  std::array<char, INET6_ADDRSTRLEN> usual{};
  inet_ntop(AF_INET6, &address, usual.data(), usual.size());
  found.push_back({begin, end, kIp, usual.data(), sure_if(!is_nobodys(in, begin, end))});
  return true;
}

}  // namespace

bool match_ip(const Passage& passage, std::size_t at, Findings& found) {
  return match_ipv6(passage, at, found) || match_ipv4(passage, at, found);
}

}  // namespace emend::sensitive
